<script lang="ts">
  import type { RunningJob } from '../state/jobs.svelte.ts';

  const { job }: { job: Pick<RunningJob, 'progress' | 'isCancelling'> } = $props();
</script>

<!-- Without a value, the bar shows that the step's length is unknown. -->
{#if job.progress.fraction === null}
  <progress aria-label="Progress"></progress>
{:else}
  <progress aria-label="Progress" value={job.progress.fraction}></progress>
{/if}
<span class="muted clipped" role="status">{job.isCancelling ? 'Cancelling…' : job.progress.step}</span>

<style>
  progress {
    flex: none;
    width: var(--progress-width, 100%);
    accent-color: var(--accent);
  }
</style>
