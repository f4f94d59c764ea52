// Adding and removing hidden layers and their units.

import { button, h } from "./dom.js";

const MOST_LAYERS = 4;
const MOST_UNITS = 8;

/** A stepper for the number of layers, and one for each layer, bound to the `hidden` setting. */
export function layerEditor(form) {
  const resize = (layer, units) => {
    form.set({ hidden: form.values.hidden.with(layer, clamp(units, 1, MOST_UNITS)) });
  };
  const deepen = (count) => {
    form.set({ hidden: [...form.values.hidden, 4].slice(0, clamp(count, 0, MOST_LAYERS)) });
  };
  const depth = stepper("hidden layers", deepen);
  const widths = Array.from({ length: MOST_LAYERS }, (_, layer) =>
    stepper(`units in layer ${layer + 1}`, (units) => resize(layer, units)),
  );
  const unitsLabel = h("span", {}, "Units");
  form.watch(({ hidden }) => {
    depth.show(hidden.length);
    widths.forEach((width, layer) => width.show(hidden[layer]));
    unitsLabel.hidden = hidden.length === 0;
  });
  return [h("span", {}, "Layers"), depth.element, unitsLabel, ...widths.map((w) => w.element)];
}

function stepper(noun, choose) {
  const output = h("output", { "aria-label": noun });
  const by = (change) => () => choose(Number(output.value) + change);
  const element = h(
    "div",
    { class: "stepper" },
    button("−", by(-1), { "aria-label": `Fewer ${noun}` }),
    output,
    button("+", by(+1), { "aria-label": `More ${noun}` }),
  );
  const show = (count) => {
    element.hidden = count === undefined;
    output.value = count;
  };
  return { element, show };
}

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
