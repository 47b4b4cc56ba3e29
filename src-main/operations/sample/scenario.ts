// An invented benchmark of two caches. One reboots early on, and its recorder is stopped before it can seal.
// At full load a backup starts on it, which takes CPU and disk, and its responses slow down.

import { stringify } from 'lossless-json';
import { pack } from 'msgpackr';
import type { CallerRow, Row } from '../../archive/records.ts';
import { MILLISECOND, SECOND } from '../../common/duration.ts';
import { INTERVAL_SECONDS, type Moment, startSampler } from './agent.ts';
import { wander } from './noise.ts';
import * as samplers from './samplers.ts';

interface SampleStream {
  name: string;
  rows: number;
  /** The rows between one seal and the next. A plan does not make them. */
  batches(): Generator<Row[]>;
}

export interface SampleSource {
  labels: Map<string, string>;
  metadata: Map<string, string>;
  complete: boolean;
  clockAnchor: bigint;
  streams: SampleStream[];
  callerRows: Map<string, CallerRow[]>;
}

/** In seconds from the start. */
type Run = readonly [from: number, to: number];

const START = BigInt(Date.UTC(2026, 3, 17, 16)) * MILLISECOND;

// In seconds from the start.
const [RECORDER_STOPS, RECORDER_RESUMES] = [900, 1080];
const [LOAD_STARTS, RATE_RAISED, LOAD_ENDS] = [1260, 1980, 2940];
const [BACKUP_STARTS, BACKUP_ENDS] = [2280, 2580];
const END = 3530;

const [TROUBLED, STEADY] = ['cache-01', 'cache-02'];
const CACHES = [TROUBLED, STEADY];

const at = (second: number): bigint => START + BigInt(second) * SECOND;
const json = (value: unknown): string => stringify(value) ?? '';
const event = (second: number, description: string): object => ({ timestamp: at(second), description });
const session = (second: number): object => ({ clock_anchor_wall_ns: at(second), session: crypto.randomUUID() });

/** From 0 to 1, over some seconds. */
const ramp = (second: number, from: number, length: number): number =>
  Math.min(1, Math.max(0, (second - from) / length));

/** One for each interval. The load and the backup wander alike for every host that sees them. */
function story(host: string): Omit<Moment, 'uptime'>[] {
  const [loadNoise, backupNoise] = [wander('load', 0.025), wander('backup', 0.08)];
  return Array.from({ length: END / INTERVAL_SECONDS }, (_, tick) => {
    const second = tick * INTERVAL_SECONDS;
    const load = (ramp(second, LOAD_STARTS, 10) + ramp(second, RATE_RAISED, 10)) / 2 - ramp(second, LOAD_ENDS, 5);
    const backup = ramp(second, BACKUP_STARTS, 20) - ramp(second, BACKUP_ENDS - 10, 10);
    const backupAnywhere = Math.min(1, 0.9 * backup * backupNoise());
    return { load: load * loadNoise(), backup: host === TROUBLED ? backupAnywhere : 0, backupAnywhere };
  });
}

function streamsOf(host: string, own: samplers.Samplers, runs: readonly Run[]): SampleStream[] {
  const moments = story(host);
  return Object.entries(own).map(([name, metrics], index) => ({
    name,
    rows: runs.reduce((total, [from, to]) => total + (to - from) / INTERVAL_SECONDS, 0),
    *batches() {
      // A segment takes longer to make than its rows, so only one host has many.
      const length = host !== TROUBLED ? 1200 : index % 4 === 0 ? 540 : 720;
      for (const [from, to] of runs) {
        const read = startSampler(`${host} ${from}`, name, metrics);
        for (let first = from; first < to; first += length) {
          yield moments
            .slice(first / INTERVAL_SECONDS, Math.min(to, first + length) / INTERVAL_SECONDS)
            .map((moment, row) => {
              const second = first + row * INTERVAL_SECONDS;
              return { ts: at(second), wallOffset: 0n, bytes: read({ ...moment, uptime: second - from }, row === 0) };
            });
        }
      }
    },
  }));
}

