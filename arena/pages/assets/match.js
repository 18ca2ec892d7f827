// /matches/ID: feeds the theatre from the server, live or not.

import { Outage, events, get, persist, send, setOffline } from "./api.js";
import { h, render } from "./dom.js";
import { signed } from "./kit.js";
import { statusTag } from "./lists.js";
import { Seat } from "./seat.js";
import { Theatre } from "./theatre.js";

export async function show(root, id) {
  const path = `/api/matches/${id}`;
  const theatre = new Theatre();
  let [facts, seat] = [await persist(() => get(path)), /** @type {Seat | undefined} */ (undefined)];
  let style;
  root.replaceChildren(theatre.element);

  const steer = async (paused) => {
    const refused = (error) => render(theatre.tags, tags(facts, steer), h("span.problem", error.words));
    await send("PATCH", path, { paused }).then(describe, refused);
  };
  function describe(latest) {
    facts = latest;
    render(theatre.tags, tags(facts, steer));
  }

  /** Returns once the match is over, and all that may be seen of it has come. */
  async function follow() {
    const { last, programme: known } = theatre.timeline;
    for await (const [name, data] of events(`${path}/timeline?since=${last + 1}&sight=${known.sight ?? ""}`)) {
      setOffline(false);
      if (name === "programme") {
        theatre.isLoading = true;
        await (style ??= stylesheet(`games/${data.game}/drawing.css`, data.has_drawing));
        if (data.sight === known.sight) Object.assign(known, data);
        else await theatre.open(data);
        if (data.session_id) seat ??= new Seat(theatre, data.session_id, facts.kind === "practice");
      }
      if (name === "steps") theatre.extend(data.steps, !data.has_more);
      if (name === "over") return describe(data);
    }
    throw new Outage();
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
  if (seat) theatre.seat.replaceWith(ending(theatre));
  if (facts.rated) render(theatre.stakes, stakes(await persist(() => get(`${path}/summary`))));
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

function ending({ timeline, sight }) {
  const { rank, payoff } = timeline.programme.result.standings[sight.slice(1)];
  const words = `${rank === 1 ? "You won" : `You finished in place ${rank}`}, with a payoff of ${signed(payoff)}.`;
  return h("section.seat", h("div.head", h("h2", words), h("a.button.primary", { href: "/#play" }, "Play again")));
}

function tags(facts, steer) {
  const { kind, paused, status, seed, tournament_id } = facts;
  const link = ({ agent, agent_id }) => agent_id && h("a.tag", { href: `/agents/${agent_id}` }, h("bdi", agent));
  const onclick = () => steer(!paused);
  return [
    statusTag(facts),
    tournament_id ? h("a.tag", { href: `/tournaments/${tournament_id}` }, "tournament") : h("span.tag", kind),
    !seed &&
      h(
        "span.tag",
        { title: "Hidden cards and thoughts are shown once it, and any tournament that it is in, has ended" },
        "sealed",
      ),
    facts.seats.map(link),
    status === "live" &&
      paused !== null &&
      h("button.link", { onclick }, paused ? "Resume the match" : "Hold the match"),
  ];
}

function stakes(summary) {
  const line = ({ agent, change, currency }) => h("li", h("bdi", agent), ` ${signed(change)} ${currency}`);
  return summary.stakes && [h("h3", "Stakes"), h("ul.plain", summary.stakes.map(line))];
}
