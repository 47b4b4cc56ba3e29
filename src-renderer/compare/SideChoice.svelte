<script lang="ts">
  import { ChevronDown } from '@lucide/svelte';
  import { lengthOf } from '../../src-main/contract/comparison.ts';
  import { type MenuItem, shell, showMenu } from '../client.ts';
  import { baseName } from '../state/paths.ts';
  import { formatClock } from '../state/times.svelte.ts';
  import { getView } from '../state/workspace.svelte.ts';
  import type { ChosenSide } from './comparing.svelte.ts';

  interface Props {
    isBaseline: boolean;
    side: ChosenSide | undefined;
    onchoose: (side: ChosenSide | undefined) => void;
  }

  const { isBaseline, side, onchoose }: Props = $props();

  const view = getView();
  const { archive, comparing } = view;
  const title = $derived(isBaseline ? 'Baseline' : 'Against');
  const mayBeBefore = $derived(isBaseline && comparing.against?.range !== undefined);

  function nameOf({ file, source, range }: ChosenSide): string {
    const parts = [source ?? [], range ? `${lengthOf(range)} from ${formatClock(range.from)}` : []].flat();
    if (parts.length === 0) return `${baseName(file)}, all of it`;
    // The window's title names its own file.
    return (file === archive.file ? parts : [baseName(file), ...parts]).join(', ');
  }
  const name = $derived(side ? nameOf(side) : mayBeBefore ? 'The time before' : 'Choose…');

  function choose(): Promise<void> {
    const { file, timeline } = archive;
    const itemOf = (own: ChosenSide): MenuItem => ({ label: nameOf(own), run: () => onchoose(own) });
    const sources = timeline.sources.length > 1 ? timeline.sources.slice(0, 30) : [];
    return showMenu([
      itemOf({ file }),
      ...sources.map(({ name: source }) => itemOf({ file, source })),
      view.selectedSide ? itemOf(view.selectedSide) : { label: 'The Selected Range', run: undefined },
      ...(mayBeBefore ? [{ label: 'The Time Before', run: () => onchoose(undefined) }] : []),
      null,
      {
        label: 'Another Recording…',
        async run() {
          const [chosen] = await shell('chooseArchives', { several: false });
          if (chosen !== undefined) onchoose({ file: chosen });
        },
      },
    ]);
  }
</script>

<span class="cluster title"><i style:color="var(--line-{isBaseline ? 0 : 1})"></i>{title}</span>
<button class="button" aria-label="{title}: {name}" aria-haspopup="menu" title={side?.file} onclick={choose}>
  <span class="clipped">{name}</span><ChevronDown size={13} />
</button>

<style>
  .title {
    flex: none;
    gap: 6px;
  }

  i {
    width: 12px;
    border-top: 3px solid;
  }

  button {
    flex: 0 1 auto;
    min-width: 90px;
    max-width: 300px;
  }
</style>
