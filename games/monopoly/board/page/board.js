// The board page: polls a state in the tracker's format, and draws it as the arena draws Monopoly.

import { h, render } from "arena/dom.js";
import { die, ownLetters, who } from "arena/kit.js";
import { board } from "games/monopoly/board.js";

const SOURCE = "game-state.json";
const POLL_MS = 1000;
const TIMEOUT_MS = 10_000;
/** Three of the tracker's heartbeats. */
const STALE_MS = 15_000;
const CORNERS = { 0: "go", 10: "jail", 20: "free_parking" };

/** Seats are renumbered after a resignation, but a player keeps their letter and colour. */
let seats = new Map();

/** A name's first letter, or its first two, or that and its seat: whichever is first to tell it from the others. */
function initials(name, names) {
  const start = (length) => (text) =>
    [...text.replace(/^bot:/, "")]
      .slice(0, length)
      .join("")
      .replace(/^./u, (first) => first.toUpperCase());
  const telling = [start(1), start(2)].find((cut) => names.filter((other) => cut(other) === cut(name)).length === 1);
  return telling?.(name) ?? start(1)(name) + (names.indexOf(name) + 1);
}

function seat(players) {
  const taken = new Set(players.map(({ name }) => seats.get(name)));
  const isSameGame = players.every(({ name }) => seats.has(name)) && taken.size === players.length;
  if (!isSameGame) {
    seats = new Map(players.map(({ name, number }) => [name, `p${number - 1}`]));
    for (const [name, id] of seats) ownLetters.set(id, initials(name, [...seats.keys()]));
  }
  return players.map(({ name }) => seats.get(name));
}

/** The state as `board` takes it. */
function adapt({ players, squares, currentPlayer, log }) {
  const ids = seat(players);
  const space = ({ id, name, type, owner, cost, mortgaged, houses, monopoly, group, rent }) => ({
    space_id: id,
    name: name.replace("/", " / "),
    space_type: CORNERS[id] ?? type,
    owner: ids[owner],
    price: cost || undefined,
    mortgaged,
    houses,
    ...(type === "property" && {
      color_group: group.toLowerCase().replace(" ", "_"),
      rent: monopoly ? rent[houses] * (houses ? 1 : 2) : rent[0],
    }),
  });
  const player = ({ money, location, inJail, goJailFreeCards }, index) => ({
    id: ids[index],
    cash: money,
    position: location,
    in_jail: inJail,
    jail_cards: goJailFreeCards,
  });
  return {
    state: { players: players.map(player), board: squares.map(space) },
    names: Object.fromEntries(players.map(({ name }, index) => [ids[index], name])),
    current: ids[currentPlayer],
    actor: ids[players.findIndex(({ name }) => name === latestNews(log)[0]?.player)],
  };
}

/** The last lines that concern one player. The next one's turn may have begun since. */
function latestNews(log) {
  const start = log.findLastIndex(({ player }) => player !== log.at(-1).player) + 1;
  return log.slice(start).slice(-4);
}

function middle({ players, log, currentPlayer }) {
  const roll = log.map(({ text }) => /^roll is ([1-6]), ([1-6])$/.exec(text)).findLast(Boolean);
  const news = players.length > 0 ? latestNews(log).map(({ text }) => text) : ["Waiting for a game"];
  const next = players[currentPlayer]?.name;
  const item = (text) => h("li", text);
  return [
    h(
      "div.dice",
      roll?.slice(1).map((face) => die(Number(face))),
    ),
    h("div.happening", h("ul.news", news.map(item))),
    h("p.bank", next && next !== log.at(-1)?.player && [h("bdi", next), " is next"]),
  ];
}

function history({ log }) {
  const row = ({ timestamp, player, text }) =>
    h(
      "li",
      h("time.muted", { datetime: timestamp }, new Date(timestamp).toLocaleTimeString()),
      seats.has(player) ? who(seats.get(player), player) : h("bdi.muted", player),
      h("span", text),
    );
  const rows = h("ol", { tabindex: 0, "aria-label": "Log, newest first" }, log.map(row).reverse());
  return h("section.card.history", h("h2", "Log"), rows);
}

function status(shown, problem) {
  const time = Date.parse(shown?.lastUpdated);
  const since = time > 0 ? `Last updated ${new Date(time).toLocaleString()}.` : "";
  const text = !shown ? `No data: ${problem}.` : problem ? `Stale: ${problem}. ${since}` : "Live";
  return h("p.freshness", { class: problem && "stale", role: "status" }, text);
}

async function load() {
  if (location.protocol === "file:") throw new Error("open this page through a web server");
  const asking = fetch(SOURCE, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
  const response = await asking.catch(() => Promise.reject(new Error("the server does not answer")));
  if (!response.ok) throw new Error(`the server answers ${response.status} for the game's state`);
  try {
    const state = await response.json();
    // The server's clock is the tracker's, and the reader's may be wrong.
    const now = Date.parse(response.headers.get("date") ?? "") || Date.now();
    const isOld = !(now - Date.parse(state.lastUpdated) < STALE_MS);
    return { state, isOld, parts: [board(adapt(state), middle(state)), history(state)] };
  } catch {
    throw new Error("the game's state cannot be read");
  }
}

const [heading, stage, below] = [h("header", h("h1", document.title)), h("div.tracked"), h("div")];
document.body.append(h("main.tracker", heading, stage, below));

for (let shown; ; await new Promise((resolve) => setTimeout(resolve, POLL_MS))) {
  let problem;
  try {
    const { state, isOld, parts } = await load();
    render(stage, parts[0]);
    render(below, parts[1]);
    [shown, problem] = [state, isOld && "nothing is following the game"];
  } catch (error) {
    problem = /** @type {Error} */ (error).message;
  }
  render(heading, h("h1", document.title), status(shown, problem));
}
