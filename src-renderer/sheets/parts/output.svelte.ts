import { baseName, folderOf, isAbsolute } from '../../state/paths.ts';

/** Where a job's output goes: a name as typed, beside a folder that the native dialog can change. */
export class Output {
  /** Undefined until the user types or chooses one. */
  #name = $state<string>();
  #folder = $state<string>();
  /** The path that the user agreed to replace. Another path needs another agreement. */
  #replacing = $state<string>();
  readonly #suggest: () => string;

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
    return isAbsolute(this.name) ? '' : (this.#folder ?? folderOf(this.#suggest()));
  }

  get path(): string {
    return this.folder + this.name;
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
