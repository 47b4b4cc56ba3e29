<!-- Any number of rows and columns, of which only those in view exist. The first column stays in view. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { on } from 'svelte/events';
  import { CambiumError } from '../../src-main/common/errors.ts';
  import { formatFraction } from '../../src-main/common/time-format.ts';
  import { formatCount } from '../../src-main/common/words.ts';
  import type { Cell } from '../../src-main/contract/tables.ts';
  import { copyText, showMenu } from '../client.ts';
  import { isMainPress } from '../parts/presses.ts';
  import { formatClock } from '../state/times.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import {
    type Area,
    areaBetween,
    clipboardText,
    type GridColumn,
    isInside,
    type Position,
    shownText,
  } from './cells.ts';

  interface Props {
    label: string;
    rows: number;
    columns: readonly GridColumn[];
    /** Undefined while it is being read. */
    cellAt: (row: number, column: number) => Cell | undefined;
    /** Exact and whole, for the clipboard, where `cellAt` has only what is in view. */
    read?: (area: Area) => Promise<Cell[][]>;
    onview?: (area: Area) => void;
    focus?: Position;
    /** How far it is scrolled: down in rows, and across in pixels. */
    top?: number;
    left?: number;
  }

  let {
    label,
    rows,
    columns,
    cellAt,
    read = readAtHand,
    onview,
    focus = $bindable({ row: 0, column: 0 }),
    top = $bindable(0),
    left = $bindable(0),
  }: Props = $props();

  const [ROW, COLUMN] = [22, 216];
  /** Chromium caps an element's height. Past this, the scrollbar stands for a share of the rows instead. */
  const TALLEST = 8_000_000;
  const MOST_COPIED = 200_000;

  const workspace = getWorkspace();
  const id = $props.id();
  let scroller = $state<HTMLElement>();
  let [width, height] = $state([0, 0]);
  let anchor = $state.raw<Position>();

  const heading = $derived(14 + 15 * (1 + Math.max(0, ...columns.slice(0, 50).map(({ details }) => details.length))));
  const page = $derived(Math.max(1, Math.floor((height - heading) / ROW)));
  const lastTop = $derived(Math.max(0, rows - page));
  const travel = $derived(Math.min(lastTop * ROW, TALLEST));
  const pixelsPerRow = $derived(travel / Math.max(lastTop, 1));
  const view = $derived.by((): Area => {
    const [row, column] = [Math.min(top, lastTop), 1 + Math.floor(left / COLUMN)];
    return {
      row,
      column,
      rows: Math.min(page + 1, rows - row),
      columns: Math.max(0, Math.min(Math.ceil(width / COLUMN), columns.length - column)),
    };
  });
  const shownColumns = $derived([0, ...Array.from({ length: view.columns }, (_, index) => view.column + index)]);
  const selected = $derived(areaBetween(anchor ?? focus, focus));
  $effect(() => onview?.(view));
  // It opens where it was left, even if the focus is out of view there.
  const firstFocus = untrack(() => focus);
  const isLaidOut = $derived(height > 0);
  $effect(() => {
    if (isLaidOut) untrack(() => scroller?.scrollTo(left, Math.min(top, lastTop) * pixelsPerRow));
  });
  $effect(() => {
    const position = focus;
    if (position !== firstFocus) untrack(() => reveal(position));
  });

  function readAtHand(area: Area): Promise<Cell[][]> {
    const cellsOf = (row: number): Cell[] =>
      Array.from({ length: area.columns }, (_, index) => cellAt(row, area.column + index) ?? null);
    return Promise.resolve(Array.from({ length: area.rows }, (_, index) => cellsOf(area.row + index)));
  }

  function scrollTo(row: number): void {
    top = Math.max(0, Math.min(row, lastTop));
    if (scroller) scroller.scrollTop = top * pixelsPerRow;
  }

  function reveal({ row, column }: Position): void {
    if (row < top || row >= top + page) scrollTo(row < top ? row : row - page + 1);
    if (scroller && column > 0)
      scroller.scrollLeft = Math.min((column - 1) * COLUMN, Math.max(left, (column + 1) * COLUMN - width));
  }

  function onscroll({ currentTarget: { scrollLeft, scrollTop } }: { currentTarget: HTMLElement }): void {
    left = scrollLeft;
    // Many rows may share a pixel, so the position that was just set must not be rounded back.
    if (Math.abs(scrollTop - top * pixelsPerRow) > 1) top = Math.round(scrollTop / pixelsPerRow);
  }

  function wheel(event: WheelEvent): void {
    if (travel < TALLEST || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    scrollTo(top + Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / ROW));
  }

  function moveTo(row: number, column: number, isExtending: boolean): void {
    anchor = isExtending ? (anchor ?? focus) : undefined;
    focus = { row: Math.max(0, Math.min(row, rows - 1)), column: Math.max(0, Math.min(column, columns.length - 1)) };
  }

  const copy = (withHeaders: boolean): Promise<void> =>
    workspace.attempt(async () => {
      const area = selected;
      if (area.rows * area.columns > MOST_COPIED)
        throw new CambiumError('limit', `At most ${formatCount(MOST_COPIED)} cells can be copied. Export more.`);
      const titles = columns
        .slice(area.column, area.column + area.columns)
        .map(({ title, details }) => [title, ...details].join(' ').trim());
      copyText(clipboardText([...(withHeaders ? [titles] : []), ...(await read(area))]));
    });

  const showValue = (): Promise<void> =>
    workspace.attempt(async () => {
      const title = columns[focus.column]?.title ?? '';
      workspace.value = { title, text: clipboardText(await read(areaBetween(focus, focus))) };
    });

  function onkeydown(event: KeyboardEvent): void {
    const { row, column } = focus;
    const isCommand = event.ctrlKey || event.metaKey;
    const moves: Record<string, [number, number] | undefined> = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [row - page, column],
      PageDown: [row + page, column],
      Home: isCommand ? [0, column] : [row, 0],
      End: isCommand ? [rows, column] : [row, columns.length],
    };
    const move = moves[event.key];
    if (move) moveTo(...move, event.shiftKey);
    else if (rows === 0) return;
    else if (event.key === ' ') void showValue();
    else if (isCommand && event.key.toLowerCase() === 'c') void copy(event.shiftKey);
    else return;
    event.preventDefault();
  }

  function press(event: PointerEvent, row: number, column: number): void {
    if (isMainPress(event) || !isInside(selected, row, column)) moveTo(row, column, event.shiftKey);
  }

  const oncontextmenu = (): Promise<void> =>
    showMenu([
      { label: 'Copy', run: () => copy(false) },
      { label: 'Copy with Headers', run: () => copy(true) },
      { label: 'Show Whole Value', run: showValue },
    ]);

  const xOf = (column: number): string => `${column === 0 ? 0 : column * COLUMN - left}px`;
