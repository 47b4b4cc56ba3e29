<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Fact } from './facts.ts';

  interface Props {
    title?: string;
    facts?: readonly Fact[];
    /** For values that are meant to be copied. */
    mono?: boolean;
    children?: Snippet;
  }

  const { title, facts = [], mono = false, children }: Props = $props();

  /** Longer values, such as a host's whole description, fold away. */
  const LONG = 120;
  const known = $derived(facts.filter((fact): fact is [string, string] => typeof fact[1] === 'string'));
</script>

{#if known.length > 0 || children}
  <section aria-label={title}>
    {#if title}<h3>{title}</h3>{/if}
    {#each known as [name, value], index (index)}
      {#if value.length > LONG}
        <details>
          <summary class="muted">{name}</summary>
          <p class="long mono selectable">{value}</p>
        </details>
      {:else}
        <dl>
          <dt class="muted selectable">{name}</dt>
          <dd class={['selectable', { mono }]}>{value}</dd>
        </dl>
      {/if}
    {/each}
    {@render children?.()}
  </section>
{/if}

<style>
  section {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: 5px;
    padding: 13px 16px 14px;
    border-top: var(--line);
  }

  h3 {
    margin-bottom: 3px;
  }

  dl {
    display: flex;
    flex-wrap: wrap;
    column-gap: 12px;
  }

  dd {
    margin-left: auto;
    text-align: right;
  }

  .long {
    max-height: 200px;
    margin-top: 4px;
    padding: 6px 8px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--chrome);
  }
</style>
