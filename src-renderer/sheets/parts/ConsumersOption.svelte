<!-- Offered only where a consumer holds rows back. -->
<script lang="ts">
  import type { Plan } from '../../../src-main/contract/operations.ts';

  let { plan, ignoreConsumers = $bindable() }: { plan: Plan | undefined; ignoreConsumers: boolean } = $props();
</script>

{#if ignoreConsumers || plan?.notes.some(({ code }) => code === 'unread')}
  <label class="choice">
    <input type="checkbox" bind:checked={ignoreConsumers} /> Remove rows that consumers have yet to read too
  </label>
{/if}
