// What a unit or a whole net answers at each place of the plane, as a wash of colour.

import { classColour, colour, mix, signed } from "./colours.js";

const scratch = new OffscreenCanvas(1, 1);

/** The server sends a square of values from 0 to 1 as bytes in base 64, the top row first. */
const decode = (text) => Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** One unit's activations, from orange at their lowest to blue at their highest. */
export function drawActivations(pen, area, field) {
  wash(
    pen,
    area,
    decode(field).map((byte) => signed(0.9 * (byte / 127.5 - 1))),
  );
}

/** The winning class at each place, the stronger the surer the net is. */
export function drawAnswers(pen, area, { winners, margins }) {
  const sureness = decode(margins);
  const tint = (winner, i) => mix(colour("card"), classColour(winner), sureness[i] / 700);
  wash(pen, area, decode(winners).map(tint));
}

function wash(pen, { left, top, width, height }, colours) {
  const side = Math.sqrt(colours.length);
  const image = new ImageData(side, side);
  image.data.fill(255);
  colours.forEach((parts, i) => image.data.set(parts, 4 * i));
  scratch.width = scratch.height = side;
  scratch.getContext("2d").putImageData(image, 0, 0);
  // The outer samples lie on the area's edges, which is half a pixel inside the image.
  pen.drawImage(scratch, 0.5, 0.5, side - 1, side - 1, left, top, width, height);
}
