// A few units in a ring, each joined to every other, with their weights and activations.

import { classColour, colour } from "./colours.js";
import { Pointer } from "./pointer.js";
import { box, dot, fillWith, lines, Sheet, short, squareIn, strokeWith, write } from "./sheet.js";

const RADIUS = 27;

export class TinyNet {
  #sheet = new Sheet("The units", (...canvas) => this.#net && this.#paint(...canvas));
  #pointer;
  #net;
  element = this.#sheet.element;

  /** `flip(unit)` hears of the unit nearest to where the user points. */
  constructor(flip) {
    this.#pointer = new Pointer(this.#sheet, ([x, y]) => {
      const distances = ring(this.#net.state.length).map(([u, v]) => Math.hypot(u - x, v - y));
      flip(distances.indexOf(Math.min(...distances)));
    });
    this.#pointer.cells = [5, 5];
  }

  /** `net` has `weights`, `biases`, the `state`, and perhaps the unit that is `firing`. */
  show(net) {
    this.#net = net;
    this.#sheet.redraw();
  }

  #paint(pen, width, height) {
    const { weights, biases, state, firing } = this.#net;
    const area = squareIn(width, height);
    const centres = ring(state.length).map(([x, y]) => [
      area.left + x * area.width,
      area.top + y * area.height,
    ]);
    const links = centres.flatMap((from, i) =>
      centres.slice(0, i).map((to, j) => ({ from, to, weight: weights[i][j] })),
    );
    for (const link of links) drawLink(pen, link);
    centres.forEach(([x, y], unit) => {
      const on = state[unit] > 0;
      if (unit === firing) dot(pen, x, y, RADIUS + 5, colour("card"), colour("accent"), 3);
      dot(pen, x, y, RADIUS, colour(on ? "ink" : "card"), colour("ink"), 1.5);
      const style = { ink: colour(on ? "card" : "ink"), size: 20, weight: 650 };
      write(pen, String(state[unit]), x, y + 1, style);
      const outwards = y < height / 2 ? -1 : 1;
      const label = `unit ${unit + 1} · bias ${short(biases[unit])}`;
      write(pen, label, x, y + outwards * (RADIUS + 17), { size: 12 });
    });
    this.#pointer.draw(pen, area);
  }
}

/** Places from 0 to 1, clockwise from the upper left. */
function ring(count) {
  return Array.from({ length: count }, (_, unit) => {
    const angle = (2 * Math.PI * (unit - 0.5)) / count;
    return [0.5 + 0.37 * Math.sin(angle), 0.49 - 0.35 * Math.cos(angle)];
  });
}

function drawLink(pen, { from, to, weight }) {
  if (!weight) return;
  const ink = classColour(+(weight > 0));
  lines(pen, [[from, to]], ink, 1 + 5 * Math.tanh(Math.abs(weight) / 3), 0.75);
  const [x, y] = from.map((start, axis) => start + 0.38 * (to[axis] - start));
  box(pen, { left: x - 19, top: y - 11, width: 38, height: 22 }, 11);
  fillWith(pen, colour("card"));
  strokeWith(pen, ink, 1.2);
  write(pen, short(weight, 3), x, y + 0.5, { ink: colour("ink"), size: 12, weight: 600 });
}
