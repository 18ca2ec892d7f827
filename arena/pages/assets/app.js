// The server's pages: picks one by the address, and frames it.

import { Refusal, player } from "./api.js";
import { h } from "./dom.js";

const [, section, id] = location.pathname.split("/");
const PAGES = { "": "home", matches: id ? "match" : "archive", tournaments: "tournament", agents: "agent" };

const root = h("div.root");
const me = player.get();
document.body.append(
  h(
    "nav",
    h("a.brand", { href: "/" }, h("span.mark", { "aria-hidden": true }), "Arena"),
    h("a", { href: "/matches" }, "Matches"),
    h("span.notice", { role: "status" }, "The server is away. Reconnecting…"),
    me && h("a.me", { href: `/agents/${me.id}` }, h("bdi", me.name)),
  ),
  root,
);

try {
  await (await import(`./${id || section === "matches" ? PAGES[section] : "home"}.js`)).show(root, id);
} catch (error) {
  const words = error instanceof Refusal ? error.message : "something went wrong, and reloading may mend it";
  const home = h("a", { href: "/" }, "Go to the home page");
  root.replaceChildren(
    h("main.page", h("section.card.empty", h("h1", "This cannot be shown"), h("p", `The reason: ${words}.`), home)),
  );
  if (!(error instanceof Refusal)) throw error;
}
