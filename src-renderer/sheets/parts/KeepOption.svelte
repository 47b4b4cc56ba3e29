<!-- Retention's rule: an age, a time or a size. -->
<script lang="ts" module>
  export type KeepRule = { keep: bigint } | { before: bigint } | { maxSize: string };
</script>

<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { DAY, HOUR, MINUTE, parseDuration, SECOND } from '../../../src-main/common/duration.ts';
  import { messageOf } from '../../../src-main/common/errors.ts';
  import { parseTime } from '../../../src-main/common/time-parse.ts';
  import { formatSize, parseSize } from '../../../src-main/common/words.ts';
  import Segmented from '../../parts/Segmented.svelte';
  import { fieldTime, formatTime, zone } from '../../state/times.svelte.ts';
  import type { Subject } from './subject.ts';

  const { subject, onchange }: { subject: Subject; onchange: (rule: KeepRule | undefined) => void } = $props();

  const MODES = [
    { value: 'last', label: 'The last' },
    { value: 'since', label: 'Since' },
    { value: 'size', label: 'Up to a size' },
  ] as const;
  const UNITS = [
    { unit: 'd', name: 'days', size: DAY },
    { unit: 'h', name: 'hours', size: HOUR },
    { unit: 'm', name: 'minutes', size: MINUTE },
    { unit: 's', name: 'seconds', size: SECOND },
  ];

  const { span, view, bytes: totalBytes } = untrack(() => subject);

  // It starts from about the newer half, in the largest unit that can say so.
  const half = span ? (span.last - span.first) / 2n : DAY;
  const fitting = UNITS.find(({ size }) => size <= half) ?? { unit: 's', size: SECOND };
  const start = untrack(() => view?.selection.range?.from);
  let mode = $state<(typeof MODES)[number]['value']>(start === undefined ? 'last' : 'since');
  let amount = $state(String(half / fitting.size || 1n));
  let unit = $state(fitting.unit);
  let since = $state(start === undefined ? '' : fieldTime(start));
  let size = $state(formatSize(totalBytes / 2));

  const rule = $derived.by((): KeepRule | { mistake: string } => {
    if (mode === 'since' && since.trim() === '') return { mistake: 'Type a date and time, 16:50, or end-1h.' };
    try {
      if (mode === 'since') return { before: parseTime(since, { rows: span, day: span?.last, zone: zone() }) };
      if (mode === 'size')
        return parseSize(size) > 0 ? { maxSize: size.replaceAll(' ', '') } : { mistake: 'Type a size above 0.' };
      // An amount may bring its own unit, as in 90s.
      return { keep: parseDuration(/\d\s*$/.test(amount) ? amount.trim() + unit : amount) };
    } catch (error) {
      return { mistake: messageOf(error) };
    }
  });
  const report = (): void => onchange('mistake' in rule ? undefined : rule);
  onMount(report);
</script>

<div class="option" role="group" aria-label="What to keep" oninput={report} onchange={report}>
  <h3>Keep</h3>
  <Segmented label="Keep" choices={MODES} bind:value={mode} />
  {#if mode === 'last'}
    <div class="amount">
      <span class="field">
        <input aria-label="Amount" inputmode="decimal" aria-invalid={'mistake' in rule} bind:value={amount} />
      </span>
      <select class="field" aria-label="Unit" bind:value={unit}>
        {#each UNITS as choice (choice.unit)}<option value={choice.unit}>{choice.name}</option>{/each}
      </select>
    </div>
  {:else if mode === 'since'}
    <span class="field">
      <input class="mono" aria-label="Keep since" aria-invalid={'mistake' in rule && since !== ''} bind:value={since} />
    </span>
  {:else}
    <span class="field"><input aria-label="Greatest size" aria-invalid={'mistake' in rule} bind:value={size} /></span>
  {/if}
  <p class={['small', 'mistake' in rule ? 'problem' : 'muted']} aria-live="polite">
    {#if 'mistake' in rule}
      {rule.mistake}
    {:else if 'before' in rule}
      That is {formatTime(rule.before)} {zone().name}.
    {:else if 'maxSize' in rule}
      The oldest rows go first. The size is now {formatSize(totalBytes)}.
    {:else if span}
      Counted back from the newest row, {formatTime(span.last)} {zone().name}.
    {/if}
  </p>
</div>

<style>
  .amount {
    display: grid;
    grid-template-columns: 72px 1fr;
    gap: 8px;
  }
</style>
