<script lang="ts">
  import { FileText, Folder } from '@lucide/svelte';
  import { untrack } from 'svelte';
  import { counted, listed } from '../../src-main/common/words.ts';
  import type { Request } from '../../src-main/contract/calls.ts';
  import { shell } from '../client.ts';
  import { baseName, nameAmong, sibling } from '../state/paths.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import ChoiceOption from './parts/ChoiceOption.svelte';
  import ImportPreview from './parts/ImportPreview.svelte';
  import JobSheet from './parts/JobSheet.svelte';
  import { Output } from './parts/output.svelte.ts';
  import OutputOption from './parts/OutputOption.svelte';
  import PairsOption from './parts/PairsOption.svelte';

  const { initial }: { initial: string[] } = $props();

  const UNITS = [
    ['s', 'Seconds'],
    ['ms', 'Milliseconds'],
    ['us', 'Microseconds'],
    ['ns', 'Nanoseconds'],
  ] as const;
  const ORDERS = [
    ['dmy', 'Day first'],
    ['mdy', 'Month first'],
    ['ymd', 'Year first'],
  ] as const;
  const MARKS = [
    ['.', 'Point: 1.5'],
    [',', 'Comma: 1,5'],
  ] as const;
  const ENCODINGS = [
    'windows-1252',
    'windows-1250',
    'windows-1251',
    'macintosh',
    'shift_jis',
    'gbk',
    'euc-kr',
    'utf-16le',
  ];
  const NAMED = 2;
  const BUCKETS = ['1ns', '1ms', '1s', '1m', '1h', '1d'];

  const workspace = getWorkspace();
  const archive = $derived(workspace.view?.archive);
  let inputs = $state.raw(untrack(() => initial));
  type Choice = 'time' | 'timeUnit' | 'tz' | 'dateOrder' | 'decimal' | 'encoding' | 'header' | 'text';
  let reading = $state<Pick<Request<'import'>, Choice>>({});
  let [by, source, bucket] = $state<(string | undefined)[]>([]);
  let stream = $state('');
  let labels = $state.raw(new Map<string, string>());
  let isAdding = $state(false);
  const output = new Output(() => sibling(inputs[0] ?? 'imported', '.dendro'));

  const destination = $derived(isAdding && archive ? { into: archive.file, source, bucket } : output.request);
  const request = $derived(
    inputs.length > 0 && destination
      ? {
          inputs,
          ...destination,
          ...$state.snapshot(reading),
          by: by === undefined ? undefined : [by],
          stream: stream.trim() || undefined,
          labels,
        }
      : undefined,
  );
  const isSaving = $derived(archive?.timeline.isConverted && inputs.join() === archive.file);
  const lineChoices = (lines: readonly string[]): [string, string][] =>
    lines.map((_, index) => [`${index + 1}`, `Line ${index + 1}`]);
  const asChoices = (names: readonly string[]): [string, string][] => names.map((name) => [name, name]);

  function choose(chosen: string[]): void {
    if (chosen.length > 0) [inputs, reading, by] = [chosen, {}, undefined];
  }
</script>

<JobSheet
  operation="import"
  title={isSaving ? 'Save as an archive' : undefined}
  subtitle={listed(
    inputs.map((input, index) => (index < NAMED ? nameAmong(input, inputs) : input)),
    NAMED,
  ) + (isSaving ? ', since only an archive can be changed' : '')}
  {request}
  prompt={inputs.length > 0
    ? 'Name the new archive'
    : 'Choose CSV, JSON Lines, Parquet or .rez files, or a folder of them'}
  action={({ rows }) => (rows > 0 ? `Import ${counted(rows, 'row')}` : undefined)}
  ondone={(receipt) => void workspace.openResult(receipt, receipt.output)}
>
  {#snippet options(plan)}
    {const table = $derived(plan?.inputs.findLast(({ columns }) => columns.length > 0))}
    {const isText = $derived(table ? table.format === 'csv' || table.format === 'jsonl' : inputs.length > 0 && !plan)}
    <div class="cluster">
      <button class="button" onclick={async () => choose(await shell('chooseInputs', {}))}>
        <FileText size={14} /> Files…
      </button>
      <button class="button" onclick={async () => choose(await shell('chooseFolder', {}))}>
        <Folder size={14} /> Folder…
      </button>
    </div>
    {#if table ?? isText}
      <div class="option">
        <h3>Reading</h3>
        {#if table?.layout}
          <ChoiceOption
            label="Header"
            unset={table.layout.header === null ? 'Found: none' : `Found: line ${table.layout.header}`}
            choices={[['none', 'None'], ...lineChoices(table.layout.lines)]}
            bind:value={
              () => reading.header?.toString(),
              (line) => (reading.header = line === undefined || line === 'none' ? line : Number(line))
            }
          />
        {/if}
        {#if table}
          <ChoiceOption
            label="Time"
            unset={table.time ? `Found: ${table.time}` : 'Choose a column'}
            choices={asChoices(table.columns)}
            bind:value={reading.time}
          />
          <ChoiceOption label="Unit" unset="From the values" choices={UNITS} bind:value={reading.timeUnit} />
          <ChoiceOption
            label="Zone"
            unset={reading.tz ? 'From the file' : (table.zone ?? 'UTC')}
            choices={asChoices(Intl.supportedValuesOf('timeZone'))}
            bind:value={reading.tz}
          />
          <ChoiceOption label="Dates" unset="From the values" choices={ORDERS} bind:value={reading.dateOrder} />
          {#if table.format === 'csv'}<ChoiceOption
              label="Decimals"
              unset="From the values"
              choices={MARKS}
              bind:value={reading.decimal}
            />{/if}
        {/if}
        {#if isText}<ChoiceOption
            label="Encoding"
            unset="Unicode"
            choices={asChoices(ENCODINGS)}
            bind:value={reading.encoding}
          />{/if}
      </div>
    {/if}
    {#if table}
      <div class="option">
        <h3>Streams</h3>
        <span class="field">
          <input aria-label="Stream name" placeholder="Named after the input" bind:value={stream} />
        </span>
        <ChoiceOption
          label="One for each"
          unset={table.format === 'timeseries-table' ? 'Entity' : 'Input'}
          choices={[...asChoices(table.columns.filter((name) => name !== '_file')), ['_file', 'File']]}
          bind:value={by}
        />
      </div>
    {/if}
    <PairsOption title="Labels" noun="label" original={new Map()} onchange={({ set }) => (labels = set)} />
    {#if archive && !archive.timeline.isConverted}
      <label class="choice"><input type="checkbox" bind:checked={isAdding} /> Add to {baseName(archive.file)}</label>
    {/if}
    {#if isAdding && archive}
      <div class="option">
        <ChoiceOption
          label="Source"
          unset="By its labels"
          choices={asChoices(archive.timeline.sources.map(({ name }) => name))}
          bind:value={source}
        />
        <ChoiceOption label="Bucket" unset="The time between rows" choices={asChoices(BUCKETS)} bind:value={bucket} />
      </div>
    {:else}
      <OutputOption {output} {plan} />
    {/if}
  {/snippet}
  {#snippet preview(plan)}
    {#if plan}<ImportPreview {plan} bind:asText={reading.text} />{/if}
  {/snippet}
</JobSheet>
