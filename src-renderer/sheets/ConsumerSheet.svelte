<!-- Where a consumer stands in each stream, and moving or forgetting it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { formatDuration } from '../../src-main/common/duration.ts';
  import { type Failure, toFailure } from '../../src-main/common/errors.ts';
  import { withOffset } from '../../src-main/common/time-parse.ts';
  import { counted, formatCount } from '../../src-main/common/words.ts';
  import { engine } from '../client.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import { fieldTime, formatTime, zone } from '../state/times.svelte.ts';
  import type { ArchiveView } from '../state/view.svelte.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Dialog from './parts/Dialog.svelte';

  const { view, name }: { view: ArchiveView; name: string } = $props();

  const workspace = getWorkspace();
  const { archive, selection } = untrack(() => view);
  const { file } = archive;
  const consumer = $derived(archive.consumers.find((each) => each.name === name));
  let place = $state<'earliest' | 'latest' | 'time' | 'forget'>();
  let time = $state(selection.range ? fieldTime(selection.range.from) : 'end-1h');
  let failure = $state.raw<Failure>();

  const close = (): void => (workspace.sheet = undefined);

  async function apply(): Promise<void> {
    if (!place) return;
    try {
      const start = place === 'time' ? withOffset(time, view.timeContext()) : place;
      archive.consumers = await (place === 'forget'
        ? engine('forgetConsumer', { file, name })
        : engine('resetConsumer', { file, name, start }));
      close();
    } catch (error) {
      failure = toFailure(error);
    }
  }
</script>

<Dialog title="Consumer" subtitle={name} width={680} ondismiss={close} onenter={() => void apply()}>
  <div class="body">
    <p id="sheet-headline">
      {consumer?.workers ? `It is running, with ${counted(consumer.workers, 'worker')}.` : 'It is not running.'}
      Retention keeps the rows that it has yet to read.
    </p>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must be reachable by keyboard) -->
    <div class="streams" role="region" aria-label="Positions" tabindex="0">
      <table class="figures">
        <thead>
          <tr>
            <th scope="col" class="stream">Stream</th><th>Position ({zone().name})</th><th>Lag</th><th>Rows behind</th>
          </tr>
        </thead>
        <tbody>
          {#each consumer?.streams ?? [] as { sourceId, sourceName, stream, position, lag, rowsBehind } (`${sourceId}:${stream}`)}
            <tr>
              <th scope="row">{archive.timeline.sources.length > 1 ? `${sourceName} · ` : ''}{stream}</th>
              <td>{formatTime(position)}</td>
              <td>{rowsBehind > 0 ? formatDuration(lag) : '–'}</td>
              <td>{formatCount(rowsBehind)}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
    <div class="option">
      <h3>Change</h3>
      <label class="choice">
        <input type="radio" value="earliest" bind:group={place} />
        <span>Reset to the oldest row <span class="hint">It gets every row again.</span></span>
      </label>
      <label class="choice">
        <input type="radio" value="latest" bind:group={place} />
        <span>Reset to the end <span class="hint">It never gets the rows that it is behind by.</span></span>
      </label>
      <div class="cluster">
        <label class="choice"><input type="radio" value="time" bind:group={place} /> Reset to</label>
        <span class="field spacer">
          <input class="mono" aria-label="Time ({zone().name})" bind:value={time} onfocus={() => (place = 'time')} />
        </span>
      </div>
      <label class="choice">
        <input type="radio" value="forget" bind:group={place} />
        <span>Forget it <span class="hint">If it runs again, it starts afresh.</span></span>
      </label>
    </div>
    {#if failure}<FailurePane {failure} />{/if}
  </div>
  {#snippet footer()}
    <span class="spacer"></span>
    <button class="button" onclick={close}>Cancel</button>
    <button class="button primary" disabled={!place} onclick={apply}>{place === 'forget' ? 'Forget' : 'Reset'}</button>
  {/snippet}
</Dialog>

<style>
  .body {
    display: grid;
    gap: 16px;
    padding: 18px 24px;
    overflow: auto;
  }

  .streams {
    max-height: 220px;
    overflow: auto;
  }

  .stream {
    text-align: left;
  }
</style>
