// From data to pixels and back, with round ticks and a quiet grid.

import { colour } from "./colours.js";
import { lines, short, write } from "./sheet.js";

const TICK_DIGITS = 7; // enough to tell 2,007.5 from 2,008

export class Axes {
  /** `area` is the box in pixels, and `extent` is [left, right, bottom, top] in the data. */
  constructor(area, extent) {
    this.area = area;
    this.extent = extent;
  }

  toPixels = ([x, y]) => {
    const [left, right, bottom, top] = this.extent;
    return [
      this.area.left + (this.area.width * (x - left)) / (right - left),
      this.area.top + (this.area.height * (top - y)) / (top - bottom),
    ];
  };

  /** The data at a place whose coordinates run from 0 to 1, across and down the area. */
  toData([across, down]) {
    const [left, right, bottom, top] = this.extent;
    return [left + across * (right - left), top - down * (top - bottom)];
  }

  drawGrid(pen) {
    const [left, right, bottom, top] = this.extent;
    const rule = (...ends) => lines(pen, [ends.map(this.toPixels)], colour("ink"), 1, 0.07);
    for (const x of ticks(left, right, this.area.width / 80)) {
      rule([x, bottom], [x, top]);
      const [across, down] = this.toPixels([x, bottom]);
      write(pen, short(x, TICK_DIGITS), across, down + 11);
    }
    for (const y of ticks(bottom, top, this.area.height / 60)) {
      rule([left, y], [right, y]);
      const [across, down] = this.toPixels([left, y]);
      write(pen, short(y, TICK_DIGITS), across - 6, down, { align: "right" });
    }
  }
}

/** About `count` multiples of 1, 2 or 5 times a power of ten. */
function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => 1.4 * each * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}
