/** A thread's entry point. The build puts each beside the code that starts it. */
export const threadFile = (name: 'worker' | 'host' | 'helper'): URL => new URL(`${name}.js`, import.meta.url);
