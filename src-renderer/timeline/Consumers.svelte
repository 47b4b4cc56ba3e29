<!-- A row for each consumer: a bar over the time that it has yet to read. -->
<script lang="ts">
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { earlier, later } from '../../src-main/common/span.ts';
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import { counted } from '../../src-main/common/words.ts';
  import type { ConsumerInfo } from '../../src-main/contract/following.ts';
  import { formatTime, zone } from '../state/times.svelte.ts';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';

  const { scale }: { scale: Scale } = $props();

  const workspace = getWorkspace();
  const { archive } = getView();

  function unreadOf({ streams }: ConsumerInfo): { from: bigint; to: bigint } | undefined {
    const behind = streams.filter(({ rowsBehind }) => rowsBehind > 0);
    const ends = (behind.length > 0 ? behind : streams).map(({ position, lag }) => position + lag);
    if (ends.length === 0) return undefined;
    const to = ends.reduce(later);
    return { from: behind.map(({ position }) => position).reduce(earlier, to), to };
  }

  const clamped = (time: bigint): number => Math.min(scale.width + 2, Math.max(-2, scale.x(time)));
</script>

{#if archive.consumers.length > 0}
  <div class="consumers small" role="group" aria-label="Consumers">
    {#each archive.consumers as consumer (consumer.name)}
      {const { name, workers, lag, rowsBehind } = $derived(consumer)}
      {const unread = $derived(unreadOf(consumer))}
      <button
        title={unread &&
          `${name} has read everything before ${formatTime(unread.from)} ${zone().name}, and has ${counted(rowsBehind, 'row')} to go`}
        disabled={workspace.job !== undefined}
        onclick={() => (workspace.sheet = { name: 'consumer', consumer: name })}
      >
        <span class="name clipped">
          {name}
          <span class={workers > 0 ? 'running' : 'muted'}>{workers > 0 ? 'consuming' : 'consumer, stopped'}</span>
        </span>
        <span class="axis">
          {#if unread}
            {const left = $derived(clamped(unread.from))}
            <i style:left="{left}px" style:width="{clamped(unread.to) - left}px"></i>
          {/if}
        </span>
        <span class="lag muted clipped">
          {rowsBehind > 0 ? `${formatDuration(lag)} behind` : 'Up to date'}
        </span>
      </button>
    {/each}
  </div>
{/if}

<style>
  .consumers {
    flex: none;
    max-height: 96px;
    overflow: hidden auto;
    border-bottom: var(--line);
  }

  button {
    display: grid;
    grid-template-columns: var(--columns);
    align-items: center;
    width: 100%;
    height: 24px;
    padding-right: var(--gutter);
    text-align: left;

    &:hover {
      background: var(--selected);
    }
  }

  .name {
    padding: 0 12px 0 36px;

    & span {
      margin-left: 4px;
    }
  }

  .running {
    color: var(--live);
  }

  .axis {
    position: relative;
    height: 14px;
    overflow: hidden;
  }

  i {
    position: absolute;
    inset-block: 0;
    min-width: 2px;
    border-left: 2px solid var(--accent);
    background: linear-gradient(var(--accent) 0 0) center / 100% 2px no-repeat;
  }

  .lag {
    grid-column: span 2;
    padding-right: 4px;
    font-size: 11px;
    text-align: right;
  }
</style>
