<!-- A plan's streams as lanes, harmed or large ones first, with what the plan does to them marked. -->
<script lang="ts">
  import { sum } from '../../../src-main/common/collections.ts';
  import { counted } from '../../../src-main/common/words.ts';
  import type { Plan } from '../../../src-main/contract/operations.ts';
  import Swatch from '../../parts/Swatch.svelte';
  import type { OpenArchive } from '../../state/archive.svelte.ts';
  import { trackKey } from '../../state/tracks.ts';
  import { legendOf, marksOf } from '../../timeline/marks.ts';
  import PreviewLanes, { MOST_LANES } from '../../timeline/PreviewLanes.svelte';

  interface Props {
    archive: OpenArchive;
    plan: Plan | undefined;
    rowsHeading: string;
    /** The figures to show, where they are not those of the plan's streams. */
    figures?: readonly { sourceId: number; stream: string; rows: number; bytes?: number }[];
    line?: { time: bigint; label: string };
  }

  const { archive, plan, rowsHeading, figures, line }: Props = $props();

  const FEW = 6;
  let showsAll = $state(false);

  const marks = $derived(plan ? marksOf(plan, archive.file) : []);
  const affected = $derived.by(() => {
    const effects = new Map((figures ?? plan?.streams)?.map((effect) => [trackKey(effect), effect]));
    const marksByTrack = Map.groupBy(marks, ({ key }) => key);
    const tracks = archive.tracks.filter(({ key }) => effects.has(key) || marksByTrack.has(key));
    const lanes = tracks.map((track) => {
      const { rows, bytes } = effects.get(track.key) ?? { rows: 0, bytes: 0 };
      return { name: track.label, tracks: [track], marks: marksByTrack.get(track.key), rows, bytes };
    });
    const harmed = new Set([
      ...(plan?.leftOut ?? []).map(trackKey),
      ...marks.flatMap(({ key, style }) => (style === 'unknown' ? key : [])),
    ]);
    const harmOf = ({ tracks: [track] }: (typeof lanes)[number]): number => Number(harmed.has(track?.key ?? ''));
    return lanes.sort((a, b) => harmOf(b) - harmOf(a) || (b.bytes ?? b.rows) - (a.bytes ?? a.rows));
  });

  const lanes = $derived.by(() => {
    const room = showsAll ? MOST_LANES : FEW;
    if (affected.length <= room) return affected;
    const others = affected.slice(room - 1);
    const summary = {
      name: counted(others.length, 'other stream'),
      tracks: others.flatMap(({ tracks }) => tracks),
      marks: others.flatMap((lane) => lane.marks ?? []),
      rows: sum(others, ({ rows }) => rows),
      bytes: others.some(({ bytes }) => bytes === undefined) ? undefined : sum(others, ({ bytes = 0 }) => bytes),
    };
    return [...affected.slice(0, room - 1), summary];
  });
</script>

{#if lanes.length > 0}
  <div>
    <PreviewLanes {lanes} headings={['Stream', rowsHeading]} {line} />
    <div class="legend small muted">
      {#each legendOf(marks) as { style, label } (label)}<Swatch {style} {label} />{/each}
      <Swatch style="sealed" label="Sealed" />
      {#if affected.some(({ tracks }) => tracks[0]?.live)}<Swatch style="live" label="Not yet sealed" />{/if}
      <span class="spacer"></span>
      {#if affected.length > FEW}
        <button class="link" onclick={() => (showsAll = !showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${counted(affected.length, 'stream')}`}
        </button>
      {/if}
    </div>
  </div>
{/if}

<style>
  .legend {
    display: flex;
    gap: 16px;
    margin-top: 10px;
  }
</style>
