// An agent's versions and its logs, as its author and the operator see them and as anyone does.

import { download, get } from "./api.js";
import { h, render } from "./dom.js";
import { attempt, moment } from "./parts.js";

const STATES = { waiting: "being checked", passed: "passed", failed: "failed" };

/**
 * The reply of `/versions` as a list.
 * @param {any} listed
 * @param {(game: string) => string} title
 * @param {(version: any) => any} actions What can be done with each.
 */
export function versionList({ versions, ratings }, title, actions = () => null) {
  const rating = ({ game, rating, low, high, matches }) =>
    h(
      "li",
      `${title(game)}: ${Math.round(rating)} `,
      h("span.muted", `(${Math.round(low)} to ${Math.round(high)}, ${matches} rated)`),
    );
  const item = (each, index) => {
    const { version, status, active, submitted_at, run, build, report, digest } = each;
    const commands = [build && `build: ${build}`, `run: ${run}`, `digest: ${digest}`].filter(Boolean).join("\n");
    return h(
      "li.version",
      { key: `${version} ${status}` },
      h(
        "div.buttons",
        h("b", `Version ${version}`),
        h("span.tag", { class: active ? "good" : status === "failed" && "bad" }, active ? "active" : STATES[status]),
        h("span.muted", moment(submitted_at)),
        actions(each),
      ),
      h("ul.plain", ratings.filter((row) => row.version === version).map(rating)),
      run &&
        h(
          "details",
          { open: index === 0 },
          h("summary", "Its build and its check"),
          h("pre.output", `${commands}\n\n${report}`.trim()),
        ),
    );
  };
  return versions.length > 0 ? h("ul.plain", versions.map(item)) : h("p.empty", "Nothing has been handed in.");
}

export const sourceButton = (agent, name, version, problem) => {
  const save = () => download(`/api/agents/${agent}/source?version=${version}`, `${name}-${version}.tar.gz`);
  return h("button.link", { onclick: () => attempt(problem, save) }, "Download");
};

/** The stderr, faults and thoughts of an agent's latest matches. They are fetched when they are asked for. */
export function logViewer(agent, title) {
  const logs = h("div");
  const problem = h("p.problem", { role: "alert" });
  const line = ({ turn, kind, code, text }) => `turn ${turn} ${kind}: ${code ? `${code}: ` : ""}${text.trimEnd()}`;
  const log = ({ match_id, game, started_at, player_id, version, lines }, index) => {
    const save = () => download(`/api/matches/${match_id}/record`, `${match_id}.json`);
    return h(
      "details",
      { key: `${match_id} ${player_id}`, open: index === 0 },
      h("summary", title(game), h("span.muted", version && ` · version ${version}`, ` · ${moment(started_at)}`)),
      h("pre.output", lines.map(line).join("\n") || "It wrote nothing, and had no fault."),
      h(
        "div.buttons",
        h("a", { href: `/matches/${match_id}#seat=${player_id}` }, "Replay"),
        h("button.link", { onclick: () => attempt(problem, save) }, "Download the record"),
      ),
    );
  };
  async function load(query) {
    const found = (await get(`/api/agents/${agent}/logs?${query}`)).logs;
    render(logs, found.length > 0 ? found.map(log) : h("p.empty", "It has played no such match."));
  }
  const button = (label, query) => h("button", { onclick: () => attempt(problem, () => load(query)) }, label);
  return [h("div.buttons", button("Latest matches", ""), button("Latest with faults", "faults=true")), problem, logs];
}
