<!-- The catalog as a tree grid, with a canvas over it. Only the rows near the viewport exist. -->
<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity';
  import { sum } from '../../src-main/common/collections.ts';
  import { type Span, spanOf } from '../../src-main/common/span.ts';
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import { copyText, showMenu } from '../client.ts';
  import NoRows from '../parts/NoRows.svelte';
  import { isMainPress, isMenuPress } from '../parts/presses.ts';
  import { menuItems } from '../state/commands.ts';
  import { preferences } from '../state/preferences.svelte.ts';
  import type { LaneItem } from '../state/selection.svelte.ts';
  import { fieldTime } from '../state/times.svelte.ts';
  import { fitted } from '../state/viewport.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { drag, type Gestures } from './gestures.ts';
  import { describeAt, describeItem, itemAt, rangeOf } from './items.ts';
  import { pressKey } from './keys.ts';
  import LaneCanvas from './LaneCanvas.svelte';
  import LaneRow from './LaneRow.svelte';
  import type { LanePicture } from './paint.ts';
  import { focusedRow, focusOn, layOutRows, type Row, rowAt, tracksBetween } from './rows.ts';
  import Tooltip from './Tooltip.svelte';

  const { scale, gestures, filter }: { scale: Scale; gestures: Gestures; filter: string } = $props();

  /** The rows that exist change in steps of this many pixels, so that scrolling seldom repaints. */
  const OVERSCAN = 200;

  const workspace = getWorkspace();
  const view = getView();
  const { archive, selection, viewport } = view;

  const collapsed = new SvelteSet<number>();
  let scroller = $state<HTMLElement>();
  let height = $state(0);
  let scrollTop = $state(0);
  let hovered = $state.raw<{ x: number; y: number; title: string; detail: string }>();

  const rows = $derived(
    layOutRows(archive.timeline.sources, archive.tracks, filter, collapsed, preferences.roomyLanes ? 28 : 22),
  );
  const totalHeight = $derived(sum(rows, (row) => row.height));
  const start = $derived(Math.max(0, Math.floor(scrollTop / OVERSCAN) - 1) * OVERSCAN);
  const extent = $derived(Math.max(0, Math.min(totalHeight - start, height + 3 * OVERSCAN)));
  const shown = $derived(rows.filter((row) => row.top + row.height > start && row.top < start + extent));
  const active = $derived(focusedRow(rows, selection.focus));
  const item = $derived(selection.focus?.kind === 'stream' ? selection.focus.item : undefined);
  const marksByTrack = $derived(Map.groupBy(view.marks, ({ key }) => key));

  const isSelected = ({ tracks }: Row): boolean =>
    tracks.length > 0 && tracks.every(({ key }) => selection.keys.has(key));

  function pictureOf(row: Row): LanePicture {
    const { range } = selection;
    const marks = row.tracks.flatMap(({ key }) => marksByTrack.get(key) ?? []);
    const isInRange = range && !view.receipt && (selection.tracks.length === 0 || isSelected(row));
    return {
      ...row,
      top: row.top - start,
      marks: isInRange ? [{ first: range.from, last: range.to - 1n, style: 'selected' }] : marks,
      outlined: row === active ? (item?.kind === 'live' ? row.track?.live : item) : undefined,
    };
  }

  function setCollapsed(sourceId: number, isCollapsed: boolean): void {
    if (isCollapsed) collapsed.add(sourceId);
    else collapsed.delete(sourceId);
  }

  // Our own `scrollTop` is a frame behind the element's.
  const yOf = ({ clientY }: MouseEvent): number =>
    scroller ? clientY - scroller.getBoundingClientRect().top + scroller.scrollTop : 0;
  const rowUnder = (event: MouseEvent): Row | undefined =>
    yOf(event) < totalHeight ? rowAt(rows, yOf(event)) : undefined;
  const isOnAxis = (event: MouseEvent): boolean => gestures.xOf(event) >= 0 && gestures.xOf(event) <= scale.width;
  const itemUnder = (event: MouseEvent, row: Row | undefined): LaneItem | undefined =>
    row?.track && isOnAxis(event) ? itemAt(row.track, scale, gestures.xOf(event)) : undefined;

  function click(event: MouseEvent, row: Row | undefined): void {
    view.dismissResult();
    if (!row) {
      selection.clear();
    } else if (event.shiftKey && active) {
      selection.select(tracksBetween(rows, active, row), selection.focus);
    } else if (isMainPress(event) && (event.ctrlKey || event.metaKey)) {
      const others = selection.tracks.filter((track) => !row.tracks.includes(track));
      selection.select(isSelected(row) ? others : [...others, ...row.tracks], focusOn(row));
    } else {
      if (isOnAxis(event)) selection.range = undefined;
      selection.select(
        row.tracks,
        row.track ? { kind: 'stream', key: row.id, item: itemUnder(event, row) } : focusOn(row),
      );
    }
  }

  function onpointerdown(press: PointerEvent): void {
    const isOnScrollbar = press.target === scroller && press.offsetX >= scroller.clientWidth;
    if (press.button === 1) gestures.pan(press);
    if (!isMainPress(press) || isOnScrollbar) return;
    const first = rowUnder(press);
    const anchor = gestures.timeOf(press, first?.track);
    const stretch = (event: PointerEvent): void => {
      const last = rowAt(rows, yOf(event));
      if (!isOnAxis(press) || !last) return;
      selection.select(first ? tracksBetween(rows, first, last) : []);
      gestures.stretch(anchor, event, last.track);
    };
    drag(press, stretch, () => click(press, first));
  }

  function onpointermove(event: PointerEvent): void {
    const row = rowUnder(event);
    const track = event.buttons === 0 && isOnAxis(event) ? row?.track : undefined;
    const words = track && describeAt(track, marksByTrack.get(track.key) ?? [], scale, gestures.xOf(event));
    hovered = words && { x: event.clientX, y: event.clientY, ...words };
  }

  function zoomTo({ tracks }: Row, target: Span | undefined): void {
    const span = target ?? spanOf(tracks.map(({ info }) => info));
    if (!span) return;
    viewport.hold();
    viewport.show(fitted(span));
  }

  function ondblclick(event: MouseEvent): void {
    const row = rowUnder(event);
    if (row) zoomTo(row, itemUnder(event, row));
  }

  function oncontextmenu(event: MouseEvent): void {
    // From the keyboard, the menu is for what already has the focus.
    const pointed = isMenuPress(event) ? rowUnder(event) : undefined;
    const under = pointed ? itemUnder(event, pointed) : item;
    const row = pointed ?? active;
    if (pointed && !isSelected(pointed)) click(event, pointed);
    if (!row) return;
    void showMenu([
      ...menuItems(workspace, 'showRows', 'showSpans'),
      null,
      ...menuItems(workspace, 'seal', 'compact', 'evict', 'trim', 'export'),
      null,
      ...menuItems(workspace, 'edit', 'addEvent', 'pin', 'drop'),
      null,
      { label: 'Select This Time', run: under && (() => (selection.range = rangeOf(under))) },
      {
        label: 'Zoom to This',
        run: () => zoomTo(row, under),
      },
      null,
      {
        label: 'Copy Name',
        run: () => copyText(row.track?.stream ?? row.source.name),
      },
      {
        label: 'Copy Start Time',
        run: under && (() => copyText(fieldTime(under.first))),
      },
    ]);
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Enter') view.tab = 'rows';
    if (event.ctrlKey || event.metaKey || event.altKey || !pressKey(view, { rows, setCollapsed }, event)) return;
    event.preventDefault();
    if (!active || !scroller || !event.key.startsWith('Arrow')) return;
    view.dismissResult();
    scroller.scrollTop = Math.min(active.top, Math.max(scroller.scrollTop, active.top + active.height - height));
  }
