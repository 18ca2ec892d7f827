// /matches: the matches that the address asks for, newest first.

import { Refusal } from "./api.js";
import { h, render } from "./dom.js";
import { form } from "./kit.js";
import { catalogue, keepMatches } from "./lists.js";

/**
 * One tournament has hundreds of matches, so those are left out unless the address asks for some.
 * @returns {Record<string, string>}
 */
function filterOf(query) {
  const isNarrowed = ["agent", "tournament", "in_tournament"].some((name) => query.has(name));
  const chosen = [...query].filter(([, value]) => value);
  return { ...(!isNarrowed && { in_tournament: "false" }), ...Object.fromEntries(chosen) };
}

function filters(filter, games) {
  const choice = (name, label, options) => {
    const option = ([value, words]) => h("option", { value, selected: value === (filter[name] ?? "") }, words);
    return h("select", { name, "aria-label": label }, Object.entries(options).map(option));
  };
  const titles = Object.fromEntries(games.map(({ name, rules }) => [name, rules.name]));
  return form(
    "form.buttons",
    (fields) => location.assign(`?${new URLSearchParams(/** @type {any} */ (fields))}`),
    h("input", { type: "search", name: "agent", value: filter.agent, placeholder: "Agent", "aria-label": "Agent" }),
    choice("game", "Game", { "": "Every game", ...titles }),
    choice("status", "Status", { "": "Live or over", live: "Live", over: "Over" }),
    choice("in_tournament", "Tournaments", {
      "": "In tournaments or not",
      false: "Outside tournaments",
      true: "In tournaments",
    }),
    filter.tournament && h("input", { type: "hidden", name: "tournament", value: filter.tournament }),
    h("button", "Find"),
  );
}

export async function show(root) {
  const { games, title } = await catalogue();
  const filter = filterOf(new URLSearchParams(location.search));
  const list = h("section.card");
  const tournament = filter.tournament && [
    " of ",
    h("a", { href: `/tournaments/${encodeURIComponent(filter.tournament)}` }, "a tournament"),
  ];
  document.title = "Matches · Arena";
  root.replaceChildren(h("main.page", h("h1", "Matches", tournament), filters(filter, games), list));
  await keepMatches(list, filter, title, "No such match has been played.").catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    render(list, h("p.empty", error.words));
  });
}