interface Host {
  labels: { host: string } & Record<string, string>;
  samplers: samplers.Samplers;
  kpis: object[];
  runs: [Run, ...Run[]];
  metadata?: Record<string, string>;
  callerRows?: Record<string, CallerRow[]>;
}

function sourceOf({ labels, samplers: own, kpis, runs, metadata, callerRows = {} }: Host): SampleSource {
  const [[start]] = runs;
  const metrics = Object.values(own).flat();
  const cpus = samplers.CPUS.length;
  const machine = { os: 'linux', kernel: 'Linux version 6.12.0', arch: 'aarch64', hostname: labels.host };
  const parts = { cpus, cores: cpus, packages: 1, smt: false, memory_total_bytes: samplers.MEMORY_BYTES };
  return {
    labels: new Map(Object.entries(labels)),
    metadata: new Map(
      Object.entries({
        descriptions: json(Object.fromEntries(metrics.map(({ name, help }) => [name, help]))),
        producer_version: 'cambium sample',
        sampling_interval_ms: String(1000 * INTERVAL_SECONDS),
        service_queries: json({ kpis }),
        systeminfo: json({ ...machine, ...parts }),
        writer_sessions: json([session(start)]),
        ...metadata,
      }),
    ),
    complete: labels.host !== TROUBLED,
    clockAnchor: at(start),
    streams: streamsOf(labels.host, own, runs),
    callerRows: new Map(Object.entries(callerRows)),
  };
}

const cache = (host: string): Host => ({
  labels: { host, arch: 'aarch64' },
  samplers: samplers.CACHE,
  kpis: samplers.CACHE_KPIS,
  runs: [[0, END]],
});

function troubledCache(): Host {
  const resumed = { ...session(RECORDER_RESUMES), resumed_after_ts: at(RECORDER_STOPS - INTERVAL_SECONDS) };
  const alert = {
    ...event(BACKUP_STARTS, 'Slow responses'),
    kind: 'incident',
    details: 'The p99 of cache_latency was over 1 ms. What else was running on this host?',
    duration_ns: at(BACKUP_ENDS) - at(BACKUP_STARTS),
  };
  const topology = pack({ sockets: 1, cores: samplers.CPUS.length, online: samplers.CPUS });
  return {
    ...cache(TROUBLED),
    runs: [
      [0, RECORDER_STOPS],
      [RECORDER_RESUMES, END],
    ],
    metadata: {
      events: json({ events: [event(RECORDER_RESUMES, 'Recorder restarted'), alert] }),
      producer_epoch: 'boot-2',
      producer_epochs: json([
        { epoch: 'boot-1', from_ts: at(0) },
        { epoch: 'boot-2', from_ts: at(RECORDER_RESUMES) },
      ]),
      writer_sessions: json([session(0), resumed]),
    },
    callerRows: {
      topology: [0, RECORDER_RESUMES].map((second) => ({ ts: at(second), bytes: topology })),
      notes: [{ ts: at(RECORDER_RESUMES), bytes: Buffer.from('Rebooted to turn off transparent huge pages.') }],
    },
  };
}

function loadGenerator(): Host {
  const setting = (second: number, load: number): CallerRow => {
    const rate = load * CACHES.length * samplers.REQUESTS_PER_SECOND;
    return { ts: at(second), bytes: Buffer.from(json({ rate, keys: 1_000_000, value_bytes: 2048 })) };
  };
  const events = [
    event(LOAD_STARTS, 'Load started'),
    event(RATE_RAISED, 'Rate raised'),
    event(LOAD_ENDS, 'Load ended'),
  ];
  return {
    labels: { host: 'loadgen', role: 'client' },
    samplers: samplers.loadGenerator(CACHES, TROUBLED),
    kpis: samplers.CLIENT_KPIS,
    runs: [[LOAD_STARTS, LOAD_ENDS]],
    metadata: { events: json({ events }) },
    callerRows: { workload: [setting(LOAD_STARTS, 0.5), setting(RATE_RAISED, 1)] },
  };
}

export const sampleSources = (): SampleSource[] => [loadGenerator(), troubledCache(), cache(STEADY)].map(sourceOf);
