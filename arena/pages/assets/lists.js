// Matches, tournaments and ratings in rows, for the pages that list them.

import { get, keepFresh, persist } from "./api.js";
import { h, render } from "./dom.js";
import { number, signed } from "./kit.js";
import { list, moment, table } from "./parts.js";

/** The server's games and what it offers, and a way to the title of any game. */
export async function catalogue() {
  const server = await persist(() => get("/api/games"));
  const title = (name) => server.games.find((game) => game.name === name)?.rules.name ?? name;
  return { ...server, title };
}

export const matchCount = (count) => `${number(count)} ${count === 1 ? "match" : "matches"}`;

export function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes >= 24 * 60) return new Date(time).toLocaleDateString();
  return minutes < 1 ? "just now" : minutes < 60 ? `${minutes} min ago` : `${Math.floor(minutes / 60)} h ago`;
}

export function statusTag({ status, paused }) {
  const isRunning = status === "live" && !paused;
  return h("span.tag", { class: isRunning && "live" }, status === "live" && paused ? "held" : status);
}

export function matchRow(match, title) {
  const isTie = match.seats.every(({ rank }) => rank === 1);
  const seat = ({ agent, rank }, index) => [
    index > 0 && h("span.muted", " · "),
    rank === 1 && !isTie
      ? h("b", h("span", { role: "img", "aria-label": "winner" }, "★ "), h("bdi", agent))
      : h("bdi", agent),
  ];
  const when = h("span.muted", `${match.kind} · ${ago(match.started_at)}`);
  const head = h("span.head", h("b", title(match.game)), match.status !== "finished" && statusTag(match), when);
  return h(
    "li",
    { key: match.match_id },
    h("a", { href: `/matches/${match.match_id}` }, head, h("span.cast", match.seats.map(seat))),
  );
}

export const rows = (items, ifNone) => (items.length > 0 ? h("ul.rows", items) : h("p.empty", ifNone));

/** Standings with their intervals. `name` gives the cell that says whose each is. */
export function ratingTable(standings, heading, name, board) {
  const [least, most] = [Math.min(...standings.map((row) => row.low)), Math.max(...standings.map((row) => row.high))];
  const x = (rating) => `${4 + (92 * (rating - least)) / (most - least)}%`;
  const row = (standing) => {
    const { rating, low, high, score, without_luck, matches, balance } = standing;
    const { measure, currency } = board(standing);
    const shown = (figure) => (measure === "win share" ? `${number(100 * figure)}%` : signed(figure));
    const afterLuck = without_luck !== score && ` · ${shown(without_luck)} without luck`;
    const bar = h("line.range", { x1: x(low), x2: x(high), y1: "50%", y2: "50%" });
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        name(standing),
        h("small", matchCount(matches), balance != null && ` · ${number(balance)} ${currency}`),
      ),
      h("td.number", Math.round(rating), h("small", `${Math.round(low)} to ${Math.round(high)}`)),
      h("td.plot", h("svg.interval", { "aria-hidden": true }, bar, h("circle", { cx: x(rating), cy: "50%", r: 3.5 }))),
      h("td.number", shown(score), h("small", measure, afterLuck)),
    );
  };
  const head = h("tr", h("th", heading), h("th.number", "Rating"), h("td.plot"), h("th.number", "Score"));
  return h("div.scrolling", { tabindex: 0 }, h("table", h("thead", head), h("tbody", standings.map(row))));
}

export function tournamentList(tournaments, title, ifNone) {
  const row = ({ tournament_id, games, agents, matches, finished, hosted, challenge, first, started_at }) => {
    const state = !finished && h("span.tag", { class: hosted && "live" }, hosted ? "live" : "unfinished");
    const field = agents.length === 2 ? agents.join(" against ") : `${agents.length} agents`;
    const head = h(
      "span.head",
      h("b", h("bdi", field)),
      challenge && h("span.tag", "challenge"),
      state,
      h("span.muted", ago(started_at)),
    );
    const cast = h(
      "span.cast",
      first && [h("b", "★ ", h("bdi", first)), " · "],
      `${matchCount(matches)} of ${list(games.map(title))}`,
    );
    return h("li", { key: tournament_id }, h("a", { href: `/tournaments/${tournament_id}` }, head, cast));
  };
  return rows(tournaments.map(row), ifNone);
}

export const seasonLink = (season) => h("a", { href: `/seasons/${encodeURIComponent(season)}` }, h("bdi", season));

/** `action` gives what can be done with a schedule. */
export function scheduleTable(schedules, title, action = (_schedule) => null) {
  const row = (schedule) => {
    const { next_at, every, season, games, ready, waiting_for, problem } = schedule;
    const period = every === "7days" ? "week" : every;
    return [
      [
        next_at ? moment(next_at) : "Not played",
        h("small", [every && `Every ${period}`, season && `Season ${season}`].filter(Boolean).join(" · ")),
      ],
      games.length > 0 ? list(games.map(title)) : "Every game",
      [
        `${ready.length} ready. `,
        waiting_for.length > 0 && `It waits for ${list(waiting_for)} to hand in or connect.`,
        problem && h("p.problem", `It last failed to start: ${problem}.`),
      ],
      action(schedule),
    ];
  };
  return table(["When", "Games", "Agents", ""], schedules.map(row), "None is scheduled.");
}

/** The query for the page of a list that the address names. */
export function pageQuery(filter) {
  const before = new URLSearchParams(location.search).get("before");
  return new URLSearchParams({ ...filter, ...(before && { before }) });
}

/** The link to the page of a list after this one, if `next` says that there is one. */
export function olderLink(next, words) {
  const query = new URLSearchParams(location.search);
  query.set("before", next);
  return next && h("p", h("a", { href: `?${query}` }, words));
}

/** Keeps a page of matches in `parent`, with a link to the page after it. */
export function keepMatches(parent, filter, title, ifNone) {
  return keepFresh(5000, async () => {
    const { matches, next } = await get(`/api/matches?${pageQuery(filter)}`);
    render(
      parent,
      rows(
        matches.map((match) => matchRow(match, title)),
        ifNone,
      ),
      olderLink(next, "Older matches"),
    );
  });
}
