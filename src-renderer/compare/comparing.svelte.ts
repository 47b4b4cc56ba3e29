import type { Range } from '../../src-main/common/span.ts';
import { RUN_LABELS } from '../../src-main/contract/boards.ts';
import type { Request } from '../../src-main/contract/calls.ts';

export interface ChosenSide {
  file: string;
  /** Without these, it is the whole file. */
  source?: string;
  range?: Range;
}

/** What a window compares. It outlasts a change of tab. */
export class Comparing {
  /** Undefined for the time before `against`. */
  baseline = $state.raw<ChosenSide>();
  against = $state.raw<ChosenSide>();
  /** The labels whose values are added up. */
  summed = $state.raw(RUN_LABELS);
  search = $state('');

  readonly request = $derived.by((): Request<'compare'> | undefined => {
    const { baseline: a, against: b, summed } = this;
    const labels = {
      ignoreLabels: summed.filter((key) => !RUN_LABELS.includes(key)),
      keepLabels: RUN_LABELS.filter((key) => !summed.includes(key)),
    };
    if (!a)
      return (
        b?.range && {
          file: b.file,
          against: b.range,
          sources: b.source === undefined ? undefined : [b.source],
          ...labels,
        }
      );
    return (
      b && {
        file: a.file,
        other: b.file,
        baseline: a.range,
        against: b.range,
        baselineSource: a.source,
        againstSource: b.source,
        ...labels,
      }
    );
  });

  choose(baseline: ChosenSide | undefined, against: ChosenSide | undefined): void {
    [this.baseline, this.against] = [baseline, against];
  }
}
