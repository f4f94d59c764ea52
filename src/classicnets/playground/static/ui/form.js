// Controls that are bound to a page's settings.

import { button, h } from "./dom.js";

export class Form {
  #refreshers = [];
  #onChange;

  constructor(values, onChange) {
    this.values = values;
    this.#onChange = onChange;
  }

  /** Changes some settings, as if by hand. */
  set(changes) {
    Object.assign(this.values, changes);
    this.refresh();
    this.#onChange(changes);
  }

  refresh() {
    for (const refresh of this.#refreshers) refresh(this.values);
  }

  /** Calls `refresh` with the settings, now and after every change. */
  watch(refresh) {
    this.#refreshers.push(refresh);
    refresh(this.values);
  }

  /** The elements, which show only while the settings pass the test. */
  when(test, ...elements) {
    this.watch((values) => elements.forEach((element) => (element.hidden = !test(values))));
    return elements;
  }

  /** A menu. `choices` gives the [value, text] pairs, which may depend on the settings. */
  select(name, label, choices) {
    const current = () => (Array.isArray(choices) ? choices : choices(this.values));
    const menu = h("select", {
      name,
      onchange: () => this.set({ [name]: current()[menu.selectedIndex][0] }),
    });
    this.watch((values) => {
      menu.replaceChildren(...current().map(([, text]) => h("option", {}, text)));
      menu.selectedIndex = current().findIndex(([value]) => value === values[name]);
    });
    return h("label", { class: "field" }, h("span", {}, label), menu);
  }

  /** A slider that stops at each of `stops`. */
  slider(name, label, stops, spell = String) {
    const output = h("b");
    const input = h("input", { name, type: "range", min: 0, max: stops.length - 1 });
    input.addEventListener("input", () => this.set({ [name]: stops[input.value] }));
    this.watch((values) => {
      input.value = stops.indexOf(values[name]);
      input.ariaValueText = output.textContent = spell(values[name]);
    });
    return h("label", { class: "field" }, h("span", {}, label, output), input);
  }

  /** A button for each [value, content] pair, of which the chosen one is pressed. */
  options(name, label, choices, look = "segments") {
    const all = choices.map(([value, content, attributes]) =>
      button(content, () => this.set({ [name]: value }), attributes),
    );
    this.watch((values) => {
      choices.forEach(([value], i) => (all[i].ariaPressed = String(value === values[name])));
    });
    return h("div", { class: look, role: "group", "aria-label": label }, ...all);
  }
}

export function wide(field) {
  field.classList.add("wide");
  return field;
}

export function range(first, last) {
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

export const percent = (share) => `${Math.round(100 * share)}%`;
