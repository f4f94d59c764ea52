// A chessboard with a queen in each row, and a line between each two that attack each other.

import { colour, css, mix } from "./colours.js";
import { Pointer } from "./pointer.js";
import { box, dot, lines, Sheet, squareIn } from "./sheet.js";

// A crown in a square of side 24.
const QUEEN = new Path2D(
  "M3.5 8.5l4 4.5L8.5 6l2.3 6.5L12 4.5l1.2 8L15.5 6l1 7 4-4.5-2.5 9H6zM6 18.7h12v2H6z",
);

export class Board {
  #sheet = new Sheet("The board", (...canvas) => this.#board && this.#paint(...canvas));
  #pointer;
  #board;
  element = this.#sheet.element;

  /** `pick(row, column)` hears of each square that the user chooses. */
  constructor(pick) {
    this.#pointer = new Pointer(this.#sheet, (place) => {
      const [column, row] = place.map((share) => Math.floor(share * this.#board.side));
      pick(row, column);
    });
  }

  /** `board` has its `side`, the `queens`, those `pinned`, and the `attacks` between squares. */
  show(board) {
    this.#board = board;
    this.#pointer.cells = [board.side, board.side];
    this.#sheet.redraw();
  }

  #paint(pen, width, height) {
    const { side, queens, pinned, attacks } = this.#board;
    const area = squareIn(width, height);
    const pitch = area.width / side;
    const centre = ([row, column]) => [
      area.left + pitch * (column + 0.5),
      area.top + pitch * (row + 0.5),
    ];
    drawSquares(pen, area, side);
    lines(
      pen,
      attacks.map((pair) => pair.map(centre)),
      colour("class-0"),
      1 + pitch / 16,
      0.7,
    );
    const attacked = new Set(attacks.flat().map(([row]) => row));
    for (const square of queens) {
      const isPinned = pinned.some(([row]) => row === square[0]);
      const ink = isPinned ? "ink" : attacked.has(square[0]) ? "class-0" : "accent";
      drawQueen(pen, ...centre(square), pitch, colour(ink));
    }
    this.#pointer.draw(pen, area);
  }
}

function drawSquares(pen, area, side) {
  const pitch = area.width / side;
  const shades = [0.05, 0.17].map((share) => css(mix(colour("card"), colour("accent"), share)));
  pen.save();
  box(pen, area, 8);
  pen.clip();
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      pen.fillStyle = shades[(row + column) % 2];
      pen.fillRect(area.left + pitch * column, area.top + pitch * row, pitch + 0.5, pitch + 0.5);
    }
  }
  pen.restore();
}

function drawQueen(pen, x, y, pitch, ink) {
  dot(pen, x, y, 0.41 * pitch, ink);
  pen.save();
  pen.translate(x, y);
  pen.scale(pitch / 38, pitch / 38);
  pen.translate(-12, -13);
  pen.fillStyle = css(colour("card"));
  pen.fill(QUEEN);
  pen.restore();
}
