<script lang="ts">
  import { ChevronDown, ChevronRight } from '@lucide/svelte';
  import { sum } from '../../src-main/common/collections.ts';
  import { counted, formatCount, formatSize } from '../../src-main/common/words.ts';
  import { bytesIn, labelsOf, liveRowsIn, rowsIn } from '../../src-main/contract/totals.ts';
  import { gainOf } from '../inspector/receipt-facts.ts';
  import StreamName from '../parts/StreamName.svelte';
  import { STATE_WORDS } from '../state/liveness.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import type { Row } from './rows.ts';

  interface Props {
    row: Row;
    isSelected: boolean;
    isActive: boolean;
    ontoggle: () => void;
  }

  const { row, isSelected, isActive, ontoggle }: Props = $props();

  const view = getView();
  const { archive } = view;
  const { source, track } = $derived(row);
  const name = $derived(track?.stream ?? source.name);
  const streams = $derived(row.tracks.map(({ info }) => info));
  const state = $derived(archive.stateOf(source));
  const unreadable = $derived(source.encoder === null ? liveRowsIn(streams) : 0);

  const accounts = $derived(view.accounts && row.tracks.flatMap(({ key }) => view.accounts?.get(key) ?? []));

  function toggle(event: PointerEvent): void {
    event.stopPropagation();
    ontoggle();
  }
</script>

<div
  id="lane-{row.index}"
  role="row"
  class={{ source: !track, active: isActive }}
  aria-level={track ? 2 : 1}
  aria-rowindex={row.index + 1}
  aria-expanded={track ? undefined : !row.isLane}
  aria-selected={isSelected}
  style:top="{row.top}px"
  style:height="{row.height}px"
>
  <span class="name" role="rowheader" aria-label={name}>
    {#if !track}
      <span class="twisty" role="presentation" onpointerdown={toggle} ondblclick={(event) => event.stopPropagation()}>
        {#if row.isLane}<ChevronRight size={14} />{:else}<ChevronDown size={14} />{/if}
      </span>
    {/if}
    <StreamName {name} />
  </span>
  <span class="about muted clipped" role="gridcell">
    {#if track}
      <span class="visually-hidden">
        {counted(track.segments.length, 'segment')}, {counted(track.info.liveRows, 'row')} not yet sealed
      </span>
    {:else if !row.isLane}
      <span class={state}>{STATE_WORDS[state]}</span>
      {#if unreadable > 0}<span class="warning">{counted(unreadable, 'row')} only the recorder can read</span>{/if}
      <span>{counted(source.streams.length, 'stream')}</span>
      {#each labelsOf(source) as label (label)}<span>{label}</span>{/each}
    {/if}
  </span>
  {#if accounts && view.recovery}
    {const { figure } = $derived(gainOf(view.recovery))}
    {const lost = $derived(sum(accounts, (account) => account.lost))}
    {const isUncertain = $derived(accounts.some((account) => account.isUncertain))}
    <span class="figure" role="gridcell">{formatCount(sum(accounts, (account) => account[figure]))}</span>
    <span class={['figure', { loss: lost > 0 || isUncertain }]} role="gridcell">
      {#if isUncertain}{lost > 0 ? `${formatCount(lost)}+` : 'unknown'}{:else}{lost > 0 ? formatCount(lost) : '–'}{/if}
    </span>
  {:else}
    <span class="figure" role="gridcell">{formatCount(rowsIn(streams))}</span>
    <span class="figure" role="gridcell" title="{formatCount(bytesIn(streams))} bytes">
      {formatSize(bytesIn(streams))}
    </span>
  {/if}
</div>

<style>
  [role='row'] {
    position: absolute;
    inset-inline: 0;
    display: grid;
    grid-template-columns: var(--columns);
    align-items: center;
    padding-right: var(--gutter);
    font-size: 12px;

    &[aria-selected='true'] {
      background: var(--selected);

      & .name {
        font-weight: 600;
      }
    }
  }

  .active {
    outline: var(--active-outline);
    outline-offset: -2px;
  }

  .name {
    display: flex;
    align-items: center;
    min-width: 0;
    padding: 0 12px 0 36px;
  }

  .figure {
    padding-right: 4px;
    color: var(--muted);
    text-align: right;
  }

  .source {
    background: var(--chrome);
    box-shadow:
      0 -1px var(--divider),
      inset 0 -1px var(--divider);

    & .name {
      padding-left: 8px;
      font-size: 13px;
      font-weight: 600;
    }

    & .figure {
      color: var(--text);
      font-weight: 500;
    }
  }

  [role='row'] .loss {
    color: var(--removed);
    font-weight: 600;
  }

  .twisty {
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    height: 24px;
    margin-right: 4px;
    color: var(--muted);
  }

  .about > span {
    margin-right: 14px;
  }

  .live {
    color: var(--live);
    font-weight: 500;

    &::before {
      content: '● ';
    }
  }

  .warning {
    color: var(--gap);
  }
</style>
