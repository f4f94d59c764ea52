// The order in which a Hopfield net's units fire.

import { wide } from "./form.js";

export function updateChoice(form, ...others) {
  const updates = [
    ["random", "one at a time, shuffled"],
    ["asynchronous", "one at a time, in order"],
    ...others,
  ];
  return wide(form.select("update", "Units fire", updates));
}
