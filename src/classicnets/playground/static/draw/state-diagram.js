// Every state of a tiny net, with energy falling down the page and an arrow for each move.

import { colour } from "./colours.js";
import { Pointer } from "./pointer.js";
import { box, fillWith, lines, Sheet, short, strokeWith, write } from "./sheet.js";

const MARGIN = 58; // for the energies

export class StateDiagram {
  #sheet = new Sheet("The state diagram", (...canvas) => this.#graph && this.#paint(...canvas));
  #pointer;
  #graph;
  #path;
  element = this.#sheet.element;

  /** `choose(state)` hears of the number of the state that the user picks. */
  constructor(choose) {
    this.#pointer = new Pointer(this.#sheet, ([across, down]) => {
      const { levels } = this.#graph;
      const { states } = levels[Math.floor(down * levels.length)];
      choose(states[Math.floor(across * states.length)]);
    });
  }

  /** `graph` has `names`, `levels`, `moves` and `sinks`. `path` is the states walked so far. */
  show(graph, path) {
    this.#graph = graph;
    this.#path = path;
    if (graph) this.#pointer.cells = [widest(graph.levels), graph.levels.length];
    this.#sheet.redraw();
  }

  #paint(pen, width, height) {
    const { names, levels, moves, sinks } = this.#graph;
    const area = { left: MARGIN, top: 0, width: width - MARGIN, height };
    const pitch = height / levels.length;
    const half = [
      Math.min(9 + 4.5 * names[0].length, area.width / widest(levels) / 2.1),
      Math.min(13, pitch / 2.3),
    ];
    const centres = [];
    levels.forEach(({ energy, states }, depth) => {
      const y = pitch * (depth + 0.5);
      lines(
        pen,
        [
          [
            [MARGIN, y],
            [width, y],
          ],
        ],
        colour("ink"),
        1,
        0.06,
      );
      write(pen, `E = ${short(energy, 3)}`, 0, y, { align: "left" });
      // Lone states lean to alternate sides, so that a long arrow does not hide behind them.
      const lean = (depth % 2 ? 0.22 : -0.22) / states.length;
      states.forEach((state, i) => {
        centres[state] = [MARGIN + area.width * ((i + 0.5) / states.length + lean), y];
      });
    });
    for (const [from, to] of moves) arrow(pen, centres[from], centres[to], half, "muted", 1);
    this.#path.slice(1).forEach((to, i) => {
      arrow(pen, centres[this.#path[i]], centres[to], half, "accent", 2.6);
    });
    names.forEach((name, state) => {
      const look = { here: state === this.#path.at(-1), sink: sinks[state] };
      drawState(pen, name, centres[state], half, look);
    });
    this.#pointer.draw(pen, area);
  }
}

const widest = (levels) => Math.max(...levels.map(({ states }) => states.length));

function drawState(pen, name, [x, y], [across, down], { here, sink }) {
  box(pen, { left: x - across, top: y - down, width: 2 * across, height: 2 * down }, down);
  fillWith(pen, colour(here ? "accent" : "card"));
  strokeWith(pen, colour(sink ? "good" : "muted"), sink ? 3 : 1);
  const size = Math.min(12.5, 1.7 * down, (2.8 * across) / name.length);
  write(pen, name, x, y + 0.5, { ink: colour(here ? "card" : "ink"), size, weight: 600 });
}

/** An arrow that stops at the edge of the state that it leads to. */
function arrow(pen, from, to, [across, down], ink, width) {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const back = ([x, y], length, turn = 0) => [
    x - length * Math.cos(angle + turn),
    y - length * Math.sin(angle + turn),
  ];
  const edge = Math.min(across / Math.abs(Math.cos(angle)), down / Math.abs(Math.sin(angle)));
  const tip = back(to, edge + 3);
  const head = [back(tip, 5 + width, 0.45), tip, back(tip, 5 + width, -0.45)];
  lines(pen, [[from, tip], head], colour(ink), width, width > 1 ? 1 : 0.55);
}
