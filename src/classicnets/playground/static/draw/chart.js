// Curves that grow as a run goes on.

import { card, h } from "../ui/dom.js";
import { Axes } from "./axes.js";
import { colour, css } from "./colours.js";
import { dot, lines, Sheet, write } from "./sheet.js";

const INKS = ["accent", "class-2"];
const NOTHING_YET = "The curve grows here as the run goes on.";

export class Chart {
  #curves = [];
  #title = h("span");
  #unit = h("small");
  #sheet;
  #legend = h("div", { class: "legend" });

  constructor(place, title) {
    this.retitle(title);
    this.#sheet = new Sheet(title, (...canvas) => this.#paint(...canvas));
    this.card = card(place, [this.#title, this.#unit], this.#sheet.element, this.#legend);
  }

  retitle(title) {
    this.#title.textContent = title;
  }

  /** `curves` has a list of [x, y] points for each name, and `unit` says what x counts. */
  show(curves = {}, unit) {
    this.#curves = Object.values(curves).filter((points) => points.length);
    this.#unit.textContent = `by ${unit}`;
    const names = Object.keys(curves).length > 1 ? Object.keys(curves) : [];
    this.#legend.replaceChildren(...names.map((name, i) => h("span", { colour: INKS[i] }, name)));
    this.#sheet.redraw();
  }

  #paint(pen, width, height) {
    if (!this.#curves.length) return write(pen, NOTHING_YET, width / 2, height / 2, { size: 13 });
    const area = { left: 40, top: 6, width: width - 58, height: height - 26 };
    const axes = new Axes(area, extentOf(this.#curves.flat()));
    axes.drawGrid(pen);
    this.#curves.forEach((points, i) => {
      const path = points.map(axes.toPixels);
      if (i === 0) shadeUnder(pen, path, area, colour(INKS[i]));
      lines(pen, [path], colour(INKS[i]), 1.8);
      dot(pen, ...path.at(-1), 3.5, colour(INKS[i]), colour("card"), 1.5);
    });
  }
}

/** Room for the points, from zero if none is below it. */
function extentOf(points) {
  const heights = points.map(([, y]) => y);
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const margin = 0.08 * (high - low || Math.abs(high) || 1);
  const right = Math.max(4, ...points.map(([x]) => x));
  return [0, right, low < 0 ? low - margin : 0, high + margin];
}

function shadeUnder(pen, path, { top, height }, ink) {
  const shade = pen.createLinearGradient(0, top, 0, top + height);
  shade.addColorStop(0, css(ink, 0.2));
  shade.addColorStop(1, css(ink, 0));
  pen.beginPath();
  pen.moveTo(path[0][0], top + height);
  for (const point of path) pen.lineTo(...point);
  pen.lineTo(path.at(-1)[0], top + height);
  pen.fillStyle = shade;
  pen.fill();
}
