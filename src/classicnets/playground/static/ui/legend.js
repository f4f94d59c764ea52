// The name of each class, beside its colour.

import { classColourName } from "../draw/colours.js";
import { h } from "./dom.js";

export class Legend {
  element = h("div", { class: "legend" });

  /** `names` has a name under the number of each colour. */
  show(names = {}) {
    const entry = ([index, name]) => h("span", { colour: classColourName(Number(index)) }, name);
    this.element.replaceChildren(...Object.entries(names).map(entry));
  }
}
