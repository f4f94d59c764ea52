// The schedule of an annealing run.

import { group } from "./dom.js";
import { wide } from "./form.js";

export function coolingControls(form) {
  const temperatures = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5];
  return group(
    "Cooling",
    wide(form.slider("hot", "First temperature", temperatures)),
    wide(form.slider("cold", "Last temperature", temperatures)),
    wide(form.slider("sweeps", "Sweeps", [10, 30, 100, 300, 1000, 3000])),
  );
}
