<script lang="ts">
  import { untrack } from 'svelte';
  import { messageOf } from '../../src-main/common/errors.ts';
  import { parseTime } from '../../src-main/common/time-parse.ts';
  import { counted } from '../../src-main/common/words.ts';
  import { baseName, coldNameOf, sibling } from '../state/paths.ts';
  import { fieldTime, formatTime, zone } from '../state/times.svelte.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import AffectedStreams from './parts/AffectedStreams.svelte';
  import ConsumersOption from './parts/ConsumersOption.svelte';
  import FateOption from './parts/FateOption.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import PinsOption from './parts/PinsOption.svelte';
  import { Scope } from './parts/scope.svelte.ts';
  import ScopeOption from './parts/ScopeOption.svelte';

  const { view }: { view: ArchiveView } = $props();

  const { file } = untrack(() => view.archive);
  const start = untrack(() => view.selection.range?.from);
  const scope = new Scope(() => view);
  const cold = new Output(() => coldNameOf(file));
  const output = new Output(() => sibling(file, '-thinned.dendro'));
  let every = $state('1m');
  let olderThan = $state(start === undefined ? '' : fieldTime(start));
  let copies = $state(false);
  let moves = $state(true);
  let ignorePins = $state(false);
  let ignoreConsumers = $state(false);

  const time = $derived.by((): { before?: bigint } | { mistake: string } => {
    try {
      return olderThan.trim() === '' ? {} : { before: parseTime(olderThan, view.timeContext()) };
    } catch (error) {
      return { mistake: messageOf(error) };
    }
  });
  const target = $derived(copies ? output.request : moves ? cold.request && { cold: cold.path } : {});
  const request = $derived(
    'mistake' in time || !target || every.trim() === ''
      ? undefined
      : { file, every: every.replaceAll(' ', ''), ...time, ...target, ...scope.filters, ignorePins, ignoreConsumers },
  );
</script>

<JobSheet
  operation="thin"
  subtitle={baseName(file)}
  {request}
  prompt={target ? 'Type a step and a time' : 'Name the file'}
  action={({ rows }) => (rows > 0 ? `Thin ${counted(rows, 'row')}` : undefined)}
>
  {#snippet options(plan)}
    <div class="option">
      <h3>Keep a sample every</h3>
      <span class="field"><input aria-label="Step" placeholder="1m" bind:value={every} /></span>
    </div>
    <div class="option">
      <h3>In time before</h3>
      <span class="field">
        <input
          aria-label="Thin before"
          placeholder="The end, or a time such as end-1d"
          aria-invalid={'mistake' in time}
          bind:value={olderThan}
        />
      </span>
      {#if 'mistake' in time}
        <p class="small problem">{time.mistake}</p>
      {:else if time.before !== undefined}
        <p class="small muted">That is {formatTime(time.before)} {zone().name}.</p>
      {/if}
    </div>
    <ScopeOption {scope} />
    <label class="choice"><input type="checkbox" bind:checked={copies} /> Write a thinned copy instead</label>
    {#if copies}<OutputOption {output} {plan} />{:else}<FateOption title="The other samples" {cold} bind:moves />{/if}
    <PinsOption {plan} verb="Thin" bind:ignorePins />
    <ConsumersOption {plan} bind:ignoreConsumers />
  {/snippet}

  {#snippet preview(plan)}
    <AffectedStreams archive={view.archive} {plan} rowsHeading="Rows thinned" />
  {/snippet}
</JobSheet>
