// An invented benchmark of a cache: the server's recorder restarts once, and is stopped before it can seal.

import { stringify } from 'lossless-json';
import { pack } from 'msgpackr';
import type { CallerRow, Row } from '../../archive/records.ts';
import { MILLISECOND, SECOND } from '../../common/duration.ts';

interface SampleStream {
  name: string;
  rows: Row[];
  segmentRows: number;
}

export interface SampleSource {
  labels: Map<string, string>;
  metadata: Map<string, string>;
  complete: boolean;
  streams: SampleStream[];
  callerRows: Map<string, CallerRow[]>;
}

/** The fields of a row, from the load between 0 and 1, and a source of noise between 0 and 1. */
type Reading = (load: number, noise: () => number, second: number) => object;

export const START = BigInt(Date.UTC(2026, 3, 17, 16)) * MILLISECOND;

// In seconds from the start.
const [RECORDER_STOPS, RECORDER_RESUMES] = [900, 1080];
const [LOAD_STARTS, RATE_RAISED, LOAD_ENDS] = [1260, 1980, 2940];
const END = 3530;

const at = (second: number): bigint => START + BigInt(second) * SECOND;
const around = (value: number, noise: () => number): number => Math.round(value * (0.9 + 0.2 * noise()));
const json = (value: unknown): string => stringify(value) ?? '';

const SERVER: Record<string, Reading> = {
  blockio: (load, noise) => ({ reads: around(40 + 300 * load, noise), writes: around(90 + 900 * load, noise) }),
  cache_evictions: (load, noise) => ({ evicted: around(2400 * load ** 3, noise), expired: around(120, noise) }),
  cache_hits: (load, noise) => ({ hits: around(91_000 * load, noise), misses: around(9000 * load, noise) }),
  cpu_frequency: (load, noise) => ({ mhz: around(1800 + 1400 * load, noise) }),
  cpu_usage: (load, noise) => ({
    user: around(30 + 620 * load, noise) / 10,
    system: around(10 + 170 * load, noise) / 10,
  }),
  memory: (load, noise, second) => ({ used_bytes: 2e9 + second * 4e5 + around(3e8 * load, noise), swapping: false }),
  network_traffic: (load, noise) => ({
    received_bytes: around(4e4 + 6e7 * load, noise),
    sent_bytes: around(3e4 + 2e8 * load, noise),
  }),
  scheduler: (load, noise) => ({
    context_switches: around(900 + 52_000 * load, noise),
    runqueue_us: around(4 + 60 * load ** 2, noise),
  }),
  syscall_latency: (load, noise) => ({
    p50_us: around(2 + 3 * load, noise),
    p99_us: around(30 + 400 * load ** 2, noise),
  }),
  tcp: (load, noise) => ({ connections: around(12 + 2000 * load, noise), retransmits: around(6 * load ** 2, noise) }),
};

const CLIENT: Record<string, Reading> = {
  connections: (load) => ({ open: Math.round(2000 * load), phase: load < 1 ? 'warm-up' : 'measure' }),
  latency: (load, noise) => ({ p50_us: around(90 + 60 * load, noise), p99_us: around(400 + 1500 * load ** 2, noise) }),
  requests: (load, noise) => ({ get: around(80_000 * load, noise), set: around(20_000 * load, noise) }),
};

function streamsOf(readings: Record<string, Reading>, seconds: number[]): SampleStream[] {
  let state = 1;
  const noise = (): number => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  const loadAt = (second: number): number =>
    second < LOAD_STARTS || second >= LOAD_ENDS ? 0 : second < RATE_RAISED ? 0.5 : 1;
  return Object.entries(readings).map(([name, read], index) => ({
    name,
    rows: seconds.map((second) => ({
      ts: at(second),
      wallOffset: 0n,
      bytes: Buffer.from(JSON.stringify(read(loadAt(second), noise, second))),
    })),
    segmentRows: index % 4 === 0 ? 180 : 300,
  }));
}

const between = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, index) => from + index);

export function sampleSources(): SampleSource[] {
  const event = (second: number, description: string): object => ({ timestamp: at(second), description });
  const session = (second: number): object => ({ clock_anchor_wall_ns: at(second), session: crypto.randomUUID() });
  const resumed = { ...session(RECORDER_RESUMES), resumed_after_ts: at(RECORDER_STOPS - 1) };
  const epochs = [
    { epoch: 'boot-1', from_ts: at(0) },
    { epoch: 'boot-2', from_ts: at(RECORDER_RESUMES) },
  ];
  const setting = (second: number, rate: number): CallerRow => ({
    ts: at(second),
    bytes: Buffer.from(json({ rate, keys: 1_000_000, value_bytes: 2048 })),
  });

  const server: SampleSource = {
    labels: new Map(Object.entries({ host: 'cache-01', arch: 'aarch64' })),
    metadata: new Map(
      Object.entries({
        events: json({ events: [event(RECORDER_RESUMES, 'Recorder restarted')] }),
        producer_epoch: 'boot-2',
        producer_epochs: json(epochs),
        producer_version: 'cambium sample',
        writer_sessions: json([session(0), resumed]),
      }),
    ),
    complete: false,
    streams: streamsOf(SERVER, [...between(0, RECORDER_STOPS), ...between(RECORDER_RESUMES, END)]),
    callerRows: new Map([
      [
        'topology',
        [0, RECORDER_RESUMES].map((second) => ({
          ts: at(second),
          bytes: pack({ sockets: 1, cores: 16, online: between(0, 16) }),
        })),
      ],
      ['notes', [{ ts: at(RECORDER_RESUMES), bytes: Buffer.from('Rebooted to turn off transparent huge pages.') }]],
    ]),
  };
  const client: SampleSource = {
    labels: new Map(Object.entries({ host: 'loadgen', role: 'client' })),
    metadata: new Map(
      Object.entries({
        events: json({
          events: [
            event(LOAD_STARTS, 'Load started'),
            event(RATE_RAISED, 'Rate raised'),
            event(LOAD_ENDS, 'Load ended'),
          ],
        }),
        producer_version: 'cambium sample',
        writer_sessions: json([session(LOAD_STARTS)]),
      }),
    ),
    complete: true,
    streams: streamsOf(CLIENT, between(LOAD_STARTS, LOAD_ENDS)),
    callerRows: new Map([['workload', [setting(LOAD_STARTS, 50_000), setting(RATE_RAISED, 100_000)]]]),
  };
  return [client, server];
}

/** The restart closes a segment, as a recorder's last seal would. */
export const RESTART = at(RECORDER_RESUMES);
