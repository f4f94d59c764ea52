// Making elements. Strings always become text nodes, so a user's words are never markup.

export const byId = (id) => document.getElementById(id);

/** An element. An attribute such as `onclick` adds a listener, and `colour` sets --colour. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "colour") element.style.setProperty("--colour", `var(--${value})`);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, ...[label].flat());
}

export function buttons(actions) {
  const all = Object.entries(actions).map(([label, action]) => button(label, action));
  return h("div", { class: "buttons" }, ...all);
}

/** A titled card for one of the stage's places: "main", "side" or "chart". */
export function card(place, title, body, ...tools) {
  const header = h("header", {}, h("h2", {}, ...[title].flat()), ...tools);
  return h("section", { class: `card ${place}` }, header, body);
}

export function group(title, ...fields) {
  return h("fieldset", {}, h("legend", {}, title), ...fields);
}

export function table(columns, rows) {
  const line = (tag, cells) => h("tr", {}, ...cells.map((cell) => h(tag, {}, cell)));
  const body = h("tbody", {}, ...rows.map((row) => line("td", row)));
  return h("table", {}, h("thead", {}, line("th", columns)), body);
}
