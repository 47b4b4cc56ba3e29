<script lang="ts">
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import CheckExportSheet from './CheckExportSheet.svelte';
  import CombineSheet from './CombineSheet.svelte';
  import CompactSheet from './CompactSheet.svelte';
  import ConsumerSheet from './ConsumerSheet.svelte';
  import CopySheet from './CopySheet.svelte';
  import DropSheet from './DropSheet.svelte';
  import EditSheet from './EditSheet.svelte';
  import ExportSheet from './ExportSheet.svelte';
  import GlossarySheet from './GlossarySheet.svelte';
  import ImportSheet from './ImportSheet.svelte';
  import MaintainSheet from './MaintainSheet.svelte';
  import MarkSheet from './MarkSheet.svelte';
  import NoteSheet from './NoteSheet.svelte';
  import Palette from './Palette.svelte';
  import RecoverSheet from './RecoverSheet.svelte';
  import ReportSheet from './ReportSheet.svelte';
  import RestoreSheet from './RestoreSheet.svelte';
  import RetentionSheet from './RetentionSheet.svelte';
  import SaveBoardSheet from './SaveBoardSheet.svelte';
  import SealSheet from './SealSheet.svelte';
  import SettingsSheet from './SettingsSheet.svelte';
  import ShortcutsSheet from './ShortcutsSheet.svelte';
  import SignSheet from './SignSheet.svelte';
  import SpansSheet from './SpansSheet.svelte';
  import ThinSheet from './ThinSheet.svelte';
  import TrimSheet from './TrimSheet.svelte';
  import ValueSheet from './ValueSheet.svelte';
  import VerifySheet from './VerifySheet.svelte';
  import ZoneSheet from './ZoneSheet.svelte';

  const { isMac }: { isMac: boolean } = $props();

  const ARCHIVE_SHEETS = {
    seal: SealSheet,
    copy: CopySheet,
    trim: TrimSheet,
    thin: ThinSheet,
    edit: EditSheet,
    drop: DropSheet,
    sign: SignSheet,
    spans: SpansSheet,
    report: ReportSheet,
    saveBoard: SaveBoardSheet,
  };

  const workspace = getWorkspace();
  const { sheet, value, view } = $derived(workspace);
</script>

{#if sheet?.name === 'shortcuts'}
  <ShortcutsSheet {isMac} />
{:else if sheet?.name === 'palette'}
  <Palette {isMac} />
{:else if sheet?.name === 'glossary'}
  <GlossarySheet />
{:else if sheet?.name === 'settings'}
  <SettingsSheet />
{:else if sheet?.name === 'zone'}
  <ZoneSheet />
{:else if sheet?.name === 'combine'}
  <CombineSheet initial={sheet.files} />
{:else if sheet?.name === 'import'}
  <ImportSheet initial={sheet.files} />
{:else if sheet?.name === 'recover'}
  <RecoverSheet file={sheet.file} />
{:else if sheet?.name === 'verify'}
  <VerifySheet />
{:else if sheet?.name === 'evict'}
  <RetentionSheet />
{:else if sheet?.name === 'compact'}
  <CompactSheet />
{:else if sheet?.name === 'maintain'}
  {#if workspace.folder}<MaintainSheet folder={workspace.folder} />{/if}
{:else if sheet?.name === 'restore'}
  {#key sheet}<RestoreSheet restoring={sheet} />{/key}
{:else if sheet?.name === 'mark'}
  {#if view}<MarkSheet {view} mark={sheet.mark} />{/if}
{:else if sheet?.name === 'consumer'}
  {#if view}<ConsumerSheet {view} name={sheet.consumer} />{/if}
{:else if sheet?.name === 'export'}
  <ExportSheet charts={sheet.charts} />
{:else if sheet?.name === 'checkExport'}
  <CheckExportSheet folder={sheet.folder} />
{:else if sheet?.name === 'annotate'}
  {#if view}<NoteSheet {view} note={sheet.note} />{/if}
{:else if sheet && view}
  {const Sheet = $derived(ARCHIVE_SHEETS[sheet.name])}
  <Sheet {view} />
{/if}

{#if value}<ValueSheet {...value} />{/if}
