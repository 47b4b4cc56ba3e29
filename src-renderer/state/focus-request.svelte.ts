/** Asks a field to take the focus, now or as soon as it exists. */
export class FocusRequest {
  #isWanted = $state(false);

  ask(): void {
    this.#isWanted = true;
  }

  /** The field's attachment. */
  readonly grant = (field: HTMLInputElement): void => {
    if (!this.#isWanted) return;
    field.focus();
    field.select();
    this.#isWanted = false;
  };
}
