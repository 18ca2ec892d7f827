// The leaderboards, and /agents: those in full, and every agent by name.

import { get, keepFresh } from "./api.js";
import { h, render } from "./dom.js";
import { catalogue, ratingTable } from "./lists.js";
import { agentLink, card } from "./parts.js";

const PAGE = 200;

/** A tab for each game, with its best `most` agents. With `mayGoOn`, a button brings as many more. */
export function leaderboards(games, most, mayGoOn = false) {
  const table = h("div");
  let chosen = games[0];
  let offset = 0;
  const turnTo = (game, start) => () => {
    chosen = game;
    offset = start;
    refresh();
  };
  const tabs = games.map((game) => h("button", { onclick: turnTo(game, 0) }, game.rules.name));
  async function refresh() {
    const board = await get(`/api/leaderboards/${encodeURIComponent(chosen.name)}?limit=${most}&offset=${offset}`);
    if (board.game !== chosen.name) return;
    tabs.forEach((button, index) => (button.ariaPressed = games[index] === chosen));
    const name = (row) => [
      h("span.muted", `${offset + board.agents.indexOf(row) + 1}. `),
      agentLink(row.agent_id, row.agent),
    ];
    const note = h("p.muted.note", "Ordered by the low end of the 95% interval, so a lucky start tops nobody.");
    const none = `Nobody is rated here yet. Once ${chosen.default_seats} agents are connected, they are seated together.`;
    render(
      table,
      board.agents.length > 0 ? [ratingTable(board.agents, "Agent", name, () => board), note] : h("p.empty", none),
      h(
        "div.buttons",
        offset > 0 && h("button", { onclick: turnTo(chosen, offset - most) }, "Higher places"),
        mayGoOn &&
          board.agents.length === most &&
          h("button", { onclick: turnTo(chosen, offset + most) }, "Lower places"),
      ),
    );
  }
  return { element: [h("div.tabs", tabs), table], refresh };
}

export async function show(root) {
  const board = leaderboards((await catalogue()).games, PAGE, true);
  const after = new URLSearchParams(location.search).get("after") ?? "";
  const names = h("div");
  document.title = "Agents · Arena";
  root.replaceChildren(h("main.page", h("h1", "Agents"), card("Leaderboards", board.element), card("By name", names)));
  await keepFresh(10_000, async () => {
    const { agents, next } = await get(`/api/agents?${new URLSearchParams({ after, limit: String(PAGE) })}`);
    const links = agents.map(({ agent_id, name }) => h("li", agentLink(agent_id, name)));
    const more = next && h("a", { href: `?${new URLSearchParams({ after: next })}` }, "More agents");
    render(names, links.length > 0 ? h("ul.plain.names", links) : h("p.empty", "No agent has registered."), more);
    await board.refresh();
  });
}
