<!-- The timeline's lanes and marks, in small, on one axis. -->
<script lang="ts" module>
  import { Scale } from '../../src-main/common/time-scale.ts';
  import type { Track } from '../state/tracks.ts';
  import type { Mark } from './marks.ts';

  /** A canvas has a greatest height. */
  export const MOST_LANES = 300;

  export interface PreviewLane {
    name: string;
    detail?: string;
    tracks: readonly Track[];
    marks?: readonly Mark[];
    /** Absent while unknown. */
    rows?: number;
    bytes?: number;
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { includes, spanOf } from '../../src-main/common/span.ts';
  import { formatCount, formatSize } from '../../src-main/common/words.ts';
  import StreamName from '../parts/StreamName.svelte';
  import { fitted } from '../state/viewport.svelte.ts';
  import LaneCanvas from './LaneCanvas.svelte';
  import Ticks from './Ticks.svelte';

  interface Props {
    lanes: readonly PreviewLane[];
    headings: readonly [names: string, rows: string];
    /** A labelled line across the lanes. */
    line?: { time: bigint; label: string };
    label?: string;
    nameWidth?: number;
    /** A lane's name, where that is more than text, and controls before and after the lane. */
    title?: Snippet<[number]>;
    start?: Snippet<[number]>;
    end?: Snippet<[number]>;
  }

  const { lanes, headings, line, label = 'Preview', nameWidth = 200, title, start, end }: Props = $props();

  /** A supporting stream is copied whole, so in a summary it would hide where the rows are. */
  function summary(lane: PreviewLane): PreviewLane {
    const { ordinary = [], supporting = [] } = Object.groupBy(lane.tracks, ({ info }) =>
      info.supports === null ? 'ordinary' : 'supporting',
    );
    if (ordinary.length === 0) return lane;
    const hidden = new Set(supporting.map(({ key }) => key));
    return { ...lane, tracks: ordinary, marks: lane.marks?.filter(({ key }) => !hidden.has(key)) };
  }

  let width = $state(0);
  const drawn = $derived(lanes.map(summary));
  const height = $derived(lanes.some(({ detail }) => detail) ? 46 : 26);
  const scale = $derived(
    new Scale(
      fitted(spanOf(drawn.flatMap(({ tracks, marks = [] }) => [...tracks.map(({ info }) => info), ...marks]))),
      width,
    ),
  );
  const pictures = $derived(drawn.map((lane, index) => ({ ...lane, top: index * height, height })));
  const lineAt = $derived(line && includes(scale.range, line.time) ? Math.round(scale.x(line.time)) : undefined);
</script>

<div
  class={['lanes small', { lined: line, ended: end }]}
  role="table"
  aria-label={label}
  style:--name="{nameWidth}px"
  style:--height="{height}px"
>
  <div class="heading muted" role="row">
    <span role="columnheader">{headings[0]}</span>
    <div class="axis" aria-hidden="true" bind:clientWidth={width}>
      <Ticks {scale} />
      <div class="picture"><LaneCanvas {scale} height={lanes.length * height} lanes={pictures} /></div>
      {#if lineAt !== undefined}
        <div class="line" style:left="{lineAt}px" style:height="{lanes.length * height + 30}px">
          <span>{line?.label}</span>
        </div>
      {/if}
    </div>
    <span class="figure" role="columnheader">{headings[1]}</span>
    <span class="figure" role="columnheader">{lanes.some(({ bytes }) => bytes !== undefined) ? 'Size' : ''}</span>
  </div>
  {#each lanes as { name, detail, rows, bytes }, index (index)}
    <div class="lane" role="row">
      <div class="name cluster" role="rowheader" aria-label={name}>
        {@render start?.(index)}
        <div class="words">
          <p class={{ strong: detail }}>
            {#if title}{@render title(index)}{:else}<StreamName {name} />{/if}
          </p>
          {#if detail}<p class="clipped muted" title={detail}>{detail}</p>{/if}
        </div>
      </div>
      <span></span>
      <span class="figure" role="cell">{rows === undefined ? '' : formatCount(rows)}</span>
      <span class="figure" role="cell">{bytes === undefined ? '' : formatSize(bytes)}</span>
      {@render end?.(index)}
    </div>
  {/each}
</div>

<style>
  .lanes {
    --columns: var(--name) minmax(0, 1fr) 84px 68px;
    border-bottom: var(--line);
  }

  .lined {
    padding-top: 24px;
  }

  .ended {
    --columns: var(--name) minmax(0, 1fr) 76px 68px 32px;
  }

  .heading,
  .lane {
    display: grid;
    grid-template-columns: var(--columns);
    align-items: center;
    height: var(--height);
  }

  .heading {
    height: 20px;
    border-bottom: var(--line);
    font-size: 11px;
  }

  .axis {
    position: relative;
    height: 100%;
  }

  .picture {
    position: absolute;
    top: calc(100% + 1px);
  }

  .name {
    min-width: 0;
    padding-right: 12px;
  }

  .words {
    flex: 1;
    min-width: 0;
  }

  .strong {
    font-size: 13px;
    font-weight: 500;
  }

  .figure {
    text-align: right;
  }

  .line {
    position: absolute;
    top: -10px;
    border-left: 1px solid var(--text);

    & span {
      position: absolute;
      top: -14px;
      padding: 1px 7px;
      border-radius: 4px;
      background: var(--text);
      color: var(--background);
      font-weight: 600;
      white-space: nowrap;
      translate: -50%;
    }
  }
</style>
