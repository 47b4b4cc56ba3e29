import { exists } from '../archive/disk.ts';

interface Sides {
  file: string;
  other?: string;
  baselineSource?: string;
  againstSource?: string;
}

/** Reads `FILE::SOURCE`. A file whose own name has `::` in it stays whole. */
export function withSourcesApart<Request extends Sides>(request: Request): Request {
  const split = (operand: string): (string | undefined)[] => {
    const at = exists(operand)
      ? undefined
      : [...operand.matchAll(/::/g)].findLast(({ index }, place) => place === 0 || exists(operand.slice(0, index)));
    return at ? [operand.slice(0, at.index), operand.slice(at.index + 2)] : [operand];
  };
  const [file, baselineSource = request.baselineSource] = split(request.file);
  const [other, againstSource = request.againstSource] = request.other === undefined ? [] : split(request.other);
  return { ...request, file, other, baselineSource, againstSource };
}
