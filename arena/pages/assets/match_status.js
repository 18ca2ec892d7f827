// How a match stands on the server: its tags, and why it is held, with a way to resume it.

import { adminToken, send } from "./api.js";
import { h, render } from "./dom.js";
import { form } from "./kit.js";
import { statusTag } from "./lists.js";

const HOLDS = {
  budget: "The match is held, because its models have used up their budget. Resuming grants them another.",
  provider: "The match is held, because a model's provider refuses its key or settings. The server's log says more.",
};
const SEALED = "Hidden cards and thoughts are shown once it, and any tournament that it is in, has ended";

/**
 * Returns the function that shows the match's latest facts.
 * @param {import("./theatre.js").Theatre} theatre
 * @param {string} path
 */
export function matchStatus(theatre, path) {
  const words = h("p");
  const problem = h("p.problem", { role: "alert" });
  const token = h("input", { type: "password", hidden: true, placeholder: "Admin token", "aria-label": "Admin token" });
  const button = h("button.primary");
  let isHeld = false;
  const steering = form("form.banner", steer, words, problem, h("span.buttons", token, button));
  steering.hidden = true;
  theatre.banners.append(steering);

  /** The page learns that this has worked as every other viewer does. */
  function steer() {
    if (token.value) adminToken.set(token.value);
    token.value = "";
    send("PATCH", path, { paused: !isHeld }).catch((error) => {
      token.hidden = !error.needsToken;
      steering.hidden = false;
      render(problem, error.words);
    });
  }

  return (facts) => {
    const { kind, paused, held_for, status, seed, tournament_id, seats } = facts;
    const link = ({ agent, agent_id }) => agent_id && h("a.tag", { href: `/agents/${agent_id}` }, h("bdi", agent));
    isHeld = status === "live" && paused === true;
    steering.hidden = !isHeld;
    render(words, isHeld && (HOLDS[held_for] ?? "The match is held for everyone."));
    render(button, isHeld ? "Resume the match" : "Hold it");
    render(problem);
    render(
      theatre.tags,
      statusTag(facts),
      tournament_id ? h("a.tag", { href: `/tournaments/${tournament_id}` }, "tournament") : h("span.tag", kind),
      !seed && h("span.tag", { title: SEALED }, "sealed"),
      seats.map(link),
      status === "live" && paused === false && h("button.link", { onclick: steer }, "Hold the match"),
    );
  };
}
