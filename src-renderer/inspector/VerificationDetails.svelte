<script lang="ts">
  import { toJson } from '../../src-main/common/json.ts';
  import { counted, formatCount } from '../../src-main/common/words.ts';
  import { hasDamage, verdictOf, type Verification } from '../../src-main/contract/verification.ts';
  import { shell } from '../client.ts';
  import Findings from '../parts/Findings.svelte';
  import { getView, getWorkspace } from '../state/workspace.svelte.ts';
  import Heading from './Heading.svelte';
  import Section from './Section.svelte';

  const { verification }: { verification: Verification } = $props();
  const { sound, signature, deep, findings, sources, streams, segments } = $derived(verification);
  const isDamaged = $derived(hasDamage(verification));

  const workspace = getWorkspace();
  const view = getView();
  const { actions } = $derived(workspace);
  const errors = $derived(findings.filter(({ level }) => level === 'error').length);

  const save = (): Promise<void> =>
    workspace.attempt(() => shell('saveAs', { name: 'verification.json', content: `${toJson(verification)}\n` }));
</script>

<div class="result">
  <Heading
    title="Verification"
    subtitle={deep ? 'Segments and unsealed rows were decoded' : 'Segments were not decoded'}
  />
  <Section>
    <h3 role="status">{isDamaged ? `Found ${counted(errors, 'problem')}` : verdictOf(verification)}</h3>
    {#if sound && signature === 'unsigned'}<p class="muted">
        The format has no checksums, so only a signature can show that a value which still decodes has changed.
      </p>{/if}
  </Section>
  {#if findings.length > 0}
    <Section><Findings {findings} onzoom={(span) => view.zoomAround(span)} /></Section>
  {/if}
  <Section
    title="Checked"
    facts={[
      ['Sources', formatCount(sources)],
      ['Streams', formatCount(streams)],
      ['Segments', formatCount(segments)],
    ]}
  />
</div>

<footer class="cluster">
  <button class="button" onclick={save}>Save…</button>
  <span class="spacer"></span>
  {#if isDamaged}<button class="button" disabled={!actions.recover} onclick={actions.recover}>Recover…</button>{/if}
  <button class="button primary" onclick={() => view.dismissResult()}>Done</button>
</footer>

<style>
  .result {
    flex: 1;
    overflow: auto;
  }

  h3,
  footer {
    font-size: 13px;
  }

  footer {
    padding: 12px 16px;
  }
</style>
