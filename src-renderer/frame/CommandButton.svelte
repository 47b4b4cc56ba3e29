<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import { type Command, COMMANDS } from '../../src-main/contract/commands.ts';
  import { getWorkspace } from '../state/workspace.svelte.ts';

  const { command, Icon }: { command: Command; Icon: LucideIcon } = $props();

  const workspace = getWorkspace();
  const action = $derived(workspace.actions[command]);
</script>

<button class="quiet" disabled={!action} onclick={action}><Icon size={15} /> {COMMANDS[command].label}</button>
