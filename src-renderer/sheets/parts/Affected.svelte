<!-- What a plan does: stream by stream in an archive's window, and archive by archive in a folder's. -->
<script lang="ts">
  import { sum } from '../../../src-main/common/collections.ts';
  import type { Plan } from '../../../src-main/contract/operations.ts';
  import { baseName } from '../../state/paths.ts';
  import { tracksOf } from '../../state/tracks.ts';
  import { marksOf } from '../../timeline/marks.ts';
  import PreviewLanes, { MOST_LANES } from '../../timeline/PreviewLanes.svelte';
  import AffectedStreams from './AffectedStreams.svelte';
  import type { Subject } from './subject.ts';

  interface Props {
    subject: Subject;
    plan: Plan | undefined;
    rowsHeading: string;
    line?: { time: bigint; label: string };
  }

  const { subject, plan, rowsHeading, line }: Props = $props();

  const archives = $derived(
    subject.timelines.slice(0, MOST_LANES).map((timeline) => ({ file: timeline.file, tracks: tracksOf(timeline) })),
  );
  const lanes = $derived(
    archives.map(({ file, tracks }) => {
      const own = plan?.streams.filter((stream) => stream.file === file) ?? [];
      const totals = { rows: sum(own, ({ rows }) => rows), bytes: sum(own, ({ bytes }) => bytes) };
      return { name: baseName(file), tracks, marks: plan && marksOf(plan, file), ...totals };
    }),
  );
</script>

{#if subject.view}
  <AffectedStreams archive={subject.view.archive} {plan} {rowsHeading} {line} />
{:else}
  <PreviewLanes {lanes} headings={['Archive', rowsHeading]} {line} />
{/if}
