<script lang="ts">
  import { formatFingerprint, type Signer } from '../../src-main/contract/provenance.ts';
  import { engine } from '../client.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';

  const { signer, onchange }: { signer: Signer; onchange: () => void } = $props();
  const { fingerprint, trust } = $derived(signer);

  const workspace = getWorkspace();
  let name = $state('');

  const change = (call: () => Promise<unknown>): Promise<void> => workspace.attempt(() => call().then(onchange));
</script>

<div class="cluster">
  <span class="mono selectable fingerprint">{formatFingerprint(fingerprint)}</span>
  {#if trust === 'own'}
    <span class="muted">Yours</span>
  {:else if trust === 'accepted'}
    <span class="clipped">{signer.name ?? 'Accepted'}</span>
    <button class="link" onclick={() => change(() => engine('distrustKey', { fingerprint }))}>Stop trusting</button>
  {:else}
    <span class="field spacer">
      <input aria-label="Whose key it is" placeholder="Whose key it is" bind:value={name} />
    </span>
    <button class="button" onclick={() => change(() => engine('trustKey', { fingerprint, name }))}>Trust</button>
  {/if}
</div>
{#if trust === 'unknown'}
  <p class="small muted">
    Untrusted. Ask its owner for the fingerprint by some other way than the file came, and compare.
  </p>
{/if}

<style>
  .fingerprint {
    flex: none;
    margin-right: 8px;
  }
</style>
