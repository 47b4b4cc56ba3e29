<script lang="ts">
  import SignatureReport from '../provenance/SignatureReport.svelte';
  import { baseName } from '../state/paths.ts';
  import InfoSheet from './parts/InfoSheet.svelte';

  const { folder }: { folder: string } = $props();
</script>

<InfoSheet title="Signature" subtitle={baseName(folder)} width={760}>
  <div class="body"><SignatureReport request={() => ({ file: folder })} headlineId="sheet-headline" /></div>
</InfoSheet>

<style>
  .body {
    position: relative;
    padding: 20px 24px;
    overflow: auto;
  }
</style>
