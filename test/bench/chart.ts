// Draws the chart of docs/performance.md.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/files.ts';

const [WIDTH, LEFT, TOP, ROW] = [720, 250, 44, 26];

/** A bar for each `[title, ratio]`, and a line where Cambium and dendro are level. */
export function drawRatios(ratios) {
  const scale = (WIDTH - LEFT - 60) / Math.max(...ratios.map(([, ratio]) => ratio));
  const [level, bottom] = [Math.round(LEFT + scale), TOP + ratios.length * ROW];
  const bars = ratios.map(([title, ratio], place) => {
    const [y, length] = [TOP + place * ROW, Math.round(ratio * scale)];
    return `<text x="${LEFT - 10}" y="${y + 14}" text-anchor="end">${title.replaceAll('`', '')}</text>
<rect x="${LEFT}" y="${y}" width="${length}" height="${ROW - 8}" rx="2" fill="${ratio < 1 ? '#b8bfbb' : '#3d8b5f'}"/>
<text x="${Math.max(LEFT + length, level) + 8}" y="${y + 14}">${ratio.toFixed(1)}×</text>`;
  });
  writeFileSync(
    join(ROOT, 'docs/images/jobs.svg'),
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 12}" font-family="sans-serif" font-size="13" fill="#1d2420">
<rect width="100%" height="100%" rx="6" fill="#fff"/>
${bars.join('\n')}
<path d="M${level} ${TOP - 12}V${bottom}" stroke="#1d2420" stroke-dasharray="3 3"/>
<text x="${level}" y="${TOP - 20}" text-anchor="middle">As fast as dendro</text>
</svg>
`,
  );
}
