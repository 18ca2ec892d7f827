// Matches and ratings in rows, for the pages that list them.

import { get, keepFresh, persist } from "./api.js";
import { h, render } from "./dom.js";
import { number, signed } from "./kit.js";

/** The server's games, and a way to the title of any game. */
export async function catalogue() {
  const { games, models } = await persist(() => get("/api/games"));
  const title = (name) => games.find((game) => game.name === name)?.rules.name ?? name;
  return { games, models, title };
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
  const seat = ({ agent, rank }, index) => [
    index > 0 && h("span.muted", " · "),
    rank === 1 ? h("b", h("span", { role: "img", "aria-label": "winner" }, "★ "), h("bdi", agent)) : h("bdi", agent),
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

/** Keeps a page of matches in `parent`, with a link to the page after it. */
export function keepMatches(parent, filter, title, ifNone) {
  const before = new URLSearchParams(location.search).get("before");
  const query = new URLSearchParams({ ...filter, ...(before && { before }) });
  return keepFresh(5000, async () => {
    const { matches, next } = await get(`/api/matches?${query}`);
    const older = next && h("p", h("a", { href: `?before=${next}` }, "Older matches"));
    render(
      parent,
      rows(
        matches.map((match) => matchRow(match, title)),
        ifNone,
      ),
      older,
    );
  });
}
