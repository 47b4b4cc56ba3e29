<!-- One choice that may be left to Cambium. -->
<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    /** What it says while nothing is chosen. */
    unset: string;
    choices: readonly (readonly [Value, string])[];
    value: Value | undefined;
  }

  let { label, unset, choices, value = $bindable() }: Props = $props();
</script>

<label class="small">
  <span class="muted">{label}</span>
  <select class="field" bind:value={() => value ?? '', (text) => (value = choices.find(([own]) => own === text)?.[0])}>
    <option value="">{unset}</option>
    {#each choices as [own, words] (own)}<option value={own}>{words}</option>{/each}
  </select>
</label>

<style>
  label {
    display: grid;
    grid-template-columns: 72px minmax(0, 1fr);
    gap: 8px;
    align-items: center;
  }
</style>
