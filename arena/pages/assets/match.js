// /matches/ID: feeds the theatre from the server, live or not.

import { Outage, get, keepFresh, messages, persist, player, setOffline } from "./api.js";
import { h, render } from "./dom.js";
import { ending } from "./ending.js";
import { signed } from "./kit.js";
import { matchStatus } from "./match_status.js";
import { Seat } from "./seat.js";
import { Theatre } from "./theatre.js";

/** How often the page asks whether the tournament that seals a finished match has ended. */
const UNSEALING_MS = 10_000;

export async function show(root, id) {
  const path = `/api/matches/${id}`;
  const theatre = new Theatre();
  const showStatus = matchStatus(theatre, path);
  let facts = await persist(() => get(path));
  let connection = new AbortController();
  /** @type {Seat | undefined} */
  let seat;
  let style;
  root.replaceChildren(theatre.element);

  function describe(latest) {
    facts = latest;
    showStatus(facts);
    seat?.follow(facts);
  }

  async function begin(programme) {
    const known = theatre.timeline.programme;
    await (style ??= stylesheet(`games/${programme.game}/drawing.css`, programme.has_drawing));
    if (programme.sight === known.sight) Object.assign(known, programme);
    else await theatre.open(programme);
    // Taking the seat of a program whose author is only looking on would cut that program off.
    const isPerson = !player.get()?.is_signed_in;
    if (programme.session_id && (isPerson || facts.kind === "practice")) {
      seat ??= new Seat(theatre, programme.session_id, { facts, isPerson, reconnect: () => connection.abort() });
      seat.connect();
    }
  }

  /** Returns once the match is over, and all that may be seen of it has come. */
  async function follow() {
    const { last, programme } = theatre.timeline;
    const query = new URLSearchParams({ since: String(last + 1), sight: programme.sight ?? "" });
    connection = new AbortController();
    theatre.isLoading = true;
    let wasRefused = true;
    for await (const { event, data } of messages(`${path}/timeline/ws?${query}`, connection.signal)) {
      wasRefused = false;
      setOffline(false);
      if (event === "programme") await begin(data);
      if (event === "steps") theatre.extend(data.steps, !data.has_more);
      if (event === "match" || event === "over") describe(data);
      if (event === "over") return;
    }
    theatre.isLoading = true;
    // A socket does not say why it was refused, and a request does.
    if (wasRefused) describe(await get(path));
    if (facts.status !== "void") throw new Outage();
  }

  describe(facts);
  if (facts.status !== "void") await persist(follow);
  if (facts.status === "void") {
    const again = h("a", { href: "/" }, "Start another");
    root.replaceChildren(h("main.page", h("p.card.empty", `This match is void: ${facts.void_reason}. `, again)));
    return seat?.close();
  }
  if (seat) await untilSeen(theatre);
  seat?.close();
  // Its end gives the result, and may unseal it.
  if (theatre.isLive) await persist(follow);
  theatre.isLive = false;
  theatre.playback.grew();
  if (seat) theatre.seat.replaceWith(ending(theatre.timeline.programme, seat.player));
  if (facts.rated) render(theatre.stakes, stakes(await persist(() => get(`${path}/summary`))));
  if (theatre.timeline.programme.sight === "all") return;
  await keepFresh(UNSEALING_MS, async () => !(await get(path)).seed);
  await persist(follow);
}

/** Each game's styles are loaded alone, so that no two can clash. */
function stylesheet(name, exists) {
  const link = (done) => h("link", { rel: "stylesheet", href: import.meta.resolve(name), onload: done, onerror: done });
  return exists && new Promise((done) => document.head.append(link(done)));
}

/** A player first watches the last moves as they would have been dealt. */
function untilSeen(theatre) {
  return new Promise((resolve) => {
    const check = () => (theatre.playback.at < theatre.timeline.last ? setTimeout(check, 200) : resolve(null));
    check();
  });
}

function stakes(summary) {
  const line = ({ agent, change, currency }) => h("li", h("bdi", agent), ` ${signed(change)} ${currency}`);
  return summary.stakes && [h("h3", "Stakes"), h("ul.plain", summary.stakes.map(line))];
}
