// A report's style and script, which lie in the page itself.

export const STYLE = `
:root { color-scheme: light dark; --muted: light-dark(#5b6472, #9ba3b0); --rule: light-dark(#e1e4e9, #2c3038); --event: light-dark(#7a4fc9, #b89bf5) }
body { max-width: 1120px; margin: 32px auto; padding: 0 24px; background: light-dark(#fff, #15171b); color: light-dark(#1a1d23, #e7e9ed); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 22px } h2 { margin: 32px 0 8px; font-size: 17px } h3 { margin: 0 8px 0 0; display: inline; font-size: 14px }
p { margin: 4px 0 } .muted, code, summary, tr:first-child th, .plots span { color: var(--muted) } code { font-size: 12px } summary { margin: 8px 0; cursor: pointer }
.warning { padding: 6px 12px; background: light-dark(#fdf3dd, #2b2416) } pre { overflow: auto }
table { width: 100%; border-collapse: collapse; font-size: 13px } th, td { padding: 3px 0 3px 12px; font-weight: 400; text-align: left; vertical-align: top } tr > :first-child { padding-left: 0 }
.list tr { border-bottom: 1px solid var(--rule) } .numbers :is(td, th):nth-child(n+3), .chart :is(td, th + th) { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
figure { margin: 0; padding: 12px 0; border-bottom: 1px solid var(--rule); break-inside: avoid }
.chart { display: flex; flex-wrap: wrap; gap: 8px 20px; align-items: start; margin-top: 12px } .chart table { flex: 1 0 340px; width: 0; table-layout: fixed; font-size: 12px } .chart th + th { width: 72px } .chart :is(td, th) { padding-block: 1px }
.plots { position: relative; flex: 4 0 380px; margin-left: 72px; font-size: 11px; white-space: nowrap } .plot { position: relative; margin-bottom: 6px } .plot svg { display: block; width: 100%; height: 110px; overflow: visible }
.plot span { position: absolute; right: calc(100% + 6px); translate: 0 -50% } .plot em { position: absolute; top: 0; left: 4px } .times { position: relative; height: 16px } .times span { position: absolute; padding-left: 3px; border-left: 1px solid var(--rule) }
.plots b { position: absolute; inset-block: 0 22px; border-left: 1px solid var(--muted) }
path { fill: none; stroke: currentColor; stroke-width: 1.25; stroke-linecap: round; stroke-linejoin: round; vector-effect: non-scaling-stroke } .dashed { stroke-dasharray: 4 3 } .dots { stroke-width: 4 } .grid { color: var(--rule); stroke-width: 1 }
.event { color: var(--event); fill: var(--event); fill-opacity: .1; stroke-width: 1; stroke-dasharray: 3 3 } .heat path { stroke-width: 1; stroke-linecap: butt; vector-effect: none }
i { display: inline-block; width: 12px; margin-right: 6px; border-top: 3px solid; vertical-align: middle } td svg { display: block; margin-left: auto }
.c0, .heat { color: light-dark(#0072b2, #56b4e9) } .c1 { color: light-dark(#a86400, #e69f00) } .c2 { color: light-dark(#007a5a, #3dcb9a) } .c3 { color: light-dark(#b0478a, #e58fc4) }
.c4 { color: var(--event) } .c5 { color: light-dark(#bd3a0a, #ff8a5c) } .c6 { color: var(--muted) } .c7 { color: light-dark(#6b7a00, #c5d152) }
`;

export const SCRIPT = `
for (const chart of document.querySelectorAll('.chart')) {
  const [points, plots, line] = [JSON.parse(chart.dataset.points), chart.querySelector('.plots'), chart.querySelector('.plots b')];
  const cells = chart.querySelectorAll('.time, .hovered');
  if (points.length === 0) continue;
  plots.addEventListener('pointermove', ({ clientX }) => {
    const { left, width } = plots.getBoundingClientRect();
    const distance = ([x]) => Math.abs(x - (100 * (clientX - left)) / width);
    const [x, ...texts] = points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    line.hidden = false;
    line.style.left = x + '%';
    cells.forEach((cell, place) => (cell.textContent = texts[place]));
  });
}
`;
