<script lang="ts">
  import InfoSheet from './parts/InfoSheet.svelte';

  const TERMS = {
    Archive: 'One file that holds a recording, or several.',
    Source: 'What was recorded, such as a host. Its labels tell it from others.',
    Stream: "One of a source's tables. Its rows are in time order.",
    Segment: 'A block of a stream’s rows, packed as Parquet.',
    'Not yet sealed': 'Rows that are safely stored, but not yet packed into a segment.',
    Series: 'One metric with one set of labels, over time.',
    Occupant: 'One of the things, such as a CPU or a task, that a long table has a row for at each time.',
    Encoder:
      'The code that turns a recorder’s unsealed rows into a segment. Without it they are kept, but cannot be read.',
    'Companion file':
      'The file ending in -wal, which has the newest rows of a running or crashed recording. Keep it with the archive.',
    'Caller store': 'Extra data that the recording program stored beside its rows.',
    Document: 'Named JSON that travels with the archive, with every revision.',
    Coverage: 'The share of equal stretches of time, called buckets, that have any row.',
    Retention: 'Removing old rows, for good or to a cold archive from which they can be restored.',
    Thinning: 'Keeping fewer samples of old time, chosen so that increases, percentiles and peaks stay exact.',
    Pin: 'A range that retention and thinning must leave alone.',
    Receipt: 'The record of what a job did, and what was checked afterwards.',
  };
</script>

<InfoSheet title="Glossary" width={680}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls in a small window, so the keyboard must reach it) -->
  <dl id="sheet-headline" class="selectable" tabindex="0">
    {#each Object.entries(TERMS) as [term, meaning] (term)}
      <dt><strong>{term}</strong></dt>
      <dd>{meaning}</dd>
    {/each}
  </dl>
</InfoSheet>

<style>
  dl {
    display: grid;
    grid-template-columns: 120px 1fr;
    gap: 8px 16px;
    padding: 20px 24px;
    overflow: auto;
  }
</style>
