<script lang="ts">
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import CombineSheet from './CombineSheet.svelte';
  import CopySheet from './CopySheet.svelte';
  import ExportSheet from './ExportSheet.svelte';
  import RecoverSheet from './RecoverSheet.svelte';
  import RetentionSheet from './RetentionSheet.svelte';
  import SealSheet from './SealSheet.svelte';
  import SettingsSheet from './SettingsSheet.svelte';
  import ShortcutsSheet from './ShortcutsSheet.svelte';

  const { isMac }: { isMac: boolean } = $props();

  const ARCHIVE_SHEETS = {
    seal: SealSheet,
    evict: RetentionSheet,
    recover: RecoverSheet,
    copy: CopySheet,
    export: ExportSheet,
  };

  const workspace = getWorkspace();
  const { sheet, view } = $derived(workspace);
</script>

{#if sheet?.name === 'shortcuts'}
  <ShortcutsSheet {isMac} />
{:else if sheet?.name === 'settings'}
  <SettingsSheet />
{:else if sheet?.name === 'combine'}
  <CombineSheet initial={sheet.files} />
{:else if sheet && view}
  {const Sheet = $derived(ARCHIVE_SHEETS[sheet.name])}
  <Sheet {view} />
{/if}
