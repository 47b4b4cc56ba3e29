<!-- When a stream's columns appeared, vanished or changed. -->
<script lang="ts">
  import { counted, formatCount } from '../../src-main/common/words.ts';
  import type { ColumnInfo, SchemaChange } from '../../src-main/contract/tables.ts';
  import ColumnName from '../parts/ColumnName.svelte';
  import FailurePane from '../parts/FailurePane.svelte';
  import LackingNote from '../parts/LackingNote.svelte';
  import NoRows from '../parts/NoRows.svelte';
  import ProgressLine from '../parts/ProgressLine.svelte';
  import StreamChoice from '../parts/StreamChoice.svelte';
  import { matching } from '../rows/series.ts';
  import { stablePlace } from '../rows/streams.svelte.ts';
  import { Query } from '../state/query.svelte.ts';
  import { formatTime } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import PreviewLanes from '../timeline/PreviewLanes.svelte';

  const MOST = 300;

  const { archive, explorer, selection } = getView();
  const place = stablePlace(() => explorer.track);
  const history = new Query('schemaHistory', () => {
    const own = place();
    return own && { ...archive.request(own), ...selection.range };
  });
  let chosenTime = $state<bigint>();
  let search = $state('');

  const changes = $derived(history.value?.changes ?? []);
  const chosen = $derived(changes.find(({ time }) => time === chosenTime) ?? changes[0]);
  const isStart = $derived(chosen === changes[0]);
  const pairs = $derived.by((): { before?: ColumnInfo; after?: ColumnInfo }[] => {
    const { changed = [], removed = [], added = [] } = chosen ?? {};
    const all = [...changed, ...removed.map((before) => ({ before })), ...added.map((after) => ({ after }))];
    return all.filter((pair) => matching(Object.values(pair), search).length > 0);
  });
  const marks = $derived(
    changes.slice(1).map(({ time }) => ({
      key: explorer.track?.key ?? '',
      first: time,
      last: time,
      style: 'added' as const,
      label: 'Change',
    })),
  );

  function summaryOf(change: SchemaChange): string {
    if (change === changes[0]) return `Starts with ${counted(change.added.length, 'column')}`;
    const counts = { appear: change.added, vanish: change.removed, change: change.changed };
    return Object.entries(counts)
      .flatMap(([verb, { length }]) =>
        length > 0 ? `${formatCount(length)} ${verb}${length === 1 ? (verb === 'vanish' ? 'es' : 's') : ''}` : [],
      )
      .join(', ');
  }
</script>

{#if !explorer.track}
  <NoRows />
{:else}
  <section class="panes" aria-label="Schema">
    {#if history.isPending}<ProgressLine fraction={history.progress?.fraction} />{/if}
    <nav aria-label="Changes">
      <div class="padded"><StreamChoice /></div>
      {#each changes.slice(0, MOST) as change (change.time)}
        <button aria-current={change === chosen} onclick={() => (chosenTime = change.time)}>
          <span>{summaryOf(change)}</span>
          <span class="muted small">{formatTime(change.time)}</span>
        </button>
      {/each}
      {#if changes.length > MOST}<p class="padded muted small">
          Select a later range to see the other {formatCount(changes.length - MOST)}.
        </p>{/if}
    </nav>
    <div class="pane">
      <LackingNote answers={[history.value]} />
      <div class="padded stack">
        {#if history.failure}<FailurePane failure={history.failure} />{/if}
        <PreviewLanes
          label="When columns change"
          lanes={[{ name: explorer.track.label, tracks: [explorer.track], marks }]}
          headings={['Stream', 'Rows']}
          line={chosen && { time: chosen.time, label: summaryOf(chosen) }}
        />
        {#if chosen}
          <div class="cluster">
            <h2 class="spacer">
              {changes.length === 1 ? 'The columns never change' : `${summaryOf(chosen)} at ${formatTime(chosen.time)}`}
            </h2>
            <span class="field small">
              <input type="search" placeholder="Search columns" aria-label="Search columns" bind:value={search} />
            </span>
          </div>
          <table class="figures listing">
            <thead>
              <tr>
                {#if isStart}<th>Column</th>{:else}<th>Before</th><th>After</th>{/if}
              </tr>
            </thead>
            <tbody>
              {#each pairs.slice(0, MOST) as pair (pair)}
                <tr>
                  {#each isStart ? [pair.after] : [pair.before, pair.after] as column, side (side)}
                    <td class="clipped">
                      {#if column}<ColumnName {column} />{:else}<span class="muted">none</span>{/if}
                    </td>
                  {/each}
                </tr>
              {/each}
            </tbody>
          </table>
          {#if pairs.length > MOST}<p class="muted small">
              Search to find the other {formatCount(pairs.length - MOST)}.
            </p>{/if}
        {:else if history.value}
          <p class="empty">No rows in this range.</p>
        {/if}
      </div>
    </div>
  </section>
{/if}
