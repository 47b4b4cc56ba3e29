<!-- Preview and run, for any operation. The preview follows the request as the options change. -->
<script lang="ts" generics="Name extends Operation">
  /* eslint-disable @typescript-eslint/no-unnecessary-type-assertion -- ESLint cannot see `Name`; svelte-check needs them */
  import { type Snippet, untrack } from 'svelte';
  import { type Failure, toFailure } from '../../../src-main/common/errors.ts';
  import { formatSize } from '../../../src-main/common/words.ts';
  import type { Request, Result } from '../../../src-main/contract/calls.ts';
  import {
    type Declared,
    isSignable,
    type Operation,
    type PlanCall,
    planCall,
  } from '../../../src-main/contract/operations.ts';
  import CommandLine from '../../parts/CommandLine.svelte';
  import FailurePane from '../../parts/FailurePane.svelte';
  import JobProgress from '../../parts/JobProgress.svelte';
  import Notes from '../../parts/Notes.svelte';
  import ProgressLine from '../../parts/ProgressLine.svelte';
  import Stages from '../../parts/Stages.svelte';
  import { TITLES } from '../../state/jobs.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { getWorkspace } from '../../state/workspace.svelte.ts';
  import Dialog from './Dialog.svelte';
  import { subjectOf } from './subject.ts';

  type OwnPlan = NonNullable<Declared[Name]['reports']>[0];

  interface Props {
    operation: Name;
    /** Where the operation's own name is too broad. */
    title?: string;
    subtitle: string;
    /** Undefined while the options make no request. `prompt` then says what is missing. */
    request: Request<Name> | undefined;
    prompt?: string;
    /** The button's words, which name the effect. Undefined if there is nothing to do. */
    action: (plan: OwnPlan) => string | undefined;
    options?: Snippet<[OwnPlan | undefined]>;
    preview: Snippet<[OwnPlan | undefined]>;
    figures?: Snippet<[OwnPlan]>;
    ondone?: (receipt: Result<Name>) => void;
  }

  const { operation, title, subtitle, request, prompt, action, options, preview, figures, ondone }: Props = $props();

  const workspace = getWorkspace();
  const { job, view } = $derived(workspace);
  // A chain that is there goes on unless the user says otherwise.
  let signs = $state(untrack(() => isSignable(operation) && subjectOf(workspace).isSigned));
  let acceptChanges = $state(false);
  /** The plan's question that the user has said yes to. */
  let agreed = $state<string>();
  const signing = $derived({ ...(signs && { sign: true }), ...(acceptChanges ? { acceptChanges: true } : {}) });
  const asked = $derived<Request<Operation> | undefined>(
    request && (signs || acceptChanges) ? { ...request, ...signing } : request,
  );
  const query = new Query<PlanCall<Operation>>(
    untrack(() => planCall<Operation>(operation)),
    () => asked,
    { pauseMilliseconds: 200 },
  );
  const plan = $derived(query.value);
  // The query answers the plan call of this sheet's operation, which its type cannot express.
  const own = $derived(plan as OwnPlan | undefined);
  const label = $derived(own && action(own));
  const isUnanswered = $derived(plan?.question !== undefined && plan.question !== agreed);
  const isReady = $derived(label !== undefined && !plan?.blocked && !isUnanswered && !query.isPending && !job);
  const deletes = $derived(plan?.permanent === true);
  const needsCopy = $derived(
    view && plan && !('output' in plan && plan.output) && ['in-use', 'read-only'].includes(plan.blocked?.kind ?? ''),
  );
  let failure = $state.raw<Failure>();
  const recover = $derived(
    operation !== 'recover' && (query.failure ?? plan?.blocked)?.kind === 'damaged' && workspace.actions.recover,
  );

  // When another program lets go of the archive, or takes it, the preview is out of date.
  const inUse = $derived(view?.archive.inUse);
  let plannedInUse = untrack(() => inUse);
  $effect(() => {
    if (inUse !== plannedInUse) untrack(() => query.askAgain());
    plannedInUse = inUse;
  });

  async function run(): Promise<void> {
    if (!isReady || !asked || !plan) return;
    const afterwards = ondone;
    failure = undefined;
    try {
      const receipt = await workspace.run(operation, { ...asked, ...('token' in plan && { expect: plan.token }) });
      afterwards?.(receipt as Result<Name>);
    } catch (error) {
      failure = toFailure(error);
      if (failure.kind !== 'cancelled') query.askAgain();
    }
  }

  function dismiss(): void {
    if (!job) workspace.sheet = undefined;
    else if (view) job.isInBackground = true;
  }

  function onenter(): void {
    if (!deletes) void run();
  }
