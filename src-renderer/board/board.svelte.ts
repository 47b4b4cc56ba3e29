import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import { toJson } from '../../src-main/common/json.ts';
import type { Range } from '../../src-main/common/span.ts';
import { unusedName } from '../../src-main/common/words.ts';
import { type Board, type ChartDefinition, expressionFor, MOST_CHARTS } from '../../src-main/contract/boards.ts';
import { COLOURS } from '../../src-main/contract/labels.ts';
import type { Chart, MetricInfo, Overview } from '../../src-main/contract/metrics.ts';
import type { OpenArchive } from '../state/archive.svelte.ts';
import { prefer, preferences } from '../state/preferences.svelte.ts';
import { Query } from '../state/query.svelte.ts';
import type { Selection } from '../state/selection.svelte.ts';
import { ShownSources } from './sources.svelte.ts';

/** The overview's name, which no saved view can have. */
export const OVERVIEW = '';

/** A chart on a board. */
export class Panel {
  definition: ChartDefinition;
  /** The latest answer, which stays while the next is read. */
  answer = $state.raw<{ chart: Chart; range: Range }>();
  /** Only those in view are read. */
  isInView = $state(false);
  mostLines = $state(COLOURS);

  constructor(definition: ChartDefinition) {
    this.definition = $state.raw(definition);
  }

  change(change: Partial<ChartDefinition>): void {
    this.definition = { ...this.definition, ...change };
  }
}

/** The board in view. A view keeps its unsaved changes while the window is open. */
export class BoardState {
  name = $state(OVERVIEW);
  search = $state('');
  overview = $state.raw<Overview>();
  /** A panel that should scroll into view. */
  wanted = $state.raw<Panel>();
  readonly sources: ShownSources;
  readonly #archive: OpenArchive;
  readonly #opened = new SvelteMap<string, readonly Panel[]>();

  readonly panels = $derived(this.#opened.get(this.name) ?? []);
  readonly metrics = $derived(this.overview?.metrics ?? []);

  constructor(archive: OpenArchive, selection: Selection) {
    this.#archive = archive;
    this.sources = new ShownSources(archive, selection);
  }

  /** Lists the metrics at the streams' ends at once, and all of them once `isIdle`. Call it while a component starts. */
  loadMetrics(isIdle = (): boolean => true): Query<'overview'> {
    const ends = new Query('overview', () => this.#archive.request({}));
    const whole = new Query(
      'overview',
      () => (ends.value && isIdle() ? untrack(() => this.#archive.request({ isWhole: true })) : undefined),
      { pauseMilliseconds: 1200, isHeavy: true },
    );
    $effect(() => {
      const found = whole.value ?? untrack(() => this.overview) ?? ends.value;
      if (found) untrack(() => this.#setOverview(found));
    });
    return ends;
  }

  isChanged(name: string): boolean {
    const panels = this.#opened.get(name);
    return (
      panels !== undefined && toJson(panels.map(({ definition }) => definition)) !== toJson(this.#savedCharts(name))
    );
  }

  open(name: string): void {
    if (!this.#opened.has(name)) this.revert(name);
    this.name = name;
  }

  revert(name: string): void {
    const held = new Map(this.#opened.get(name)?.map((panel) => [toJson(panel.definition), panel]));
    const take = (definition: ChartDefinition): Panel => {
      const panel = held.get(toJson(definition));
      held.delete(toJson(definition));
      return panel ?? new Panel(definition);
    };
    this.#opened.set(name, this.#savedCharts(name).map(take));
  }

  /** At the top. A chart that the board already has is brought into view instead. */
  add(...definitions: ChartDefinition[]): void {
    const panels = definitions.map(
      (definition) =>
        this.panels.find((panel) => panel.definition.expression === definition.expression) ?? new Panel(definition),
    );
    const added = panels.filter((panel) => !this.panels.includes(panel)).slice(0, MOST_CHARTS - this.panels.length);
    this.#opened.set(this.name, [...added, ...this.panels]);
    [this.wanted] = panels;
  }

  addMetric(metric: MetricInfo): void {
    this.add({ title: metric.name.slice(0, 200), expression: expressionFor(metric) });
  }

  remove(panel: Panel): void {
    this.#opened.set(
      this.name,
      this.panels.filter((each) => each !== panel),
    );
  }

  move(panel: Panel, step: number): void {
    const place = this.panels.indexOf(panel);
    this.#opened.set(this.name, this.panels.toSpliced(place, 1).toSpliced(place + step, 0, panel));
    this.wanted = panel;
  }

  asSaved(name = this.name || 'Overview'): Board {
    return { name, charts: this.panels.map(({ definition }) => definition) };
  }

  /** Under a new name, the changes move there, and the view that they were made in is as it was. */
  save(name: string): void {
    const [saved, from, { panels }] = [this.asSaved(name), this.name, this];
    this.#store(saved);
    this.#opened.delete(from);
    this.#opened.set(name, panels);
    this.open(from);
    this.name = name;
  }

  /** It never replaces a view of the same name. */
  import({ name, charts }: Board): void {
    const isOther = (wanted: string): boolean =>
      preferences.boards.some((saved) => saved.name === wanted && toJson(saved.charts) !== toJson(charts));
    const own = unusedName(name, isOther, (count) => `${name.slice(0, 190)} ${count}`);
    this.#store({ name: own, charts });
    this.open(own);
  }

  delete(name: string): void {
    prefer({ boards: preferences.boards.filter((saved) => saved.name !== name) });
    this.#opened.delete(name);
    if (this.name === name) this.open(OVERVIEW);
  }

  #store(board: Board): void {
    const others = preferences.boards.filter(({ name }) => name !== board.name);
    prefer({ boards: [...others, board].sort((a, b) => a.name.localeCompare(b.name)) });
  }

  #savedCharts(name: string): ChartDefinition[] {
    const saved =
      name === OVERVIEW ? this.overview : $state.snapshot(preferences.boards.find((each) => each.name === name));
    return saved?.charts ?? [];
  }

  #setOverview(overview: Overview): void {
    const [early, isChanged] = [this.overview ? undefined : this.#opened.get(OVERVIEW), this.isChanged(OVERVIEW)];
    this.overview = overview;
    if (early || !isChanged) this.revert(OVERVIEW);
    // Rows can add a chart before the overview is known.
    if (early) this.#opened.set(OVERVIEW, [...early, ...(this.#opened.get(OVERVIEW) ?? [])]);
  }
}
