import { getOrAdd } from '../../common/collections.ts';
import { formatSize } from '../../common/words.ts';
import { allUnder } from './per-source.ts';

/** What `systeminfo` says of the machine that was recorded. */
export function machineIn(metadata: ReadonlyMap<string, string>): Map<string, string> {
  const values = new Map<string, Set<string>>();
  for (const [title, value] of allUnder(metadata, 'systeminfo').flatMap(factsOf))
    getOrAdd(values, title, () => new Set()).add(value);
  return new Map(Array.from(values, ([title, own]) => [title, [...own].join(' / ')]));
}

function factsOf(info: Record<string, unknown>): [string, string][] {
  const text = (key: string): string => (typeof info[key] === 'string' ? info[key] : '');
  const { cpus, memory_total_bytes: memory } = info;
  const facts = {
    Host: text('hostname'),
    Kernel: /^Linux version (\S+)/.exec(text('kernel'))?.[1] ?? text('kernel'),
    Processor: [text('cpu_model'), text('arch'), typeof cpus === 'number' ? `${cpus} CPUs` : '']
      .filter(Boolean)
      .join(', '),
    Memory: typeof memory === 'number' ? formatSize(memory) : '',
  };
  return Object.entries(facts).filter(([, value]) => value !== '');
}
