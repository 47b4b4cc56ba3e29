import type { Scale } from '../../src-main/common/time-scale.ts';
import { zone } from '../state/times.svelte.ts';
import { AXIS_FONT, PLOT_LEFT } from './plot.ts';

export interface Caption {
  title: string;
  /** Lines under the title. */
  details: string[];
  legend: { text: string; colour: string }[];
}

const [LINE, MARGIN, LEAST_WIDTH] = [18, 16, 640];

/** A PNG of a chart's canvas, with its time axis and all that it takes to read it elsewhere. */
export async function pictureOf(
  canvas: HTMLCanvasElement,
  scale: Scale,
  { title, details, legend }: Caption,
): Promise<Uint8Array> {
  const style = getComputedStyle(canvas);
  const [own, height] = [canvas.width / devicePixelRatio, canvas.height / devicePixelRatio];
  const width = Math.max(own, LEAST_WIDTH);
  const above = details.flatMap(
    (text) => text.match(new RegExp(`.{1,${Math.floor((width - 2 * MARGIN) / 6.5)}}`, 'gu')) ?? [],
  );
  const top = MARGIN + LINE * (1 + above.length);
  const picture = new OffscreenCanvas(
    width * devicePixelRatio,
    (top + height + LINE * (legend.length + 1) + MARGIN) * devicePixelRatio,
  );
  const context = picture.getContext('2d');
  if (!context) throw new Error('The chart is too large for a picture.');
  const write = (text: string, colour: string, x: number, y: number): void => {
    context.fillStyle = style.getPropertyValue(colour);
    context.fillText(text, x, y, width - x);
  };
  context.fillStyle = style.getPropertyValue('--background');
  context.fillRect(0, 0, picture.width, picture.height);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.drawImage(canvas, 0, top, own, height);
  Object.assign(context, { font: '600 13px "Inter Variable"', textBaseline: 'top' });
  write(title, '--text', MARGIN, MARGIN);
  context.font = AXIS_FONT;
  for (const [place, text] of above.entries()) write(text, '--muted', MARGIN, MARGIN + LINE * (place + 1));
  for (const { x, label } of scale.ticks(zone()).filter((tick) => tick.x < scale.width - 48))
    write(`╵${label}`, '--muted', PLOT_LEFT + x - 3, top + height);
  for (const [place, { text, colour }] of legend.entries())
    write(text, colour, PLOT_LEFT, top + height + LINE * (place + 1.25));
  return new Uint8Array(await (await picture.convertToBlob()).arrayBuffer());
}
