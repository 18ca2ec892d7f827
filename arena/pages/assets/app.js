// The server's pages: picks one by the address, and frames it.

import { Refusal, player } from "./api.js";
import { h } from "./dom.js";

const [, section, id, ...rest] = location.pathname.split("/");
const PAGES = new Map([
  ["", "home"],
  ["matches", id ? "match" : "archive"],
  ["tournaments", id ? "tournament" : "home"],
  ["agents", id ? "agent" : "home"],
]);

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
  if (!PAGES.has(section) || rest.length > 0) throw new Refusal(404, { error: "there is no such page", code: "" });
  await (await import(`./${PAGES.get(section)}.js`)).show(root, id);
} catch (error) {
  const words = error instanceof Refusal ? error.message : "something went wrong, and reloading may mend it";
  const home = h("a", { href: "/" }, "Go to the home page");
  root.replaceChildren(
    h("main.page", h("section.card.empty", h("h1", "This cannot be shown"), h("p", `The reason: ${words}.`), home)),
  );
  if (!(error instanceof Refusal)) throw error;
}
