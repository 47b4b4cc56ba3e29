import { encoderModule } from '../support/encoders.ts';
import { append, emptyArchive, execute, numbered } from '../support/sql.ts';
import { expect } from './app.ts';

/** Starts to seal with an encoder that runs `code` once the file `armed` exists, which is after the preview. */
export async function sealing({ scratch, start }, code, prepare) {
  const file = emptyArchive(scratch);
  execute(file, `UPDATE sources SET metadata = '{"encoder":"text/1"}'`);
  append(file, 's', numbered(1, 3));
  const exists = (name) => `process.getBuiltinModule('fs').existsSync(${JSON.stringify(scratch.path(name))})`;
  const window = await start(file);
  await window.answerDialogs(
    encoderModule(scratch, `encode(_, rows) { if (${exists('armed')}) { ${code(exists)} } return segmentOf(rows); }`),
  );
  await window.page.evaluate(() => globalThis.cambium.shell('installEncoder', {}));
  await prepare?.(window);
  await window.menu('seal');
  const button = window.sheet.getByRole('button', { name: /^Seal \d/ });
  await expect(button).toBeEnabled();
  scratch.write('armed', '');
  await button.click();
  return { ...window, file };
}
