<!-- A thin line along the top of its pane. It appears only once the wait is long enough to notice. -->
<script lang="ts">
  const { fraction }: { fraction?: number | null } = $props();
</script>

<progress aria-label="Loading" {...typeof fraction === 'number' && { value: fraction }}></progress>

<style>
  progress {
    position: absolute;
    inset: 0 0 auto;
    width: 100%;
    height: 2px;
    appearance: none;
    animation: appear 120ms 300ms both;

    &::-webkit-progress-bar {
      background: none;
    }

    &::-webkit-progress-value,
    &:indeterminate::-webkit-progress-bar {
      background: var(--accent);
    }
  }

  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
