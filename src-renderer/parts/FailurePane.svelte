<script lang="ts">
  import { CircleAlert } from '@lucide/svelte';
  import type { Failure } from '../../src-main/common/errors.ts';
  import { copyText } from '../client.ts';

  const { failure }: { failure: Failure } = $props();
</script>

<div class="failure" role="alert">
  <CircleAlert size={16} color="var(--removed)" />
  <p>
    <span class="selectable">{failure.message}</span>
    <button class="link small" onclick={() => copyText(`${failure.kind}: ${failure.message}\n${failure.stack ?? ''}`)}>
      Copy details
    </button>
  </p>
</div>

<style>
  .failure {
    display: flex;
    gap: 8px;
    padding: 12px;
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--removed) 8%, var(--background));

    & > :global(svg) {
      margin-top: 1px;
    }
  }
</style>
