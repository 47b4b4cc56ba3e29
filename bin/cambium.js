#!/usr/bin/env node
// Starts the command on a Node that is new enough. It must itself run on old ones, so it uses only what Node 14 has.

import { isNewEnough } from './node.js';

const command = new URL('../dist/cli/main.js', import.meta.url);

// What only the other cases need would slow every start.
const otherwise = () => import('./elsewhere.js');

if (isNewEnough) import(command.href).catch(async (error) => (await otherwise()).explain(command, error));
else otherwise().then(({ startElsewhere }) => startElsewhere(command));
