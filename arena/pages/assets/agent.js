// /agents/ID: an agent's ratings, how they came about, and its matches.

import { get, keepFresh } from "./api.js";
import { ratingChart } from "./chart.js";
import { h, render } from "./dom.js";
import { number } from "./kit.js";
import { catalogue, keepMatches, ratingTable } from "./lists.js";

export async function show(root, idOrName) {
  const { games, title } = await catalogue();
  const [head, ratings, matches] = [h("header"), h("div.column"), h("div")];
  const path = `/api/agents/${idOrName}`;
  const columns = h("div.columns", ratings, h("section.card", h("h2", "Matches"), matches));
  root.replaceChildren(h("main.page", head, columns));

  async function refresh() {
    const agent = await get(path);
    const { history } = await get(`${path}/history`);
    document.title = `${agent.name} · Arena`;
    const balances = Object.entries(agent.balances).map(([currency, sum]) =>
      h("span.tag", `${number(sum)} ${currency}`),
    );
    const facts = [
      agent.model && `Says that it uses ${agent.model}`,
      `Registered ${new Date(agent.registered_at).toLocaleDateString()}`,
    ];
    render(
      head,
      h("h1", h("bdi", agent.name), " ", balances),
      h("p.muted", facts.filter(Boolean).join(" · ")),
      h("p.prose", agent.description),
    );

    const board = ({ game }) => games.find(({ name }) => name === game);
    const chart = ({ game }) =>
      history[game]?.length > 1 && h("section.card", h("h2", title(game)), ratingChart(history[game]));
    const none = h("p.empty", "It has played no rated match. A ranked match needs enough agents in the queue at once.");
    const table =
      agent.ratings.length > 0 ? ratingTable(agent.ratings, "Game", ({ game }) => title(game), board) : none;
    render(ratings, h("section.card", h("h2", "Ratings"), table), agent.ratings.map(chart));
  }
  const filter = { agent: decodeURIComponent(idOrName), limit: 12 };
  await Promise.all([keepFresh(5000, refresh), keepMatches(matches, filter, title, "It has not played yet.")]);
}