</script>

<Dialog
  title={title ?? TITLES[operation]}
  {subtitle}
  width={options ? 1060 : 800}
  isHidden={job?.isInBackground}
  ondismiss={dismiss}
  {onenter}
>
  {#snippet aside()}<Stages current={job ? 'Run' : 'Preview'} />{/snippet}

  <div class="body" inert={job !== undefined}>
    {#if query.isPending && !job}<ProgressLine fraction={query.progress?.fraction} />{/if}
    {#if options}
      <div class="options">{@render options(own)}</div>
    {/if}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls in a small window, so the keyboard must reach it) -->
    <div class="preview" aria-busy={query.isPending} tabindex="0">
      {#if failure?.kind === 'cancelled'}
        <p class="muted" role="status">{failure.message}</p>
      {:else if failure}
        <FailurePane {failure} />
      {/if}
      {#if query.failure}
        <FailurePane failure={query.failure} />
      {:else}
        <div>
          <h2 id="sheet-headline">{plan?.headline ?? (request ? 'Working out what will happen…' : prompt)}</h2>
          {#if plan}<p class="muted">{plan.summary}</p>{/if}
        </div>
      {/if}
      {@render preview(own)}
      {#if plan && own}
        <Notes notes={plan.notes} />
        {#if plan.question !== undefined}
          <label class="choice">
            <input
              type="checkbox"
              bind:checked={() => !isUnanswered, (isYes) => (agreed = isYes ? plan.question : undefined)}
            />
            {plan.question.replace(/\?$/, '')}
          </label>
        {/if}
        {#if acceptChanges || plan.notes.some(({ code }) => code === 'input-changed')}
          <label class="choice">
            <input type="checkbox" bind:checked={acceptChanges} /> Accept the change, and sign all the same
          </label>
        {/if}
        {@render figures?.(own)}
        {#if plan.space.needed > 0 && !plan.blocked}
          <p class="small muted">
            Needs about {formatSize(plan.space.needed)} of free space; {formatSize(plan.space.available)} available.
          </p>
        {/if}
      {/if}
    </div>
  </div>

  {#snippet footer()}
    {#if job}
      <div class="running cluster spacer"><JobProgress {job} /></div>
      {#if view}<button class="button" onclick={dismiss}>Hide</button>{/if}
      <button
        class="button"
        disabled={job.isCancelling}
        onclick={({ detail: clicks }) => {
          // This button takes the place of the one that ran the job, so it gets the rest of a double-click.
          if (clicks < 2) job.cancel();
        }}
        {@attach (button) => button.focus()}
      >
        Cancel
      </button>
    {:else}
      {#if plan?.blocked}
        <p class="problem small selectable spacer" role="alert">{plan.blocked.message}</p>
      {:else if plan}
        <CommandLine command={plan.command} />
      {:else}
        <span class="spacer"></span>
      {/if}
      {#if isSignable(operation)}
        <label class="choice sign" title="Add a signed receipt, with which anyone can check what was done">
          <input type="checkbox" bind:checked={signs} /> Sign
        </label>
      {/if}
      {#if needsCopy}<button class="button" onclick={() => (workspace.sheet = { name: 'copy' })}>
          Save a copy…
        </button>{/if}
      {#if recover}<button class="button" onclick={recover}>Recover…</button>{/if}
      <button class="button dismiss" onclick={dismiss}>Cancel</button>
      <button
        class="button {deletes ? 'danger' : 'primary'}"
        disabled={!isReady}
        onclick={run}
        onkeydown={(event) => {
          if (deletes && event.key === 'Enter') event.preventDefault();
        }}
      >
        {label ?? title ?? TITLES[operation]}
      </button>
    {/if}
  {/snippet}
</Dialog>

<style>
  .body {
    position: relative;
    display: flex;
    flex: 0 1 auto;
    min-height: 0;
  }

  .options,
  .preview {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    grid-auto-rows: max-content;
    align-content: start;
    padding: 20px 24px;
    overflow: auto;
  }

  .options {
    flex: 0 0 316px;
    gap: 22px;
    border-right: var(--line);
    background: var(--chrome);
  }

  .preview {
    flex: 1;
    gap: 18px;
    min-height: 220px;
  }

  h2 {
    margin-bottom: 2px;
    font-size: 17px;
  }

  .running {
    --progress-width: 240px;
    gap: 12px;
    min-width: 0;
  }

  .sign {
    flex: none;
    margin-left: 12px;
  }

  .dismiss {
    margin-left: 12px;
  }
</style>
