// What the sample's hosts measure, by stream, and how each metric answers to load and to the backup.

import type { Latencies, Metric, Moment, Series } from './agent.ts';

export type Samplers = Record<string, Metric[]>;
type Labels = Record<string, string>;
type Read = (moment: Moment) => number;

export const CPUS = [0, 1, 2, 3, 4, 5, 6, 7];
export const MEMORY_BYTES = 16 * 2 ** 30;
/** Of one cache, at full load. */
export const REQUESTS_PER_SECOND = 50_000;

const [US, MS, CORE] = [1e3, 1e6, 1e9];

const counter = (read: Read, labels?: Labels, noise?: number): Series => ({ kind: 'Counter', read, labels, noise });
const gauge = (read: Read, labels?: Labels, noise = 0): Series => ({ kind: 'Gauge', read, labels, noise });
const histogram = (read: (moment: Moment) => Latencies, labels?: Labels): Series => ({
  kind: 'Histogram',
  read,
  labels,
});
const metric = (name: string, unit: string | undefined, help: string, ...series: Series[]): Metric => ({
  name,
  unit,
  help,
  series,
});

/** With a trickle of health checks. */
const requests: Read = ({ load }) => 2 + REQUESTS_PER_SECOND * load;
const reads: Read = ({ load, backup }) => 20 + 260 * load + 2400 * backup;
const writes: Read = ({ load, backup }) => 30 + 420 * load + 700 * backup;
const service = (moment: Moment): Latencies => ({
  perSecond: requests(moment),
  p50: (55 + 30 * moment.load + 35 * moment.backup) * US,
  p99: (180 + 240 * moment.load ** 2 + 3200 * moment.backup ** 2) * US,
});

const STATES = Object.entries({ user: 0.75, system: 0.25 });

/** How many cores each uses, and on which CPUs. The first is the host's main service. */
const SERVICES: { name?: string; cpus: number[]; cores: Read }[] = [
  { cpus: CPUS, cores: ({ load }) => 0.02 + 3.4 * load },
  { name: 'backup', cpus: CPUS.slice(4), cores: ({ backup }) => 1.7 * backup },
  { name: 'rezolus', cpus: [0], cores: () => 0.03 },
  { name: 'systemd-journald', cpus: [1], cores: ({ load }) => 0.01 + 0.03 * load },
];

const busyShare = (cpu: number, moment: Moment): number =>
  SERVICES.reduce((total, { cpus, cores }) => total + (cpus.includes(cpu) ? cores(moment) / cpus.length : 0), 0);

const perCpu = (make: (cpu: number, labels: Labels) => Series | Series[]): Series[] =>
  CPUS.flatMap((cpu) => make(cpu, { id: String(cpu) }));

