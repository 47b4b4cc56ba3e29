<script lang="ts">
  import { Plus, X } from '@lucide/svelte';
  import { onMount } from 'svelte';
  import { type Failure, toFailure } from '../../src-main/common/errors.ts';
  import type { InstalledEncoder } from '../../src-main/contract/encoders.ts';
  import { shell } from '../client.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import Segmented from '../parts/Segmented.svelte';
  import { baseName } from '../state/paths.ts';
  import { prefer, preferences } from '../state/preferences.svelte.ts';
  import InfoSheet from './parts/InfoSheet.svelte';

  const THEME_CHOICES = [
    { value: 'system', label: 'As the system' },
    { value: 'light', label: 'Light' },
    { value: 'dark', label: 'Dark' },
  ] as const;

  let encoders = $state.raw<InstalledEncoder[]>([]);
  let failure = $state.raw<Failure>();

  async function showAfter(change?: Promise<unknown>): Promise<void> {
    try {
      await change;
      encoders = await shell('encoders', {});
      failure = undefined;
    } catch (error) {
      failure = toFailure(error);
    }
  }
  onMount(() => void showAfter());
</script>

<InfoSheet title="Settings" width={620}>
  <section class="option">
    <h2>Appearance</h2>
    <div class="cluster">
      <Segmented
        label="Theme"
        choices={THEME_CHOICES}
        bind:value={() => preferences.theme, (theme) => prefer({ theme })}
      />
    </div>
    <label class="choice">
      <input type="checkbox" bind:checked={() => preferences.roomyLanes, (roomyLanes) => prefer({ roomyLanes })} /> Taller
      lanes on the timeline
    </label>
    <label class="choice">
      <input
        type="checkbox"
        bind:checked={
          () => preferences.firstTab === 'timeline', (isOn) => prefer({ firstTab: isOn ? 'timeline' : 'charts' })
        }
      /> Open archives on the timeline instead of the charts
    </label>
    <h2>Encoders</h2>
    <p class="muted" id="sheet-headline">
      Cambium reads the unsealed rows of Rezolus and of JSON recordings itself. For another recorder's rows, add its
      encoder: a JavaScript module. It runs with your rights, so add only one that you trust.
    </p>
    {#if encoders.length > 0}
      <ul>
        {#each encoders as { module, version, problem } (module)}
          <li class="cluster">
            <div class="spacer selectable">
              <strong>{version ?? baseName(module)}</strong>
              <p class="mono muted">{module}</p>
              {#if problem}<p class="problem small">{problem}</p>{/if}
            </div>
            <button
              class="quiet"
              aria-label="Remove {baseName(module)}"
              onclick={() => showAfter(shell('removeEncoder', { module }))}
            >
              <X size={14} />
            </button>
          </li>
        {/each}
      </ul>
    {/if}
    {#if failure}<FailurePane {failure} />{/if}
    <div>
      <button class="button" onclick={() => showAfter(shell('installEncoder', {}))}>
        <Plus size={14} /> Add an encoder…
      </button>
    </div>
  </section>
</InfoSheet>

<style>
  section {
    gap: 12px;
    padding: 20px 24px;
    overflow: auto;
  }

  ul {
    border-top: var(--line);
  }

  li {
    padding: 8px 0;
    border-bottom: var(--line);
  }
</style>
