<script lang="ts">
  import { spanOf } from '../../src-main/common/span.ts';
  import { describeHole, lossOf } from '../../src-main/contract/holes.ts';
  import { liveRowsIn, streamsOf } from '../../src-main/contract/totals.ts';
  import { baseName } from '../state/paths.ts';
  import { formatSpan } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import Banner from './Banner.svelte';

  const workspace = getWorkspace();
  const view = getView();
  const { archive } = view;
  const { actions } = $derived(workspace);

  let isDismissed = $state(false);
  const isUnattended = $derived(!archive.isLive && !archive.isChecking && !archive.inUse);
  const sealable = $derived(
    liveRowsIn(streamsOf(archive.timeline.sources.filter(({ complete, encoder }) => !complete && encoder))),
  );

  const { holes, sources } = $derived(archive.timeline);
  const { recovery } = $derived(view);
  const lost = $derived(spanOf(view.marks.filter(({ style }) => style === 'removed' || style === 'unknown')));

  const NOT_CLOSED = 'This recording was not closed.';
  const WHY = 'Its recorder may have crashed, or this is a copy of a running archive. You can read it as it is.';
  const dismiss = (): void => void (isDismissed = true);
</script>

{#if archive.failure}
  <Banner title="This is the archive as it was last seen." detail={archive.failure.message} />
{:else if archive.timeline.isConverted}
  {#if !isDismissed || holes[0]}
    <Banner
      title={holes[0] ? `${holes[0].detail}.` : 'This is a Rezolus recording, shown as it is.'}
      detail="To change, trim or sign it, save it as an archive."
      ondismiss={holes[0] ? undefined : dismiss}
    >
      <button class="button" disabled={!actions.copy} onclick={actions.copy}>Save as archive…</button>
    </Banner>
  {/if}
{:else if recovery && lost}
  <Banner
    title="Recovered{lossOf(recovery)}."
    detail="The loss lies within {formatSpan(lost)}. Every row that could be read is saved."
  >
    <button class="button" onclick={() => view.zoomAround(lost)}>Zoom to lost rows</button>
  </Banner>
{:else if holes[0]}
  <Banner
    title="Part of this archive is damaged."
    detail="{describeHole(holes[0], sources)}. The rest can be read and exported."
  >
    <button class="button" disabled={!actions.verify} onclick={actions.verify}>Verify…</button>
    <button class="button" disabled={!actions.recover} onclick={actions.recover}>Recover…</button>
  </Banner>
{:else if isUnattended && !isDismissed && !recovery}
  {#if archive.timeline.walBytes > 0}
    {const companion = $derived(
      `The newest rows are in the companion file ${baseName(archive.file)}-wal. Keep the two together.`,
    )}
    <Banner title={NOT_CLOSED} detail="{WHY} {companion}" ondismiss={dismiss}>
      <button class="button" disabled={!actions.recover} onclick={actions.recover}>Recover…</button>
    </Banner>
  {:else if sealable > 0}
    <Banner title={NOT_CLOSED} detail={WHY} ondismiss={dismiss}>
      <button class="button" disabled={!actions.sealAll} onclick={actions.sealAll}> Seal… </button>
    </Banner>
  {/if}
{/if}
