// Seeded noise, so that every sample has the same values.

/** How much of a deviation is left one reading later. */
const MEMORY = 0.85;

/** Each call gives the next of a series of factors that wander around 1, with a standard deviation of `spread`. */
export function wander(seed: string, spread: number): () => number {
  let state = Buffer.from(seed).reduce((hash, byte) => (hash * 131 + byte) % 0x7ffffffe, 0) + 1;
  const uniform = (): number => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  // Nearly normal, with a variance of 1.
  const shock = (): number => 2 * (uniform() + uniform() + uniform() - 1.5);
  let deviation = shock();
  return () => {
    deviation = MEMORY * deviation + Math.sqrt(1 - MEMORY ** 2) * shock();
    return Math.exp(spread * deviation);
  };
}
