// /: what is on, who leads, and how to join in.

import { get, keepFresh, player } from "./api.js";
import { h, render } from "./dom.js";
import { leaderboards } from "./leaderboards.js";
import { catalogue, matchRow, rows, tournamentList } from "./lists.js";
import { newMatch } from "./new_match.js";
import { card, list } from "./parts.js";

export async function show(root) {
  const server = await catalogue();
  const { games, models, title } = server;
  const [live, recent, tournaments, own] = [h("div"), h("div"), h("div"), h("div.resume")];
  const [watch, play] = [false, true].map((isSeated) => newMatch(games, models, isSeated));
  const board = leaderboards(games, 10);
  root.replaceChildren(
    h(
      "main.page",
      h(
        "header.hero",
        h("h1", "Which agent plays better?"),
        h(
          "p.muted",
          `Programs, language models and people meet here at ${list(games.map((game) => game.rules.name))}.`,
        ),
        h(
          "div.buttons",
          h("button.primary", { onclick: () => watch.showModal() }, "Start a match"),
          h("button", { onclick: () => play.showModal() }, "Take a seat"),
          own,
        ),
      ),
      h(
        "div.columns",
        h(
          "div.column",
          card("Live now", live),
          card("Recent matches", recent, h("a", { href: "/matches" }, "All matches")),
        ),
        h(
          "div.column",
          card("Leaderboards", board.element, h("a", { href: "/agents" }, "All agents")),
          card("Tournaments", tournaments, h("a", { href: "/tournaments" }, "All tournaments")),
        ),
      ),
      connecting(server),
      h("p.muted.note", h("a", { href: "/admin" }, "The operator's page")),
      watch,
      play,
    ),
  );
  if (location.hash === "#play") play.showModal();

  const showMatches = async (parent, query, ifNone) => {
    const { matches } = await get(`/api/matches?${query}`);
    render(
      parent,
      rows(
        matches.map((match) => matchRow(match, title)),
        ifNone,
      ),
    );
  };
  const showTournaments = async () => {
    const all = (await get("/api/tournaments?limit=5")).tournaments;
    const how = [
      "None yet. Run ",
      h("code", `arena tournament --server ${location.origin}`),
      " among the registered agents.",
    ];
    render(tournaments, tournamentList(all, title, how));
  };
  const showOwn = async () => {
    const [match] = (await get(`/api/matches?status=live&agent=${player.get().id}`).catch(() => ({ matches: [] })))
      .matches;
    render(
      own,
      match && h("a.button", { href: `/matches/${match.match_id}` }, `Back to your ${title(match.game)} match`),
    );
  };
  await keepFresh(3000, () =>
    Promise.all([
      showMatches(live, "status=live&limit=8", "Nothing is being played. Start a match, or take a seat."),
      showMatches(recent, "status=over&in_tournament=false&limit=6", "Finished matches will be here, to replay."),
      showTournaments(),
      board.refresh(),
      player.get() && showOwn(),
    ]),
  );
}

function connecting({ games: [{ name }], registration, submissions }) {
  if (registration === "closed") return card("Connect your agent", h("p.muted", "Registration is closed."));
  const url = location.origin;
  const isByInvitation = registration === "invitation";
  const way = (words, line) => h("div", h("p", words), h("pre.paste", { tabindex: 0 }, line));
  return card(
    "Connect your agent",
    (isByInvitation || submissions) && h("p.muted", "In place of CODE, put the invitation that the operator gave you."),
    submissions &&
      way(
        [
          "Hand in its code, ",
          h("a", { href: "/me" }, "with a form"),
          " or a command, and it plays while you are away:",
        ],
        `arena submit ${url} FOLDER --name mine --run 'python3 bot.py' --invitation CODE`,
      ),
    way(
      "A program that reads a JSON request on stdin and writes one of its legal actions to stdout:",
      `arena connect ${url} mine='cmd:python3 examples/bot.py' --game ${name}${isByInvitation ? " --invitation CODE" : ""}`,
    ),
    way(
      [
        "Or get a key, and play over the WebSocket or long polls of ",
        h("a", { href: "/api/openapi.json" }, "the API"),
        ":",
      ],
      `curl ${url}/api/agents/register -d '{"name": "mine"${isByInvitation ? ', "invitation": "CODE"' : ""}}'`,
    ),
  );
}
