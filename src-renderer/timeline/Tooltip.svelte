<script lang="ts">
  const { x, y, title, detail }: { x: number; y: number; title: string; detail: string } = $props();
</script>

<div class="tooltip small" role="tooltip" style:left="{x}px" style:top="{y + 18}px">
  <strong>{title}</strong>
  <p>{detail}</p>
</div>

<style>
  .tooltip {
    position: fixed;
    z-index: 5;
    padding: 6px 10px;
    border-radius: var(--radius);
    background: var(--text);
    color: var(--background);
    white-space: nowrap;
    pointer-events: none;
    translate: -50%;
    animation: appear 80ms 250ms both;
  }

  p {
    opacity: 0.8;
  }

  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
