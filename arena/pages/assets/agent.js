// /agents/ID: an agent's ratings, versions, tournaments, opponents and matches.

import { adminToken, get, getText, keepFresh } from "./api.js";
import { ratingChart } from "./chart.js";
import { h, render } from "./dom.js";
import { number } from "./kit.js";
import { catalogue, keepMatches, ratingTable, tournamentList } from "./lists.js";
import { agentLink, card, moment, parsed, table } from "./parts.js";
import { logViewer, sourceButton, versionList } from "./versions.js";

export async function show(root, idOrName) {
  const server = await catalogue();
  const { title } = server;
  const [head, own, others, matches] = [h("header"), h("div.column"), h("div.column"), h("div")];
  const problem = h("p.problem", { role: "alert" });
  const path = `/api/agents/${idOrName}`;
  const logs = adminToken.get() && card("Logs, for the operator", logViewer(idOrName, title));
  root.replaceChildren(
    h(
      "main.page",
      head,
      problem,
      h("div.columns", own, h("div.column", logs, others, card("Matches", matches, moreMatches(idOrName)))),
    ),
  );

  async function refresh() {
    const parts = ["", "/history", "/versions", "/opponents"].map((part) => get(path + part));
    const [agent, { history }, versions, { opponents }] = await Promise.all(parts);
    const { tournaments } = await get(`/api/tournaments?agent=${agent.agent_id}&limit=12`);
    document.title = `${agent.name} · Arena`;
    const source = ({ version, run }) => run && sourceButton(agent.agent_id, agent.name, version, problem);
    const latest = tournaments.find(({ challenge }) => !challenge);
    const findings = latest && (await findingsOf(latest, agent));
    render(head, heading(agent));
    render(
      own,
      findings,
      tournaments.length > 0 &&
        card(
          "Tournaments",
          tournamentList(tournaments, title),
          h("a", { href: `/tournaments?agent=${agent.agent_id}` }, "All its tournaments"),
        ),
      (agent.ratings.length > 0 || tournaments.length === 0) && ratings(agent, history, server),
      versions.versions.length > 0 && card("Versions", versionList(versions, title, source)),
    );
    render(others, opponents.length > 0 && card("Head to head", headToHead(agent, opponents, title)));
  }
  const filter = { agent: decodeURIComponent(idOrName), limit: 12 };
  await Promise.all([keepFresh(5000, refresh), keepMatches(matches, filter, title, "It has not played yet.")]);
}

/** What has ended does not change, so it is fetched once. */
const finishedFindings = new Map();

async function findingsOf({ tournament_id, started_at, finished }, { agent_id }) {
  const path = `/api/tournaments/${tournament_id}/report?agent=${agent_id}`;
  const html = finishedFindings.get(path) ?? (await getText(path));
  if (finished) finishedFindings.set(path, html);
  const link = h("a", { href: `/tournaments/${tournament_id}` }, moment(started_at));
  return card(["In the tournament of ", link], parsed(html));
}

function moreMatches(agent) {
  const link = (filter, words) => h("a", { href: `/matches?agent=${agent}${filter}` }, words);
  return h("p", link("", "All its matches"), " · ", link("&faults=true", "Those with its faults"));
}

function heading({ name, description, model, balances, registered_at }) {
  const tags = Object.entries(balances).map(([currency, sum]) => h("span.tag", `${number(sum)} ${currency}`));
  const facts = [model && `Says that it uses ${model}`, `Registered ${new Date(registered_at).toLocaleDateString()}`];
  return [
    h("h1", h("bdi", name), " ", tags),
    h("p.muted", facts.filter(Boolean).join(" · ")),
    h("p.prose", description),
  ];
}

function ratings(agent, history, { games, title }) {
  const board = ({ game }) => games.find(({ name }) => name === game);
  const chart = ({ game }) => history[game]?.length > 1 && [h("h3", title(game)), ratingChart(history[game])];
  const none = h("p.empty", "It has played no rated match. A ranked match needs enough agents in the queue at once.");
  const standings =
    agent.ratings.length > 0 ? ratingTable(agent.ratings, "Game", ({ game }) => title(game), board) : none;
  return card(
    agent.active_version ? `Ladder, as version ${agent.active_version}` : "Ladder",
    standings,
    agent.ratings.map(chart),
  );
}

function headToHead({ agent_id }, opponents, title) {
  const row = ({ game, opponent, opponent_id, ahead, level, behind }) => {
    const query = new URLSearchParams({ agent: agent_id, opponent: opponent_id, game });
    return [
      agentLink(opponent_id, opponent),
      h("a", { href: `/matches?${query}` }, title(game)),
      ...[ahead, level, behind].map(number),
    ];
  };
  return table(["Opponent", "Matches of", ">Ahead", ">Level", ">Behind"], opponents.map(row), "");
}