</script>

<div
  class="grid"
  role="grid"
  tabindex="0"
  aria-label={label}
  aria-rowcount={rows + 1}
  aria-colcount={columns.length}
  aria-multiselectable="true"
  aria-activedescendant={isInside({ ...view, column: 0, columns: Infinity }, focus.row, 0) &&
  shownColumns.includes(focus.column)
    ? `${id}-focus`
    : undefined}
  style:--row="{ROW}px"
  style:--column="{COLUMN}px"
  bind:this={scroller}
  bind:clientWidth={width}
  bind:clientHeight={height}
  {onscroll}
  {onkeydown}
  {oncontextmenu}
  {@attach (node) => on(node, 'wheel', wheel, { passive: false })}
>
  <div style:width="{columns.length * COLUMN}px" style:height="{height + travel}px">
    <div class="window" role="rowgroup" style:width="{width}px" style:height="{height}px">
      <div class="heading" role="row" aria-rowindex={1} style:height="{heading}px">
        {#each shownColumns as column (column)}
          {const { title = '', details = [], isNumeric = false } = $derived<Partial<GridColumn>>(columns[column] ?? {})}
          <div
            role="columnheader"
            aria-colindex={column + 1}
            class={{ numeric: isNumeric, pinned: column === 0 }}
            title={[title, ...details].join('\n')}
            style:left={xOf(column)}
          >
            <strong class="clipped">{title}</strong>
            {#each details as detail, line (line)}<span class="clipped muted">{detail}</span>{/each}
          </div>
        {/each}
      </div>
      {#each { length: view.rows }, slot (slot)}
        {const row = $derived(view.row + slot)}
        <div role="row" aria-rowindex={row + 2} class={['mono', { current: row === focus.row }]}>
          {#each shownColumns as column (column)}
            {const cell = $derived(cellAt(row, column))}
            {const isFocus = $derived(row === focus.row && column === focus.column)}
            <!-- svelte-ignore a11y_interactive_supports_focus (the grid keeps the focus, and names its active cell) -->
            <div
              role="gridcell"
              id={isFocus ? `${id}-focus` : undefined}
              aria-colindex={column + 1}
              aria-selected={isInside(selected, row, column)}
              class={[
                'clipped',
                { focus: isFocus, pinned: column === 0, numeric: columns[column]?.isNumeric, muted: cell === null },
              ]}
              style:left={xOf(column)}
              onpointerdown={(event) => press(event, row, column)}
              ondblclick={showValue}
            >
              {#if typeof cell === 'bigint' && columns[column]?.isTime}
                {formatClock(cell)}<span class="muted">{(formatFraction(cell) || '.').padEnd(10, '0')}</span>
              {:else if cell !== undefined}
                {shownText(cell)}
              {/if}
            </div>
          {/each}
        </div>
      {/each}
    </div>
  </div>
</div>

<style>
  .grid {
    flex: 1;
    min-height: 0;
    overflow: auto;
    contain: strict;

    &:focus-visible {
      outline: 0;
    }

    &:focus-visible .focus {
      outline-color: var(--accent);
    }
  }

  .window {
    position: sticky;
    top: 0;
    left: 0;
    overflow: clip;
  }

  [role='row'] {
    position: relative;
    height: var(--row);
    border-bottom: var(--line);
    background: var(--background);

    & > div {
      position: absolute;
      width: var(--column);
      height: 100%;
      padding: 0 12px;
      border-right: var(--line);
      background: inherit;
      line-height: calc(var(--row) - 1px);
    }

    &.current,
    & > [aria-selected='true'] {
      background: var(--selected);
    }

    &.heading {
      background: var(--chrome);
      font-size: 11px;

      & > div {
        display: grid;
        align-content: start;
        padding-top: 6px;
        line-height: 15px;
      }
    }
  }

  strong {
    font-size: 12px;
  }

  .pinned {
    z-index: 1;
  }

  .numeric {
    text-align: right;
  }

  .focus {
    outline: 2px solid var(--field-border);
    outline-offset: -2px;
  }
</style>
