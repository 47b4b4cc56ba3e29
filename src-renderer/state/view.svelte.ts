import { SECOND } from '../../src-main/common/duration.ts';
import { earlier, later, type Range, type Span, spanOf } from '../../src-main/common/span.ts';
import type { TimeContext } from '../../src-main/common/time-parse.ts';
import type { Landing } from '../../src-main/contract/bridge.ts';
import type { Timeline } from '../../src-main/contract/catalog.ts';
import type { Receipt } from '../../src-main/contract/operations.ts';
import type { Verification } from '../../src-main/contract/verification.ts';
import { BoardState } from '../board/board.svelte.ts';
import { type ChosenSide, Comparing } from '../compare/comparing.svelte.ts';
import { SqlSession } from '../sql/session.svelte.ts';
import { findingMarks, holeMarks, marksOf } from '../timeline/marks.ts';
import { OpenArchive } from './archive.svelte.ts';
import { Explorer } from './explorer.svelte.ts';
import { FocusRequest } from './focus-request.svelte.ts';
import { MetricIndex } from './metric-index.svelte.ts';
import { preferences } from './preferences.svelte.ts';
import { Selection } from './selection.svelte.ts';
import { zone } from './times.svelte.ts';
import { trackKey } from './tracks.ts';
import { Viewport } from './viewport.svelte.ts';

/** Each view, with the command that shows it. Views of one group share a place in the tab bar. */
export const TABS = [
  { tab: 'timeline', label: 'Timeline', command: 'showTimeline' },
  { tab: 'charts', label: 'Charts', command: 'showCharts' },
  { tab: 'compare', label: 'Compare', command: 'showCompare' },
  { tab: 'rows', label: 'Rows', command: 'showRows' },
  { tab: 'sql', label: 'SQL', command: 'showSql' },
  { tab: 'callerStore', label: 'Caller store', command: 'showCallerStore' },
  { tab: 'size', label: 'Size', command: 'showSize', group: 'Storage' },
  { tab: 'schema', label: 'Schema', command: 'showSchema', group: 'Storage' },
  { tab: 'receipts', label: 'Receipts', command: 'showReceipts', group: 'History' },
  { tab: 'provenance', label: 'Provenance', command: 'showProvenance', group: 'History' },
  { tab: 'documents', label: 'Documents', command: 'showDocuments', group: 'History' },
] as const;

export const TAB_GROUPS = [...Map.groupBy(TABS, (each) => ('group' in each ? each.group : each.label))];

type Tab = (typeof TABS)[number]['tab'];

/** Removed time takes at most one part in this many of a fitted view, since a rolling recording has removed nearly everything. */
const REMOVED_SHARE = 5n;

/** A window's view of its archive. */
export class ArchiveView {
  readonly archive: OpenArchive;
  readonly selection: Selection;
  readonly viewport: Viewport;
  readonly explorer: Explorer;
  readonly metrics: MetricIndex;
  readonly sql = new SqlSession();
  readonly board: BoardState;
  readonly comparing = new Comparing();
  tab = $state<Tab>('timeline');
  /** The time that the timeline, the charts and the grid point at. */
  cursor = $state<bigint>();
  /** That of the pointer, while it is over a chart. */
  hovered = $state<bigint>();
  isInspectorOpen = $state(true);
  /** The receipt that the inspector shows. */
  receipt = $state.raw<Receipt>();
  isShowingVerification = $state(false);
  /** For the view's filter, and for its field for a time to go to. */
  readonly filterFocus = new FocusRequest();
  readonly timeFocus = new FocusRequest();

  /** Whether the tab shows the viewport's time. */
  readonly hasAxis = $derived(this.tab === 'timeline' || this.tab === 'charts');
  readonly showsResult = $derived(this.receipt !== undefined || this.isShowingVerification);
  /** Whether the inspector has anything to describe. */
  readonly hasDetails = $derived(this.showsResult || this.tab === 'timeline' || this.tab === 'callerStore');
  readonly showsInspector = $derived(this.isInspectorOpen && this.hasDetails);

  #verified = $state.raw<{ verification: Verification; revision: string }>();

  /** The latest, until the archive changes. */
  readonly verification = $derived.by(() => {
    const { verification, revision } = this.#verified ?? {};
    return this.archive.isLive || revision === this.archive.timeline.revision ? verification : undefined;
  });