</script>

<div
  class="lanes"
  role="treegrid"
  tabindex="0"
  aria-label="Sources and streams"
  aria-multiselectable="true"
  aria-rowcount={rows.length}
  aria-activedescendant={active && `lane-${active.index}`}
  bind:this={scroller}
  bind:clientHeight={height}
  onscroll={({ currentTarget }) => (scrollTop = currentTarget.scrollTop)}
  onpointerleave={() => (hovered = undefined)}
  {onpointerdown}
  {onpointermove}
  {ondblclick}
  {oncontextmenu}
  {onkeydown}
>
  <div class="content" role="rowgroup" style:height="{totalHeight}px">
    {#each shown as row (row.id)}
      <LaneRow
        {row}
        isSelected={isSelected(row)}
        isActive={row === active}
        ontoggle={() => setCollapsed(row.source.id, !row.isLane)}
      />
    {/each}
    <div class="picture" style:top="{start}px">
      <LaneCanvas {scale} height={extent} lanes={shown.filter(({ isLane }) => isLane).map(pictureOf)} />
    </div>
  </div>
  {#if archive.tracks.length === 0}
    <NoRows />
  {:else if rows.length === 0}
    <p class="empty">No stream matches “{filter}”.</p>
  {/if}
</div>

<p class="visually-hidden" aria-live="polite">
  {active?.track && item ? Object.values(describeItem(active.track, item)).join(', ') : ''}
</p>

{#if hovered}
  <Tooltip {...hovered} />
{/if}

<style>
  .lanes {
    flex: 1;
    overflow: hidden auto;
    outline: 0;

    &:focus-visible {
      --active-outline: 2px solid var(--accent);
    }

    &:focus-visible:not([aria-activedescendant]) {
      outline: var(--active-outline);
      outline-offset: -2px;
    }
  }

  .content {
    position: relative;
    /* As wide as the ruler above, whether or not there is a scrollbar. */
    width: 100cqw;
  }

  .picture {
    position: absolute;
    left: var(--names);
  }
</style>
