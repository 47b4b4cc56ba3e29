// Ways to damage a file. Each returns the new bytes, and says which pages it touched.

const PAGE = 4096;
const pageAt = (offset) => Math.floor(offset / PAGE) + 1;

/** Half of all damage goes to the pages that hold the file together, which chance alone would seldom hit. */
function somePage(bytes, random) {
  const all = Array.from({ length: bytes.length / PAGE }, (_, index) => index);
  const structural = all.filter((index) => index < 2 || [2, 5, 10, 13].includes(bytes[index * PAGE]));
  const choices = random() < 0.5 ? structural : all;
  return choices[Math.floor(random() * choices.length)];
}

function overwriting(fill) {
  return (bytes, random) => {
    const pages = Array.from({ length: 1 + Math.floor(random() ** 2 * 4) }, () => somePage(bytes, random));
    const copy = Buffer.from(bytes);
    for (const page of pages) for (let at = page * PAGE; at < (page + 1) * PAGE; at++) copy[at] = fill(random);
    return { bytes: copy, isTouched: (page) => pages.includes(page - 1) };
  };
}

export const DAMAGE = {
  Cut(bytes, random) {
    const length = Math.floor(random() * bytes.length);
    return { bytes: bytes.subarray(0, length), isTouched: (page) => page >= pageAt(length) };
  },
  'Flipped bytes'(bytes, random) {
    // A page's header and cell pointers are at its start.
    const offsets = Array.from(
      { length: 1 + Math.floor(random() ** 2 * 8) },
      () => somePage(bytes, random) * PAGE + Math.floor(random() * (random() < 0.3 ? 112 : PAGE)),
    );
    const copy = Buffer.from(bytes);
    for (const at of offsets) copy[at] ^= 1 + Math.floor(random() * 255);
    return { bytes: copy, isTouched: (page) => offsets.some((at) => pageAt(at) === page) };
  },
  'Zeroed pages': overwriting(() => 0),
  'Pages of noise': overwriting((random) => random() * 256),
};
