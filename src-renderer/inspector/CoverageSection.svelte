<!-- How much of the selection has rows, from their real times. -->
<script lang="ts">
  import { formatDuration, typedDuration } from '../../src-main/common/duration.ts';
  import { later } from '../../src-main/common/span.ts';
  import { roundStep } from '../../src-main/common/time-scale.ts';
  import { formatShare } from '../../src-main/common/words.ts';
  import { thinnedText } from '../../src-main/contract/totals.ts';
  import { Query } from '../state/query.svelte.ts';
  import { formatRange } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import Section from './Section.svelte';

  const { archive, selection } = getView();

  // Twice the usual interval, so that a row that is a little late leaves no bucket empty.
  const usual = $derived(
    roundStep(selection.scope.reduce((longest, { interval }) => later(longest, 2n * interval), 1n)),
  );
  let bucket = $derived(typedDuration(usual));
  let window = $derived(typedDuration(roundStep(30n * usual)));
  const filters = $derived(JSON.stringify(selection.filters()));
  const query = new Query(
    'coverage',
    () => ({ ...archive.request(JSON.parse(filters) as object), ...selection.range, bucket, window }),
    { pauseMilliseconds: 300, pausesFirst: true },
  );
  const found = $derived(query.isPending ? undefined : query.value);
  const thinned = $derived(thinnedText(found?.streams.flatMap((stream) => stream.thinned) ?? []));
</script>

<Section title={selection.scope.length > 1 ? 'Coverage, all together' : 'Coverage'}>
  <div class="cluster small">
    <label class="field"><span class="muted">Bucket</span><input size="4" bind:value={bucket} /></label>
    <label class="field"><span class="muted">Window</span><input size="4" bind:value={window} /></label>
  </div>
  {#if found}
    {const { ratio, longestGap, lastWindow, isExact } = $derived(found.together)}
    <p class="cluster"><span class="muted spacer">Covered</span>{isExact ? '' : 'at most '}{formatShare(ratio)}</p>
    <p class="cluster">
      <span class="muted spacer">Longest gap</span>{longestGap > 0
        ? formatDuration(BigInt(longestGap) * found.bucket)
        : 'none'}
    </p>
    <p class="muted">Last full window</p>
    {#if lastWindow}
      <button class="link" title="Select it" onclick={() => (selection.range = lastWindow)}>
        {formatRange(lastWindow)}
      </button>
    {:else}
      <p>none</p>
    {/if}
    {#if thinned}<p class="muted">Time that is {thinned.toLowerCase()} counts as covered.</p>{/if}
    {#if found.leftOut.length + found.holes.length > 0}<p class="muted">Damaged segments count as empty.</p>{/if}
  {:else}
    <p class="muted">{query.isPending ? 'Reading the rows’ times…' : query.failure?.message}</p>
  {/if}
</Section>

<style>
  .field {
    flex: 1;
  }
</style>
