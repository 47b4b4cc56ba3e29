<!-- What takes the space: by kind, by source and stream, and by one stream's columns. -->
<script lang="ts">
  import { sum } from '../../src-main/common/collections.ts';
  import { counted, formatSize } from '../../src-main/common/words.ts';
  import type { Sizes } from '../../src-main/contract/tables.ts';
  import ColumnName from '../parts/ColumnName.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import { stablePlace } from '../rows/streams.svelte.ts';
  import { Query } from '../state/query.svelte.ts';
  import { trackKey } from '../state/tracks.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import SizeBar, { type Part } from './SizeBar.svelte';

  type StreamSize = Sizes['streams'][number];

  const MOST = 200;
  const KINDS = [
    ['sealed', 'Segments', '--sealed'],
    ['live', 'Not yet sealed', '--live'],
    ['indexes', 'Caller indexes', '--event'],
    ['callerStore', 'Caller store', '--gap'],
  ] as const;

  const workspace = getWorkspace();
  const { archive, explorer, selection } = getView();
  const { actions } = $derived(workspace);
  const track = $derived(selection.tracks.length === 1 ? selection.tracks[0] : undefined);
  const place = stablePlace(() => track);
  const sizes = new Query('sizes', () => archive.request({}));
  const columns = new Query('columnSizes', () => {
    const own = place();
    return own && archive.request(own);
  });

  const partsOf = (streams: readonly StreamSize[]): Part[] =>
    KINDS.map(([kind, label, colour]) => ({ label, colour, bytes: sum(streams, (stream) => stream[kind]) }));
  const totalOf = (streams: readonly StreamSize[]): number => sum(partsOf(streams), ({ bytes }) => bytes);

  const overview = $derived.by((): Part[] => {
    const { streams = [], bytes = 0, freeBytes = 0, walOverhead = 0, documentBytes = 0 } = sizes.value ?? {};
    return [
      ...partsOf(streams),
      { label: 'Documents', bytes: documentBytes, colour: '--accent' },
      { label: 'Free space', bytes: freeBytes, colour: '--field-border' },
      { label: 'Companion file overhead', bytes: walOverhead, colour: '--field-border' },
      {
        label: 'Catalog and padding',
        bytes: Math.max(0, bytes - freeBytes - walOverhead - documentBytes - totalOf(streams)),
        colour: '--field-border',
      },
    ];
  });
  const sources = $derived(
    [...Map.groupBy(sizes.value?.streams ?? [], ({ sourceName }) => sourceName)]
      .map(([name, own]) => ({ name, streams: own.sort((a, b) => totalOf([b]) - totalOf([a])) }))
      .sort((a, b) => totalOf(b.streams) - totalOf(a.streams)),
  );
  const scale = $derived(totalOf(sources[0]?.streams ?? []));
  const largestColumns = $derived(columns.value?.columns.toSorted((a, b) => b.bytes - a.bytes) ?? []);
</script>

<section class="sizes small" aria-label="Size">
  {#if sizes.isPending || columns.isPending}<ProgressLine fraction={columns.progress?.fraction} />{/if}
  <div class="half">
    {#if sizes.failure}<FailurePane failure={sizes.failure} />{/if}
    {#if sizes.value}
      <h2>{formatSize(sizes.value.bytes)} in all</h2>
      {#each overview.filter(({ bytes }) => bytes > 0) as part (part.label)}
        <div class="row"><span>{part.label}</span><SizeBar parts={[part]} scale={sizes.value.bytes} /></div>
      {/each}
      {#each sources as { name, streams } (name)}
        <h2 class="row source"><span class="clipped">{name}</span><SizeBar parts={partsOf(streams)} {scale} /></h2>
        {#each streams.slice(0, MOST) as stream (stream.stream)}
          {const own = $derived(archive.tracks.find(({ key }) => key === trackKey(stream)))}
          <button
            class="row"
            aria-current={own !== undefined && own.key === track?.key}
            onclick={() => (own ? explorer.open(own) : selection.select([]))}
          >
            <span class="clipped">{stream.stream}</span><SizeBar parts={partsOf([stream])} {scale} />
          </button>
        {/each}
        {#if streams.length > MOST}<p class="row muted">and {counted(streams.length - MOST, 'smaller stream')}</p>{/if}
      {/each}
    {/if}
  </div>
  <div class="half">
    {#if track}
      <div class="cluster heading">
        <h2 class="clipped spacer">{track.label}</h2>
        <button class="button" disabled={!actions.compact} onclick={actions.compact}>Compact…</button>
        <button class="button" disabled={!actions.evict} onclick={actions.evict}>Retention…</button>
      </div>
      <LackingNote answers={[columns.value]} />
      {#if columns.failure}<FailurePane failure={columns.failure} />{/if}
      {#if columns.value}
        {const { otherBytes } = $derived(columns.value)}
        {const widest = $derived(Math.max(otherBytes, largestColumns[0]?.bytes ?? 0))}
        <div class="row wide">
          <span>Footers of {counted(track.info.segments, 'segment')}</span><SizeBar
            parts={[{ label: 'Footers', bytes: otherBytes, colour: '--field-border' }]}
            scale={widest}
          />
        </div>
        {#each largestColumns.slice(0, MOST) as column (column.name)}
          <div class="row wide">
            <ColumnName {column} /><SizeBar
              parts={[{ label: column.metric, bytes: column.bytes, colour: '--sealed' }]}
              scale={widest}
            />
          </div>
        {/each}
        {#if largestColumns.length > MOST}<p class="row muted">
            and {counted(largestColumns.length - MOST, 'smaller column')}
          </p>{/if}
      {/if}
    {:else}
      <p class="empty">Choose a stream to see the size of its columns.</p>
    {/if}
  </div>
</section>

<style>
  .sizes {
    position: relative;
    display: grid;
    flex: 1;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    min-height: 0;
  }

  .half {
    padding-bottom: 16px;
    overflow: auto;

    & + & {
      border-left: var(--line);
    }

    & > h2:first-child,
    & > .heading {
      padding: 12px 16px 8px;
      font-size: 13px;
    }
  }

  .row {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) 60px;
    align-items: center;
    gap: 12px;
    width: 100%;
    height: 24px;
    padding: 0 16px;
  }

  .wide {
    grid-template-columns: minmax(0, 3fr) minmax(0, 1fr) 60px;
  }

  button.row:hover {
    background: var(--hover);
  }

  button.row[aria-current='true'] {
    background: var(--selected);
  }

  .source {
    height: 30px;
    margin-top: 12px;
    border-block: var(--line);
    background: var(--chrome);
  }
</style>
