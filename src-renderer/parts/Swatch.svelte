<!-- A mark as the timeline draws it, for a legend. Each has its own shape, so none depends on hue. -->
<script lang="ts">
  import type { MarkStyle } from '../timeline/marks.ts';

  const { style, label }: { style: MarkStyle | 'gap' | 'event'; label?: string } = $props();
</script>

<span class="swatch"><i class={style}></i>{label}</span>

<style>
  .swatch {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: 6px;
  }

  i {
    width: 20px;
    height: 10px;
    border-radius: 2px;
    background: currentColor;
  }

  .sealed,
  .thinned {
    color: var(--sealed);
  }

  .thinned {
    height: 4px;
  }

  .selected,
  .added {
    color: var(--accent);
  }

  .live,
  .removed {
    --hatch: currentColor 0 1px, transparent 1px 3px;
    border: 1px solid;
    background: repeating-linear-gradient(-45deg, var(--hatch));
    color: var(--live);
  }

  .removed {
    --hatch: currentColor 0 1px, transparent 1px 4px;
    background: repeating-linear-gradient(-45deg, var(--hatch)), repeating-linear-gradient(45deg, var(--hatch));
    color: var(--removed);
  }

  .unknown {
    border: 1px dashed;
    background: none;
    color: var(--gap);
  }

  .rescued {
    height: 14px;
    color: var(--live);
  }

  .gap {
    width: 18px;
    height: 2px;
    border-radius: 0;
    background: repeating-linear-gradient(to right, currentColor 0 2px, transparent 2px 4px);
    color: var(--gap);
  }

  .event {
    width: 7px;
    height: 7px;
    border-radius: 1px;
    color: var(--event);
    rotate: 45deg;
  }
</style>
