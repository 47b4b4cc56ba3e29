<!-- Streams often differ only in how their names end, so one that does not fit loses its middle. -->
<script lang="ts">
  const { name }: { name: string } = $props();

  const ENDING = 22;
  const letters = $derived(Array.from(name));
</script>

<span class="name" title={name}>
  <span class="clipped">{letters.slice(0, -ENDING).join('')}</span><span class="ending">
    {letters.slice(-ENDING).join('')}
  </span>
</span>

<style>
  .name {
    display: flex;
    min-width: 0;
  }

  span > span {
    white-space: pre;
  }

  .ending {
    flex: none;
    max-width: 100%;
    overflow: hidden;
    text-overflow: ellipsis;
  }
</style>
