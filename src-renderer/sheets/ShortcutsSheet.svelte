<script lang="ts">
  import { COMMANDS } from '../../src-main/contract/commands.ts';
  import InfoSheet from './parts/InfoSheet.svelte';

  const { isMac }: { isMac: boolean } = $props();

  const GROUPS: Record<string, [string, string][]> = {
    Anywhere: [
      ...Object.values(COMMANDS).flatMap((command): [string, string][] =>
        'accelerator' in command ? [[command.label, command.accelerator]] : [],
      ),
      ['Next pane', 'F6'],
      ['Close or clear', 'Esc'],
    ],
    'On the timeline': [
      ['Previous or next lane', '↑ ↓'],
      ['Previous or next segment or gap', '← →'],
      ['Extend the selection', 'Shift+arrows'],
      ['Start or end the range here', '[ ]'],
      ['Zoom', 'W S, CmdOrCtrl+wheel'],
      ['Zoom to a source, stream or segment', 'Double-click'],
      ['Pan', 'A D, Shift+wheel'],
      ['Fit', 'F'],
      ['Follow new rows', 'End'],
      ['Drag without snapping', 'Alt+drag'],
      ['View the rows', 'Enter'],
      ['Context menu', 'Shift+F10'],
    ],
    'On a chart': [
      ['Move the cursor; with Shift, select', '← →'],
      ['Previous or next line', '↑ ↓'],
      ['Go to the line’s peak', 'P'],
      ['Which series made this', 'Enter'],
      ['Zoom, pan, fit and follow', 'W S, A D, F, End'],
    ],
    'In a grid or a query': [
      ['Move; with Shift, select', 'Arrows, Page Up, Page Down'],
      ['First or last row', 'CmdOrCtrl+Home, End'],
      ['Show the whole value', 'Space'],
      ['Copy exact values; with Shift, headers too', 'CmdOrCtrl+C'],
      ['Run the query', 'CmdOrCtrl+Enter'],
    ],
  };
</script>

<InfoSheet title="Shortcuts" width={760}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls in a small window, so the keyboard must reach it) -->
  <div class="groups" id="sheet-headline" tabindex="0">
    {#each Object.entries(GROUPS) as [title, shortcuts] (title)}
      <table class="figures">
        <thead><tr><th colspan="2">{title}</th></tr></thead>
        <tbody>
          {#each shortcuts as [action, keys] (action)}
            <tr><th scope="row">{action}</th><td>{keys.replace('CmdOrCtrl', isMac ? '⌘' : 'Ctrl')}</td></tr>
          {/each}
        </tbody>
      </table>
    {/each}
  </div>
</InfoSheet>

<style>
  .groups {
    display: grid;
    grid-template-columns: 2fr 3fr;
    align-items: start;
    gap: 16px 40px;
    padding: 20px 24px;
    overflow: auto;
  }

  table:first-child {
    grid-row: span 3;
  }
</style>
