<script lang="ts">
  import { TriangleAlert, X } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    detail: string;
    ondismiss?: () => void;
    /** The banner's action. */
    children?: Snippet;
  }

  const { title, detail, ondismiss, children }: Props = $props();
</script>

<div class="banner" role="status">
  <TriangleAlert size={18} color="var(--gap)" />
  <div class="spacer selectable">
    <strong>{title}</strong>
    <p class="muted">{detail}</p>
  </div>
  {@render children?.()}
  {#if ondismiss}
    <button class="quiet" aria-label="Dismiss" onclick={ondismiss}><X size={15} /></button>
  {/if}
</div>

<style>
  .banner {
    display: flex;
    align-items: center;
    gap: 12px;
    padding: 12px 12px 12px 16px;
    border-bottom: var(--line);
    background: var(--banner);
  }
</style>
