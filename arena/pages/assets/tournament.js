// /tournaments/ID: the report, kept up to date while the tournament runs.

import { get, getText, keepFresh } from "./api.js";
import { h, render } from "./dom.js";
import { catalogue, matchRow, rows } from "./lists.js";

const MOST_SHOWN = 8;

export async function show(root, id) {
  const [{ title }, page] = [await catalogue(), h("div")];
  document.title = "Tournament · Arena";
  root.replaceChildren(page);

  async function inPlay() {
    const { matches } = await get("/api/matches?status=live&limit=200");
    const own = matches.filter((match) => match.tournament_id === id).slice(0, MOST_SHOWN);
    const idle = "No match is in play. Entrants are seated as soon as they are connected.";
    const note = h("p.muted.note", "Matches count once their whole block has been played.");
    return h(
      "section",
      h("h2", "In play"),
      rows(
        own.map((match) => matchRow(match, title)),
        idle,
      ),
      note,
    );
  }
  await keepFresh(2000, async () => {
    // The server has escaped every name, and a parsed document runs no script.
    const html = await getText(`/api/tournaments/${id}/report?bare=true`);
    const report = new DOMParser().parseFromString(html, "text/html").querySelector("main");
    const isRunning = report?.dataset.running !== undefined;
    const end = report?.querySelector("time");
    end?.replaceChildren(
      new Date(`${end.textContent}`).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    );
    if (isRunning) report?.querySelector("header")?.after(await inPlay());
    render(page, report);
    return isRunning;
  });
}
