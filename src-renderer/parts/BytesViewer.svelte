<!-- Opaque bytes as JSON, MessagePack, text or hex: guessed, and switchable. -->
<script lang="ts">
  import { Copy, Download } from '@lucide/svelte';
  import { BYTES_FORMATS, type BytesFormat } from '../../src-main/contract/catalog.ts';
  import { copyText, shell } from '../client.ts';
  import { Query } from '../state/query.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import FailurePane from './FailurePane.svelte';
  import Segmented from './Segmented.svelte';

  const { bytes }: { bytes: Uint8Array } = $props();

  const LABELS: Record<BytesFormat, string> = { json: 'JSON', text: 'Text', msgpack: 'MessagePack', hex: 'Hex' };

  const workspace = getWorkspace();
  const readings = new Query('readings', () => ({ bytes }));
  let preferred = $state<BytesFormat>();
  const reading = $derived(readings.value?.find(({ format }) => format === preferred) ?? readings.value?.[0]);
  const choices = $derived(
    BYTES_FORMATS.map((value) => ({
      value,
      label: LABELS[value],
      disabled: !readings.value?.some(({ format }) => format === value),
    })),
  );

  const save = (): Promise<void> => workspace.attempt(() => shell('saveAs', { name: 'value.bin', content: bytes }));
</script>

{#if readings.failure}
  <FailurePane failure={readings.failure} />
{:else if reading}
  <div class="tools cluster">
    <Segmented label="Show as" {choices} bind:value={() => reading.format, (format) => (preferred = format)} />
    <span class="spacer"></span>
    <span>
      <button class="quiet" aria-label="Copy" title="Copy" onclick={() => copyText(reading.text)}>
        <Copy size={14} />
      </button>
      <button class="quiet" aria-label="Save the bytes…" title="Save the bytes…" onclick={save}>
        <Download size={14} />
      </button>
    </span>
  </div>
  <pre class={['mono', { wrapped: reading.format === 'text' }]}>{reading.text}</pre>
  {#if reading.truncated}
    <p class="muted small">This is only the beginning. Save the bytes to see them all.</p>
  {/if}
{/if}

<style>
  .tools {
    flex-wrap: wrap;
  }

  pre {
    min-height: 0;
    padding: 8px 12px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--chrome);
    user-select: text;
  }

  .wrapped {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
