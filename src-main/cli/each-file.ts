import { CambiumError, type Failure } from '../common/errors.ts';
import { complain, EXIT, print, printJson } from './terminal.ts';

/** Asks about each file and prints the answers, which it returns. One bad file among several does not hide the others. */
export async function forEachFile<Answer extends object>(
  files: readonly string[],
  json: boolean | undefined,
  askAbout: (file: string) => Promise<Answer>,
  linesOf: (answer: Answer) => string[],
): Promise<Answer[]> {
  const answers: Answer[] = [];
  const results: (Answer | { file: string; error: Failure })[] = [];
  for (const file of files) {
    try {
      const answer = await askAbout(file);
      answers.push(answer);
      results.push(answer);
    } catch (error) {
      if (files.length === 1 || !(error instanceof CambiumError) || error.kind === 'cancelled') throw error;
      complain(error.message);
      results.push({ file, error: { kind: error.kind, message: error.message } });
    }
  }
  if (answers.length < files.length) process.exitCode = answers.length > 0 ? EXIT.incomplete : EXIT.failed;
  if (json) printJson(files.length === 1 ? results[0] : results);
  else if (answers.length > 0) print(answers.map((answer) => linesOf(answer).join('\n')).join('\n\n'));
  return answers;
}
