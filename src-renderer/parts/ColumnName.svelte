<!-- What a person knows a column by, and then how it is stored. -->
<script lang="ts">
  import type { ColumnInfo } from '../../src-main/contract/tables.ts';
  import { labelsOf } from '../../src-main/contract/totals.ts';

  const { column }: { column: ColumnInfo } = $props();
  const { metric, name, type, unit } = $derived(column);
  const details = $derived(
    [labelsOf(column).join(' '), name === metric ? '' : name, type, unit].filter(Boolean).join(' · '),
  );
</script>

<span class="clipped" title="{metric} {details}">{metric} <span class="muted">{details}</span></span>
