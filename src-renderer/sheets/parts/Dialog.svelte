<!-- A modal sheet. It traps the focus, and returns it afterwards. -->
<script lang="ts">
  import { type Snippet, tick } from 'svelte';

  interface Props {
    title: string;
    subtitle?: string;
    width: number;
    /** The id of what a screen reader says after the title. */
    describedBy?: string;
    isHidden?: boolean;
    /** Escape was pressed. */
    ondismiss: () => void;
    /** Enter was pressed, anywhere but on a control that has its own use for it. */
    onenter: (event: KeyboardEvent) => void;
    aside?: Snippet;
    children: Snippet;
    footer: Snippet;
  }

  const {
    title,
    subtitle,
    width,
    describedBy = 'sheet-headline',
    isHidden = false,
    ondismiss,
    onenter,
    aside,
    children,
    footer,
  }: Props = $props();

  function show(dialog: HTMLDialogElement): (() => void) | undefined {
    if (isHidden) return undefined;
    const opener = document.activeElement;
    dialog.showModal();
    // The browser would choose the first control, which may be Cancel.
    dialog.focus();
    return () => {
      dialog.close();
      if (opener instanceof HTMLElement) void tick().then(() => opener.focus());
    };
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && !(event.target instanceof Element && event.target.closest('button, select'))) {
      // If the sheet closes, the key would go on to press the button that gets the focus back.
      event.preventDefault();
      onenter(event);
    }
    if (event.key !== 'Escape') return;
    event.stopPropagation();
    ondismiss();
  }
</script>

<dialog
  aria-label={title}
  aria-describedby={describedBy}
  closedby="none"
  tabindex="-1"
  style:width="{width}px"
  {onkeydown}
  {@attach show}
>
  <header class="cluster">
    <h1>{title}</h1>
    <span class="muted clipped spacer">{subtitle}</span>
    {@render aside?.()}
  </header>
  {@render children()}
  <footer class="cluster">{@render footer()}</footer>
</dialog>

<style>
  dialog {
    flex-direction: column;
    max-width: calc(100% - 48px);
    max-height: calc(100% - max(24px, 8vh) - 24px);
    /* Anchored at the top, so that it does not jump as a preview grows. */
    margin: max(24px, 8vh) auto auto;
    padding: 0;
    overflow: hidden;
    border: var(--line);
    border-radius: 12px;
    outline: 0;
    background: var(--background);
    box-shadow: 0 16px 48px rgb(0 0 0 / 25%);
    color: inherit;

    &[open] {
      display: flex;
    }

    &::backdrop {
      background: var(--backdrop);
    }
  }

  header {
    align-items: baseline;
    gap: 10px;
    padding: 15px 24px;
    border-bottom: var(--line);
  }

  h1 {
    font-size: 15px;
  }

  footer {
    padding: 14px 24px;
    border-top: var(--line);
  }
</style>
