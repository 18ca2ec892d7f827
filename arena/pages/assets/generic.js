// The drawing of a game that brings none: its state, laid out by the shape of its JSON.

import { h, number, who, words } from "./kit.js";

const isPlain = (value) => value === null || typeof value !== "object";

function shown(value, names) {
  if (typeof value === "string" && value.includes("\n")) return h("pre.scrolling", { tabindex: 0 }, value);
  if (typeof value === "string") return Object.hasOwn(names, value) ? who(value, names[value]) : value;
  if (typeof value === "number") return number(value);
  if (isPlain(value)) return value === null || value === undefined ? "–" : value ? "yes" : "no";
  if (!Array.isArray(value)) return fields(value, names);
  if (value.length === 0) return "–";
  if (value.some((item) => isPlain(item) || Array.isArray(item))) {
    return h(
      "span.items",
      value.map((item) => h("span", shown(item, names))),
    );
  }
  const columns = [...new Set(value.flatMap(Object.keys))];
  const row = (item) =>
    h(
      "tr",
      columns.map((column) => h("td", shown(item[column] ?? null, names))),
    );
  const head = h(
    "tr",
    columns.map((column) => h("th", words(column))),
  );
  return h("div.scrolling", { tabindex: 0 }, h("table", h("thead", head), h("tbody", value.map(row))));
}

function fields(object, names) {
  const label = (key) => (Object.hasOwn(names, key) ? shown(key, names) : words(key));
  const field = ([key, value]) => {
    const isWide = isPlain(value) ? String(value).includes("\n") : !Object.values(value).every(isPlain);
    return h("div", { class: isWide && "wide" }, h("dt", label(key)), h("dd", shown(value, names)));
  };
  return h("dl.fields", Object.entries(object).map(field));
}

/** @param {import("./kit.js").Scene} scene */
export function draw({ state, secrets, names, toAct, latest, talk }) {
  const player = ([seat, name]) =>
    h(
      "section.card",
      { class: toAct.includes(seat) && "acting" },
      h("h3", who(seat, name), toAct.includes(seat) && h("span.tag", "to act")),
      talk[seat] && h("q.muted", talk[seat]),
      secrets[seat] && fields(secrets[seat], names),
    );
  const own = Object.keys(Object.values(secrets)[0] ?? {});
  const shared = Object.fromEntries(Object.entries(state).filter(([key]) => !own.includes(key)));
  return h(
    "div.generic",
    h("p.headline", latest.map((event) => event.text.split("\n")[0].replace(/\.$/, "")).join(". ")),
    h("div.players", Object.entries(names).map(player)),
    Object.keys(shared).length > 0 && h("section.card", fields(shared, names)),
  );
}

export const withoutRules = () =>
  h("p.card.empty", "This match was played under rules that this arena does not have, so only its log is shown.");