/** What every host has. `main` names the service that it is there for. */
const system = (main: string): Samplers => ({
  blockio: [
    metric(
      'blockio_bytes',
      'bytes',
      'The number of bytes transferred for block device operations',
      counter((moment) => 8192 * reads(moment) + 1.6e8 * moment.backup, { op: 'read' }, 0.08),
      counter((moment) => 16_384 * writes(moment) + 5e7 * moment.backup, { op: 'write' }, 0.08),
    ),
    metric(
      'blockio_latency',
      'nanoseconds',
      'Distribution of block device operation latency',
      histogram((m) => ({ perSecond: reads(m), p50: (0.2 + m.backup) * MS, p99: (0.9 + 17 * m.backup) * MS }), {
        op: 'read',
      }),
      histogram((m) => ({ perSecond: writes(m), p50: (0.4 + m.backup) * MS, p99: (1.6 + 24 * m.backup) * MS }), {
        op: 'write',
      }),
    ),
  ],
  cpu_frequency: [
    metric(
      'cpu_frequency',
      'Hz',
      'The mean clock frequency of the CPUs',
      gauge(({ load, backup }) => 1.8e9 + 1e9 * load + 2e8 * backup, {}, 0.01),
    ),
    metric(
      'cpu_cores',
      undefined,
      'The number of logical cores that are online',
      gauge(() => CPUS.length),
    ),
  ],
  cpu_usage: [
    metric(
      'cpu_usage',
      'nanoseconds',
      'The amount of CPU time spent in each state',
      ...perCpu((cpu, labels) =>
        STATES.map(([state, share]) => counter((m) => CORE * share * busyShare(cpu, m), { ...labels, state })),
      ),
    ),
    metric(
      'cgroup_cpu_usage',
      'nanoseconds',
      'The amount of CPU time spent in each state, by cgroup',
      ...SERVICES.flatMap(({ name = main, cores }) =>
        STATES.map(([state, share]) =>
          counter((m) => CORE * share * cores(m), { name: `/system.slice/${name}.service`, state }, 0.01),
        ),
      ),
    ),
  ],
  memory: [
    metric(
      'memory_total',
      'bytes',
      'The total amount of system memory',
      gauge(() => MEMORY_BYTES),
    ),
    metric(
      'memory_available',
      'bytes',
      'The amount of system memory that is available for allocation',
      gauge(({ load, backup, uptime }) => 12.4e9 - 1e5 * uptime - 1.1e9 * load - 1.8e9 * backup, {}, 0.002),
    ),
  ],
  network_traffic: [
    metric(
      'network_bytes',
      'bytes',
      'The number of bytes transferred over the network',
      counter((moment) => 4e4 + 490 * requests(moment), { direction: 'receive' }, 0.02),
      counter((moment) => 3e4 + 1560 * requests(moment), { direction: 'transmit' }, 0.02),
    ),
  ],
  scheduler: [
    metric(
      'scheduler_context_switch',
      undefined,
      'The number of involuntary context switches',
      ...perCpu((cpu, labels) =>
        counter((m) => 10 + 2600 * busyShare(cpu, m) ** 3, { ...labels, kind: 'involuntary' }, 0.1),
      ),
    ),
    metric(
      'scheduler_runqueue_latency',
      'nanoseconds',
      'Distribution of the amount of time tasks were waiting in the runqueue',
      histogram(({ load, backup }) => ({
        perSecond: 900 + 26_000 * load,
        p50: (2 + 2 * load + 9 * backup) * US,
        p99: (18 + 50 * load ** 2 + 2100 * backup ** 2) * US,
      })),
    ),
  ],
  syscall_counts: [
    metric(
      'syscall',
      'syscalls',
      'The number of syscalls',
      counter((moment) => 200 + requests(moment) + 9000 * moment.backup, { op: 'read' }, 0.02),
      counter((moment) => 150 + 0.9 * requests(moment) + 3000 * moment.backup, { op: 'write' }, 0.02),
      counter((moment) => 300 + 0.4 * requests(moment), { op: 'poll' }),
      counter((moment) => 80 + 0.1 * requests(moment), { op: 'lock' }, 0.1),
      counter(({ backup }) => 15 + 4000 * backup, { op: 'filesystem' }, 0.1),
    ),
  ],
  tcp: [
    metric(
      'tcp_retransmit',
      'packets',
      'The number of TCP packets that were retransmitted',
      counter(({ load }) => 0.05 + 6 * load ** 2, {}, 0.4),
    ),
  ],
});

export const CACHE: Samplers = {
  ...system('cache'),
  cache_evictions: [
    metric(
      'cache_evictions',
      'items',
      'The number of items removed from the cache',
      counter(({ load }) => 1200 * load ** 3, { reason: 'full' }, 0.1),
      counter(() => 120, { reason: 'expired' }, 0.1),
    ),
  ],
  cache_hits: [
    metric(
      'cache_requests',
      'requests',
      'The number of requests that the cache answered',
      counter((moment) => 0.91 * requests(moment), { result: 'hit' }, 0.005),
      counter((moment) => 0.09 * requests(moment), { result: 'miss' }, 0.05),
    ),
    metric('cache_latency', 'nanoseconds', 'Distribution of the time taken to answer a request', histogram(service)),
  ],
};

/** `troubled` is the target on which the backup runs. */
export const loadGenerator = (targets: readonly string[], troubled: string): Samplers => ({
  ...system('loadgen'),
  connections: [
    metric(
      'client_connections',
      'connections',
      'The number of open connections',
      ...targets.map((target) => gauge(({ load }) => (load < 0.75 ? 500 : 1000), { target })),
    ),
  ],
  latency: [
    metric(
      'client_latency',
      'nanoseconds',
      'Distribution of the time from sending a request to its response',
      ...targets.map((target) =>
        histogram(
          (moment) => {
            const { perSecond, p50, p99 } = service({
              ...moment,
              backup: target === troubled ? moment.backupAnywhere : 0,
            });
            return { perSecond, p50: p50 + 110 * US, p99: p99 + 190 * US };
          },
          { target },
        ),
      ),
    ),
  ],
  requests: [
    metric(
      'client_requests',
      'requests',
      'The number of requests sent',
      ...Object.entries({ get: 0.8, set: 0.2 }).map(([op, share]) =>
        counter((moment) => share * targets.length * requests(moment), { op }, 0.005),
      ),
    ),
  ],
});

const percentiles = (title: string, query: string): object => ({
  title,
  query,
  type: 'histogram',
  subtype: 'percentiles',
  percentiles: [0.5, 0.99],
  unit_system: 'time',
});
const rate = (title: string, query: string, units = 'rate'): object => ({
  title,
  query,
  type: 'delta_counter',
  unit_system: units,
});

export const CACHE_KPIS = [
  percentiles('Cache latency', 'cache_latency'),
  rate('Cache requests', 'sum(irate(cache_requests[5s]))'),
  rate('Hit rate', 'sum(irate(cache_requests{result="hit"}[5s])) / sum(irate(cache_requests[5s]))', 'percentage'),
];
export const CLIENT_KPIS = [percentiles('Client latency', 'client_latency')];
