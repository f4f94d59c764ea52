// What every page says about its run: the counters, the arithmetic and the notices.

import { byId, h } from "../ui/dom.js";

const notices = { run: [], trouble: [], compiling: [] };
let shownNotices;

/** Not a mistake: something that the user has yet to do. */
export class Hint extends Error {}

/** Writes out a frame, or clears the panels if there is none. */
export function showFrame(frame) {
  byId("readouts").replaceChildren(
    ...Object.entries(frame?.readouts ?? {}).map(([name, value]) =>
      h("div", {}, h("dt", {}, name), h("dd", { "data-readout": name }, value)),
    ),
  );
  byId("work-title").textContent = frame?.working.title ?? "";
  byId("working").replaceChildren(...(frame?.working.groups ?? []).map(workedGroup));
  showNotices({ run: frame?.notices ?? [], trouble: [] });
}

export function showTrouble(error) {
  const [tone, title] =
    error instanceof Hint ? ["news", "To begin"] : ["error", "That did not work"];
  showNotices({ trouble: [{ tone, title, text: error.message }] });
}

export function showCompiling(text) {
  showNotices({ compiling: text ? [{ tone: "news", title: "One moment", text }] : [] });
}

function workedGroup([heading, lines]) {
  return h("section", {}, h("h3", {}, heading), h("div", {}, ...lines.map(workedLine)));
}

/** A line of arithmetic, with what it comes to in bold. */
function workedLine(line) {
  const [, working, result] = line.match(/^([^,]* [=≈] )(−?[\d.]+)$/) ?? [null, line, ""];
  return h("p", {}, working, h("b", {}, result));
}

function showNotices(changes) {
  const all = Object.values(Object.assign(notices, changes)).flat();
  // A screen reader speaks whatever is replaced, so the same words are left alone.
  if (JSON.stringify(all) === shownNotices) return;
  shownNotices = JSON.stringify(all);
  byId("notices").replaceChildren(
    ...all.map(({ tone, title, text }) =>
      h("p", { class: `notice ${tone}` }, h("b", {}, title), " ", text),
    ),
  );
}