  /** The receipt shown, if it is of a recovery that mended or made this file. One into another file left this as it was. */
  readonly recovery = $derived.by(() => {
    const { receipt, archive } = this;
    return receipt?.operation === 'recover' && (receipt.output ?? archive.file) === archive.file ? receipt : undefined;
  });

  readonly marks = $derived.by(() => {
    const { file, timeline, span } = this.archive;
    const shown = this.receipt?.operation === 'recover' ? this.recovery : this.receipt;
    if (shown) return marksOf(shown, file);
    return this.verification ? findingMarks(this.verification.findings) : holeMarks(timeline.holes, span, 'Damaged');
  });

  /** Each stream's part in that recovery. */
  readonly accounts = $derived(this.recovery && new Map(this.recovery.accounts.map((each) => [trackKey(each), each])));

  /** Whether it is known that SQLite cannot read all of it, so that only a recovery into a new file will do. */
  readonly needsSalvage = $derived.by(
    () =>
      this.archive.timeline.holes.some(({ sourceId, stream }) => stream !== null || sourceId === null) ||
      (this.verification?.findings.some(({ code }) => code === 'corrupt') ?? false),
  );

  constructor(timeline: Timeline) {
    const archive = (this.archive = new OpenArchive(timeline));
    this.selection = new Selection(archive);
    this.explorer = new Explorer(this.selection);
    this.board = new BoardState(archive, this.selection);
    // Damage shows on the timeline, and so does a source that nothing can chart.
    if (timeline.holes.length === 0 && archive.tracks.some(({ source }) => source.encoder))
      this.tab = preferences.firstTab;
    this.metrics = new MetricIndex(archive);
    // A receipt can mark time that the archive no longer holds.
    const content = (): Span | undefined => {
      const held = spanOf([
        ...archive.streams,
        ...this.marks,
        ...(this.tab === 'charts' ? this.board.sources.spans : []),
      ]);
      const removed = spanOf(archive.tracks.flatMap((track) => track.removed));
      if (!held || !removed) return held;
      const reach = later(removed.first, held.first - (held.last - held.first) / (REMOVED_SHARE - 1n));
      return { first: earlier(held.first, reach), last: held.last };
    };
    this.viewport = new Viewport(content, () => archive.isLive);
  }

  /** For reading a typed time. A bare `16:50` falls on the day of `day`, which is that in view unless it is given. */
  timeContext(day?: bigint): TimeContext {
    const { from, to } = this.viewport.range;
    return { rows: this.archive.span, day: day ?? (from + to) / 2n, zone: zone() };
  }

  /** Moves the cursor, and takes the charts and the grid there. */
  goTo(time: bigint): void {
    this.cursor = this.explorer.wantedTime = time;
    this.viewport.reveal(time);
  }

  land(landing: Landing): void {
    if ('against' in landing) {
      this.compare({ file: this.archive.file }, { file: landing.against });
      return;
    }
    this.board.add({ title: 'Found', expression: landing.expression });
    this.tab = 'charts';
    this.goTo(landing.time);
  }

  compare(baseline: ChosenSide | undefined, against: ChosenSide): void {
    this.comparing.choose(baseline, against);
    this.tab = 'compare';
  }

  /** The selected range, of the selected source if there is just one. */
  get selectedSide(): ChosenSide | undefined {
    const [{ range }, { shown, all }] = [this.selection, this.board.sources];
    const source = shown.length === 1 && all.length > 1 ? shown[0]?.name : undefined;
    return range && { file: this.archive.file, source, range };
  }

  zoomTo(range: Range): void {
    this.viewport.hold();
    this.viewport.show(range);
  }

  showVerification(verification: Verification): void {
    this.#verified = { verification, revision: this.archive.timeline.revision };
    this.receipt = undefined;
    this.isShowingVerification = this.isInspectorOpen = true;
  }

  /** Gives the inspector back to the selection. */
  dismissResult(): void {
    this.receipt = undefined;
    this.isShowingVerification = false;
  }

  /** Shows the span with as much again on either side. */
  zoomAround({ first, last }: Span): void {
    const margin = later(last - first, SECOND);
    if (!this.hasAxis) this.tab = 'timeline';
    this.zoomTo({ from: first - margin, to: last + margin });
  }
}
