<!-- The latest run over the folder, wherever it was started. -->
<script lang="ts">
  import type { LastMaintenance } from '../../src-main/contract/maintenance.ts';
  import Heading from '../inspector/Heading.svelte';
  import Section from '../inspector/Section.svelte';
  import Outcomes from '../parts/Outcomes.svelte';
  import { formatTime, zone } from '../state/times.svelte.ts';

  const { maintained, ondone }: { maintained: LastMaintenance; ondone: () => void } = $props();
</script>

<div class="receipt">
  <Heading title="Last maintenance" subtitle="{formatTime(maintained.finished)} {zone().name}" />
  <Section>
    <h3 class="selectable">{maintained.headline}</h3>
    <Outcomes archives={maintained.archives} />
  </Section>
</div>
<footer><button class="button primary" onclick={ondone}>Done</button></footer>

<style>
  .receipt {
    flex: 1;
    overflow: auto;
  }

  footer {
    padding: 12px 16px;
    font-size: 13px;
    text-align: right;
  }
</style>
