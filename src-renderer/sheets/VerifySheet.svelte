<!-- Checks the window's archive, or those of its folder. An archive's result opens in the inspector. -->
<script lang="ts">
  import { onDestroy } from 'svelte';
  import { type Failure, toFailure } from '../../src-main/common/errors.ts';
  import { counted } from '../../src-main/common/words.ts';
  import type { Progress } from '../../src-main/contract/reports.ts';
  import type { Verification } from '../../src-main/contract/verification.ts';
  import { engine } from '../client.ts';
  import FailurePane from '../parts/FailurePane.svelte';
  import Findings from '../parts/Findings.svelte';
  import JobProgress from '../parts/JobProgress.svelte';
  import { baseName } from '../state/paths.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Dialog from './parts/Dialog.svelte';

  const workspace = getWorkspace();
  const { view, folder } = workspace;
  const files = view ? [view.archive.file] : (folder?.scope.map(({ file }) => file) ?? []);

  let deep = $state(true);
  let progress = $state.raw<Progress>();
  let results = $state.raw<{ file: string; verification?: Verification; failure?: Failure }[]>([]);
  const troubled = $derived(results.filter(({ verification }) => !verification?.sound));

  const controller = new AbortController();
  onDestroy(() => controller.abort());
  const close = (): void => void (workspace.sheet = undefined);

  async function run(): Promise<void> {
    if (progress) return;
    results = [];
    for (const [index, file] of files.entries()) {
      const onProgress = ({ step, fraction }: Progress): void => {
        progress = view
          ? { step, fraction }
          : { step: baseName(file), fraction: (index + (fraction ?? 0)) / files.length };
      };
      onProgress({ step: 'Starting', fraction: null });
      const result = await engine('verify', { file, deep }, { signal: controller.signal, onProgress }).then(
        (verification) => ({ file, verification }),
        (error: unknown) => ({ file, failure: toFailure(error) }),
      );
      if (controller.signal.aborted) return;
      results = [...results, result];
    }
    progress = undefined;
    const verification = results[0]?.verification;
    if (!view || !verification) return;
    view.showVerification(verification);
    close();
  }
</script>

<Dialog
  title="Verify"
  subtitle={files.length === 1 ? baseName(files.join()) : counted(files.length, 'archive')}
  width={720}
  ondismiss={close}
  onenter={run}
>
  <div class="body">
    <div>
      <h2 id="sheet-headline" role="status">
        {#if results.length < files.length}
          Look for damage
        {:else}
          {troubled.length === 0 ? 'No damage was found' : `${counted(troubled.length, 'archive')} did not pass`}
        {/if}
      </h2>
      <p class="muted">Pages, the catalog, the order of segments and any signature are checked. Nothing is changed.</p>
    </div>
    <label class="choice">
      <input type="checkbox" disabled={progress !== undefined} bind:checked={deep} />
      <span>
        Also decode every segment and unsealed row <span class="hint">
          Slower, and the only way to find a damaged segment.
        </span>
      </span>
    </label>
    {#each troubled as { file, verification, failure } (file)}
      {#if failure}
        <FailurePane {failure} />
      {:else if verification}
        <section aria-label={baseName(file)}>
          <h3><button class="link" onclick={() => workspace.open(file)}>{baseName(file)}</button></h3>
          <Findings findings={verification.findings} />
        </section>
      {/if}
    {/each}
  </div>

  {#snippet footer()}
    <div class="running cluster spacer">
      {#if progress}<JobProgress job={{ progress, isCancelling: false }} />{/if}
    </div>
    <button class="button" onclick={close}>{results.length < files.length ? 'Cancel' : 'Close'}</button>
    <button class="button primary" disabled={progress !== undefined} onclick={run}>Verify</button>
  {/snippet}
</Dialog>

<style>
  .body,
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
  }

  .body {
    gap: 18px;
    padding: 20px 24px;
    overflow: auto;
  }

  h2 {
    margin-bottom: 2px;
    font-size: 17px;
  }

  .running {
    --progress-width: 200px;
    gap: 12px;
    min-width: 0;
  }
</style>
