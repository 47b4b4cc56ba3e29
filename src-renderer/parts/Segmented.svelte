<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    choices: readonly { value: Value; label: string; disabled?: boolean }[];
    value: Value;
  }

  let { label, choices, value = $bindable() }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each choices as choice (choice.value)}
    <label>
      <input type="radio" {name} value={choice.value} disabled={choice.disabled} bind:group={value} />
      {choice.label}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    padding: 2px;
    border-radius: var(--radius);
    background: var(--divider);
    font-size: 12px;
    font-weight: 500;
  }

  label {
    position: relative;
    flex: auto;
    padding: 2px 10px;
    border-radius: 4px;
    color: var(--muted);
    text-align: center;

    &:has(:checked) {
      background: var(--background);
      color: var(--text);
    }

    &:has(:disabled) {
      opacity: 0.45;
    }

    &:has(:focus-visible) {
      outline: 2px solid var(--accent);
    }
  }

  input {
    position: absolute;
    inset: 0;
    appearance: none;
    width: 100%;
    height: 100%;
    outline: 0;
  }
</style>
