import { isRecord, parseJson } from '../../common/json.ts';
import { formatSize } from '../../common/words.ts';

/** What `systeminfo` says of the machine that was recorded. */
export function machineIn(metadata: ReadonlyMap<string, string>): Map<string, string> {
  const info = parseJson(metadata.get('systeminfo') ?? '');
  if (!isRecord(info)) return new Map();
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
  return new Map(Object.entries(facts).filter(([, value]) => value !== ''));
}
