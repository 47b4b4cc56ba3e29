<!-- What a plan does: stream by stream in an archive's window, and archive by archive in a folder's. -->
<script lang="ts">
  import { sum } from '../../../src-main/common/collections.ts';
  import type { Plan } from '../../../src-main/contract/operations.ts';
  import { summaryMarks } from '../../folder/marks.ts';
  import Outcomes from '../../parts/Outcomes.svelte';
  import { getWorkspace } from '../../state/workspace.svelte.ts';
  import { marksOf } from '../../timeline/marks.ts';
  import PreviewLanes, { MOST_LANES, type PreviewLane } from '../../timeline/PreviewLanes.svelte';
  import AffectedStreams from './AffectedStreams.svelte';
  import type { Subject } from './subject.ts';

  interface Props {
    subject: Subject;
    plan: Plan | undefined;
    rowsHeading: string;
    line?: { time: bigint; label: string };
  }

  const { subject, plan, rowsHeading, line }: Props = $props();

  const { folder } = getWorkspace();
  const affected = $derived(Map.groupBy(plan?.streams ?? [], ({ file }) => file));
  const lanes = $derived(
    subject.summaries
      .toSorted((a, b) => Number(affected.has(b.file)) - Number(affected.has(a.file)))
      .slice(0, MOST_LANES)
      .map((summary): PreviewLane => {
        const own = affected.get(summary.file) ?? [];
        return {
          name: folder?.nameOf(summary.file) ?? summary.file,
          tracks: [],
          marks: [...summaryMarks(summary), ...(plan ? marksOf(plan, summary.file) : [])],
          rows: sum(own, ({ rows }) => rows),
          bytes: sum(own, ({ bytes }) => bytes),
        };
      }),
  );
</script>

{#if subject.view}
  <AffectedStreams archive={subject.view.archive} {plan} {rowsHeading} {line} />
{:else}
  <PreviewLanes {lanes} headings={['Archive', rowsHeading]} {line} />
  {#if plan && 'archives' in plan}
    <Outcomes archives={plan.archives.filter(({ outcome }) => outcome === 'skipped')} />
  {/if}
{/if}
