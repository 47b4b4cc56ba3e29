<script lang="ts">
  import type { SourceInfo } from '../../src-main/contract/catalog.ts';
  import { getView } from '../state/workspace.svelte.ts';

  const { source, label = 'All labels and metadata' }: { source: SourceInfo; label?: string } = $props();
  const { selection } = getView();

  function inspect(): void {
    selection.clear();
    selection.focus = { kind: 'source', sourceId: source.id };
  }
</script>

<button class="link clipped" onclick={inspect}>{label}</button>
