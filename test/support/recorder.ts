import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** Starts another process that has a `json` fixture open, and appends to its first source when told to. */
export async function startRecorder(file, stream = 'sensor/00') {
  const script = join(import.meta.dirname, 'recorder-process.ts');
  const child = spawn(process.execPath, [script, file, stream], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const answered = async () => {
    if ((await answers.next()).done) throw new Error('The recorder stopped');
  };
  const order = (line) => {
    child.stdin.write(`${line}\n`);
    return answered();
  };
  await answered();
  return {
    append: (rows) => order(`append ${rows}`),
    /** Appends three rows and seals them, again and again. */
    churn: (rounds) => order(`churn ${rounds}`),
    async finish() {
      await order('finish');
      child.stdin.end();
      await exited;
    },
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** Leaves `rows` more rows in the archive's `-wal` alone, as a killed recorder does. */
export async function crash(file, rows) {
  const recorder = await startRecorder(file);
  await recorder.append(rows);
  await recorder.kill();
  return file;
}
