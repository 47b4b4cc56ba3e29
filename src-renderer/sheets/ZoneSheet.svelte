<script lang="ts">
  import { tick } from 'svelte';
  import { attempt } from '../../src-main/common/errors.ts';
  import { TimeZone } from '../../src-main/common/time-zone.ts';
  import { prefer, preferences } from '../state/preferences.svelte.ts';
  import { LOCAL_ZONE } from '../state/times.svelte.ts';
  import InfoSheet from './parts/InfoSheet.svelte';

  const MOST = 200;
  const ZONES = Intl.supportedValuesOf('timeZone');
  const REGIONS = [...new Set(['', ...ZONES.map((zone) => zone.replace(/[^/]*$/, ''))])];

  let typed = $state('');
  const choices = $derived.by(() => {
    // The system lists some cities by an older name, such as Calcutta, and still knows the newer.
    const spelled = REGIONS.flatMap(
      (region) => attempt(() => new TimeZone(region + typed.trim().replaceAll(' ', '_')).name) ?? [],
    );
    const named = [preferences.zone, spelled, ZONES];
    return [...new Set(['UTC', 'local', ...named.flat()])]
      .map((zone) => ({ zone, label: zone === 'local' ? `Local: ${LOCAL_ZONE}` : zone.replaceAll('_', ' ') }))
      .filter(({ label }) => label.toLowerCase().includes(typed.trim().toLowerCase().replaceAll('_', ' ')))
      .slice(0, MOST);
  });

  function onkeydown({ key }: KeyboardEvent): void {
    const [first] = choices;
    if (key === 'Enter' && typed.trim() !== '' && first) prefer({ zone: first.zone });
  }
</script>

<InfoSheet title="Time Zone" width={460}>
  <div class="option">
    <p class="muted" id="sheet-headline">Times are shown in this zone, and typed in it unless they have an offset.</p>
    <span class="field">
      <input
        type="search"
        aria-label="Find a zone"
        placeholder="A city, or an offset such as +05:30"
        bind:value={typed}
        {onkeydown}
        {@attach (node) => void tick().then(() => node.focus())}
      />
    </span>
    <div class="zones" role="radiogroup" aria-label="Time zone">
      {#each choices as { zone, label } (zone)}
        <label class="choice">
          <input type="radio" name="zone" checked={zone === preferences.zone} onchange={() => prefer({ zone })} />
          {label}
        </label>
      {:else}
        <p class="muted">No zone has that name.</p>
      {/each}
    </div>
  </div>
</InfoSheet>

<style>
  .option {
    gap: 12px;
    padding: 20px 24px 0;
  }

  .zones {
    height: 240px;
    overflow: auto;
  }

  .choice {
    padding: 3px 2px;
  }
</style>
