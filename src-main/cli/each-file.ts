import { withFoldersOpened } from '../api/folders.ts';
import { briefFailure, CambiumError, type Failure } from '../common/errors.ts';
import { ask } from './ask.ts';
import { withFlags } from './hints.ts';
import { complain, EXIT, print, printJson } from './terminal.ts';

/** Asks about each file and prints the answers, which it returns. One bad file among several does not hide the others. */
export async function forEachFile<Answer extends object>(
  operands: readonly string[],
  { json, recursive }: { json?: boolean; recursive?: boolean },
  askAbout: (file: string) => Promise<Answer>,
  linesOf: (answer: Answer) => string[],
): Promise<Answer[]> {
  const files = await withFoldersOpened(operands, [], (listing) => ask('folder', { recursive, ...listing }));
  // A folder's answer is a list, however many archives it has.
  const isOne = operands.length === 1 && operands[0] === files[0];
  const answers: Answer[] = [];
  const results: (Answer | { file: string; error: Failure })[] = [];
  for (const file of files) {
    try {
      const answer = await askAbout(file);
      answers.push(answer);
      results.push(answer);
    } catch (error) {
      if (isOne || !(error instanceof CambiumError) || error.kind === 'cancelled') throw error;
      complain(withFlags(error.message, error.hints));
      results.push({ file, error: briefFailure(error) });
    }
  }
  if (answers.length < files.length) process.exitCode = answers.length > 0 ? EXIT.incomplete : EXIT.failed;
  if (json) printJson(isOne ? results[0] : results);
  else if (answers.length > 0) print(answers.map((answer) => linesOf(answer).join('\n')).join('\n\n'));
  return answers;
}
