<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import { devicePixelRatio } from 'svelte/reactivity/window';
  import type { Scale } from '../../src-main/common/time-scale.ts';
  import { type LanePicture, paintLanes } from './paint.ts';

  const { scale, height, lanes }: { scale: Scale; height: number; lanes: readonly LanePicture[] } = $props();

  const dark = new MediaQuery('prefers-color-scheme: dark');
</script>

<!-- Another theme or screen needs a new picture. -->
{#key `${dark.current} ${devicePixelRatio.current}`}
  <canvas
    aria-hidden="true"
    style:width="{scale.width}px"
    style:height="{height}px"
    {@attach (canvas) => paintLanes(canvas, scale, height, lanes)}
  ></canvas>
{/key}

<style>
  canvas {
    position: absolute;
    top: 0;
    left: 0;
    pointer-events: none;
  }
</style>
