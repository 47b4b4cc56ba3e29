<!-- One revision of a document, by itself or against another. -->
<script lang="ts">
  import { diffLines } from 'diff';
  import { parse, stringify } from 'lossless-json';
  import { formatCount } from '../../src-main/common/words.ts';
  import type { DocumentName, HistoryEntry } from '../../src-main/contract/catalog.ts';
  import { copyText } from '../client.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import { Query } from '../state/query.svelte.ts';
  import { formatTime } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';

  const { kind, name }: DocumentName = $props();

  /** Past these, comparing or drawing would hold up the window. */
  const [MOST_CHARACTERS, MOST_EDITS] = [200_000, 1000];

  const { archive } = getView();
  const history = new Query('documentHistory', () => ({ file: archive.file, kind, name }));
  const revisions = $derived(history.value ?? []);
  let shown = $derived(revisions.at(-1));
  let base = $derived(revisions.find(({ uuid }) => uuid === shown?.supersedes));

  /** It reads the same for both revisions only if their rests are equal, so that a difference there shows. */
  function restOf(body: string): string {
    const isSame = shown?.body?.slice(MOST_CHARACTERS) === (base ?? shown)?.body?.slice(MOST_CHARACTERS);
    const more = `${formatCount(body.length - MOST_CHARACTERS)} more characters`;
    return isSame || body !== shown?.body ? more : `${more}, which differ`;
  }

  function textOf({ body }: HistoryEntry): string {
    if (body === null) return '';
    try {
      return body.length > MOST_CHARACTERS
        ? `${body.slice(0, MOST_CHARACTERS)}…\n${restOf(body)}\n`
        : `${stringify(parse(body), null, 2) ?? body}\n`;
    } catch {
      return body;
    }
  }

  const parts = $derived.by(() => {
    const after = shown ? textOf(shown) : '';
    const before = base ? textOf(base) : after;
    const whole = [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ];
    return diffLines(before, after, { maxEditLength: MOST_EDITS }) ?? whole;
  });
  const marked = (text: string, mark: string): string => text.replace(/^(?=.)/gm, `${mark} `);
  const labelOf = (revision: HistoryEntry, index: number): string =>
    `Revision ${index + 1}, ${formatTime(revision.created)}${revision.body === null ? ', deleted' : ''}${revision.displaced ? ', forked' : ''}`;
</script>

<div class="pane">
  <div class="padded stack">
    {#if history.failure}<FailurePane failure={history.failure} />{/if}
    <div class="cluster">
      <h2 class="clipped">{kind}/{name}</h2>
      <span class="muted clipped spacer">{shown?.schema}</span>
      <button class="button" disabled={!shown?.body} onclick={() => copyText(shown?.body ?? '')}>Copy</button>
    </div>
    <div class="cluster small">
      <select class="field" aria-label="Revision" bind:value={shown}>
        {#each revisions as revision, index (revision.uuid)}<option value={revision}>
            {labelOf(revision, index)}
          </option>{/each}
      </select>
      <span class="muted">against</span>
      <select class="field" aria-label="Compare with" bind:value={base}>
        <option value={undefined}>Nothing</option>
        {#each revisions as revision, index (revision.uuid)}<option value={revision}>
            {labelOf(revision, index)}
          </option>{/each}
      </select>
    </div>
    {#if revisions.some(({ displaced }) => displaced)}
      <p class="muted small">
        A forked revision was made in another copy, and the current one was written without knowing of it.
      </p>
    {/if}
    <pre class="mono selectable">{#each parts as part (part)}{#if part.added}<ins>{marked(part.value, '+')}</ins
          >{:else if part.removed}<del>{marked(part.value, '−')}</del>{:else}{marked(part.value, ' ')}{/if}{/each}</pre>
  </div>
</div>

<style>
  pre {
    white-space: pre-wrap;
  }

  ins,
  del {
    display: block;
    text-decoration: none;
  }

  ins {
    background: color-mix(in srgb, var(--live) 14%, transparent);
  }

  del {
    background: color-mix(in srgb, var(--removed) 14%, transparent);
  }
</style>
