<script lang="ts">
  import { counted, formatCount, formatSize } from '../../src-main/common/words.ts';
  import { liveRowsIn, thinnedText } from '../../src-main/contract/totals.ts';
  import JobProgress from '../parts/JobProgress.svelte';
  import Swatch from '../parts/Swatch.svelte';
  import { TITLES } from '../state/jobs.svelte.ts';
  import { formatTime } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import { legendOf } from '../timeline/marks.ts';

  const workspace = getWorkspace();
  const view = getView();
  const { archive } = view;
  const { sources, bytes } = $derived(archive.timeline);
  const thinned = $derived(thinnedText(sources.flatMap((source) => source.thinned)));
  const { job } = $derived(workspace);
  const unsealed = $derived(liveRowsIn(archive.streams));
</script>

<span title="{formatCount(bytes)} bytes">
  {counted(sources.length, 'source')}, {counted(archive.streams.length, 'stream')}, {formatSize(bytes)}
</span>
{#if job?.isInBackground}
  <span class="job cluster">
    <button class="link" onclick={() => (job.isInBackground = false)}>{TITLES[job.operation]}</button>
    <JobProgress {job} />
  </span>
{:else}
  {#if unsealed > 0}<span>{counted(unsealed, 'row')} not yet sealed</span>{/if}
  {#if archive.span}<span class="clipped">Newest row {formatTime(archive.span.last)}</span>{/if}
{/if}
<span class="spacer"></span>
{#if view.tab === 'timeline'}
  <Swatch style="sealed" label="Sealed" />
  <Swatch style="live" label="Not yet sealed" />
  {#if view.marks.length === 0 && thinned}<Swatch style="thinned" label={thinned} />{/if}
  <Swatch style="gap" label="Gap" />
  {#if view.marks.length === 0 && archive.tracks.some(({ removed }) => removed.length > 0)}<Swatch
      style="removed"
      label="Removed"
    />{/if}
  <Swatch style="event" label="Event" />
  {#each legendOf(view.marks) as { style, label } (label)}<Swatch {style} {label} />{/each}
{:else if view.tab === 'charts'}
  <button class="link" disabled={!workspace.actions.saveBoard} onclick={workspace.actions.saveBoard}>Save view…</button>
  <button class="link" disabled={!workspace.actions.report} onclick={workspace.actions.report}>Save report…</button>
{/if}

<style>
  .job {
    --progress-width: 120px;
    min-width: 0;
  }
</style>
