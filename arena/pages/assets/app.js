// The server's pages: picks one by the address, and frames it.

import { Refusal, player } from "./api.js";
import { h } from "./dom.js";

const [, section, id, ...rest] = location.pathname.split("/");
const PAGES = new Map([
  ["", "home"],
  ["matches", id ? "match" : "archive"],
  ["tournaments", id ? "tournament" : "tournaments"],
  ["agents", id ? "agent" : "leaderboards"],
  ["seasons", "season"],
  ["me", "entrant"],
  ["admin", "admin"],
]);

const root = h("div.root");
const me = player.get();
document.body.append(
  h(
    "nav",
    h(
      "a.brand",
      { href: "/", "aria-label": "Arena" },
      h("span.mark", { "aria-hidden": true }),
      h("span.word", "Arena"),
    ),
    h("a", { href: "/matches" }, "Matches"),
    h("a", { href: "/tournaments" }, "Tournaments"),
    h("a", { href: "/agents" }, "Agents"),
    h("span.notice", { role: "status" }, "The server is away. Reconnecting…"),
    h("a.me", { href: "/me" }, h("bdi", me?.name ?? "Your agent")),
  ),
  root,
);

try {
  if (!PAGES.has(section) || rest.length > 0) throw new Refusal(404, { error: "there is no such page", code: "" });
  await (await import(`./${PAGES.get(section)}.js`)).show(root, id);
} catch (error) {
  const words = error instanceof Refusal ? error.words : "Something went wrong, and reloading may mend it.";
  const home = h("a", { href: "/" }, "Go to the home page");
  root.replaceChildren(h("main.page", h("section.card.empty", h("h1", "This cannot be shown"), h("p", words), home)));
  if (!(error instanceof Refusal)) throw error;
}
