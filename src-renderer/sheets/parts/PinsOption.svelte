<!-- Offered only where a pin holds rows back. -->
<script lang="ts">
  import type { Plan } from '../../../src-main/contract/operations.ts';

  let {
    plan,
    verb,
    ignorePins = $bindable(),
  }: { plan: Plan | undefined; verb: string; ignorePins: boolean } = $props();
</script>

{#if ignorePins || plan?.notes.some(({ code }) => code === 'pinned')}
  <label class="choice"><input type="checkbox" bind:checked={ignorePins} /> {verb} pinned time too</label>
{/if}
