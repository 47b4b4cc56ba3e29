<script lang="ts">
  import { patternsIn } from './typed-lists.ts';

  const { onchange }: { onchange: (patterns: string[]) => void } = $props();
</script>

<div class="option">
  <h3>Columns</h3>
  <span class="field">
    <input
      aria-label="Columns"
      placeholder="All columns"
      oninput={({ currentTarget }) => onchange(patternsIn(currentTarget.value))}
    />
  </span>
  <p class="small muted">
    Names, metrics or labels, such as tcp_*, state=user or {'cpu_usage{state=user}'}. Time is always included.
  </p>
</div>
