<!-- What an archive's window and a folder's have in common: the bars, the panes, and F6 to move between them. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { getWorkspace } from '../state/workspace.svelte.ts';
  import Banner from './Banner.svelte';

  interface Props {
    isMac: boolean;
    isInspectorOpen: boolean;
    titleBar: Snippet;
    tabs?: Snippet;
    children: Snippet;
    inspector: Snippet;
    statusBar: Snippet;
  }

  const { isMac, isInspectorOpen, titleBar, tabs, children, inspector, statusBar }: Props = $props();

  const workspace = getWorkspace();

  function focusNextPane(step: number): void {
    const panes = [...document.querySelectorAll('.window > header, main > section, main > div > section, aside')];
    const controls = panes.flatMap(
      (pane) =>
        pane.querySelector<HTMLElement>('[role$=grid]') ??
        pane.querySelector<HTMLElement>('button:enabled, input:enabled, select') ??
        [],
    );
    const current = controls.findIndex((control) =>
      panes.some((pane) => pane.contains(control) && pane.contains(document.activeElement)),
    );
    controls.at((current + step) % controls.length)?.focus();
  }

  function onkeydown({ key, shiftKey }: KeyboardEvent): void {
    if (key === 'F6' && !workspace.isModal) focusNextPane(shiftKey ? -1 : 1);
  }
</script>

<svelte:window {onkeydown} />

<div class="window">
  <header>
    <div class={['title cluster', { inset: isMac }]}>{@render titleBar()}</div>
    {@render tabs?.()}
  </header>
  <div class="body">
    <main>
      {#if workspace.failure}
        <Banner
          title="That did not work."
          detail={workspace.failure.message}
          ondismiss={() => (workspace.failure = undefined)}
        />
      {/if}
      {@render children()}
    </main>
    {#if isInspectorOpen}<aside aria-label="Inspector">{@render inspector()}</aside>{/if}
  </div>
  <footer class="small muted">{@render statusBar()}</footer>
</div>

<style>
  .window {
    display: grid;
    grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr);
    height: 100%;
  }

  header {
    border-bottom: var(--line);
    background: var(--chrome);
  }

  .title {
    height: 46px;
    padding: 0 10px;
  }

  .inset {
    padding-left: 84px;
    -webkit-app-region: drag;

    & :global(button) {
      -webkit-app-region: no-drag;
    }
  }

  .body {
    display: flex;
  }

  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    container-type: inline-size;
  }

  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 300px;
    overflow: hidden auto;
    border-left: var(--line);
    font-size: 12px;

    &:has(:global(.receipt)) {
      width: 360px;
    }
  }

  footer {
    display: flex;
    align-items: center;
    gap: 16px;
    height: 26px;
    padding: 0 16px;
    border-top: var(--line);
    background: var(--chrome);
    white-space: nowrap;
  }
</style>
