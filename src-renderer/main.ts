import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/panes.css';
import { mount } from 'svelte';
import App from './App.svelte';

mount(App, { target: document.body });
