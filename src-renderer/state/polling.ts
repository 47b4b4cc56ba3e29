/** Following something large spends at most one part in this many reading it. */
const IDLE_RATIO = 4;

/** Looks again and again, first after `firstWait`, until the returned function is called. */
export function poll(
  look: () => Promise<void> | undefined,
  milliseconds: number,
  firstWait = milliseconds,
): () => void {
  let timer: number | undefined;
  const round = async (): Promise<void> => {
    const started = performance.now();
    await look();
    const pause = Math.max(milliseconds, IDLE_RATIO * (performance.now() - started));
    if (timer !== undefined) timer = setTimeout(() => void round(), pause);
  };
  timer = setTimeout(() => void round(), firstWait);
  return () => {
    clearTimeout(timer);
    timer = undefined;
  };
}
