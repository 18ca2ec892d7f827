// /matches: every match, newest first.

import { h } from "./dom.js";
import { catalogue, keepMatches } from "./lists.js";

export async function show(root) {
  const [{ title }, list] = [await catalogue(), h("section.card")];
  document.title = "Matches · Arena";
  root.replaceChildren(h("main.page", h("h1", "Matches"), list));
  await keepMatches(
    list,
    Object.fromEntries(new URLSearchParams(location.search)),
    title,
    "No match has been played. Start one from the home page.",
  );
}
