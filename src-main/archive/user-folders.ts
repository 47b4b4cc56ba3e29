// Where Cambium keeps what is not part of any archive.

import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

const chosen = process.env.CAMBIUM_HOME ? resolve(process.env.CAMBIUM_HOME) : undefined;
const usual = envPaths('cambium', { suffix: '' });

export const home = chosen ?? usual.data;
export const cacheFolder = chosen === undefined ? usual.cache : join(chosen, 'cache');

export const SETTINGS_FILE = join(home, 'settings.json');
