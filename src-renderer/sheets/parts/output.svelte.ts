import { baseName, folderOf, isAbsolute, withHome } from '../../state/paths.ts';
import { getWorkspace } from '../../state/workspace.svelte.ts';

/** Where a job's output goes: a name as typed, beside a folder that the native dialog can change. */
export class Output {
  /** Undefined until the user types or chooses one. */
  #name = $state<string>();
  #folder = $state<string>();
  /** The path that the user agreed to replace. Another path needs another agreement. */
  #replacing = $state<string>();
  readonly #suggest: () => string;
  readonly #homeFolder = getWorkspace().homeFolder;

  constructor(suggest: () => string) {
    this.#suggest = suggest;
  }

  get name(): string {
    return this.#name ?? baseName(this.#suggest());
  }

  set name(name: string) {
    this.#name = name;
  }

  get folder(): string {
    return this.name === '' ? this.path : folderOf(this.path);
  }

  get path(): string {
    const typed = withHome(this.name, this.#homeFolder);
    return isAbsolute(typed) ? typed : (this.#folder ?? folderOf(this.#suggest())) + typed;
  }

  set path(path: string) {
    this.#folder = folderOf(path);
    this.#name = baseName(path);
  }

  get replaces(): boolean {
    return this.#replacing === this.path;
  }

  set replaces(agrees: boolean) {
    this.#replacing = agrees ? this.path : undefined;
  }

  /** The output's part of a request, or undefined while it has no name. */
  get request(): { output: string; force: boolean } | undefined {
    return this.name.trim() === '' ? undefined : { output: this.path, force: this.replaces };
  }
}
