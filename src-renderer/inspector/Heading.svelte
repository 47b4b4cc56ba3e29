<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, subtitle, children }: { title: string; subtitle: string; children?: Snippet } = $props();
</script>

<header>
  <div class="cluster">
    <h2 class="selectable spacer">{title}</h2>
    {@render children?.()}
  </div>
  <p class="muted selectable">{subtitle}</p>
</header>

<style>
  header {
    padding: 13px 16px;
  }

  h2 {
    font-size: 15px;
  }
</style>
