// /tournaments/ID: the report, kept up to date while the tournament runs.

import { get, getText, keepFresh } from "./api.js";
import { h, render } from "./dom.js";
import { catalogue, matchRow, rows } from "./lists.js";
import { parsed } from "./parts.js";

const MOST_SHOWN = 8;

export async function show(root, id) {
  const [{ title }, page] = [await catalogue(), h("div")];
  document.title = "Tournament · Arena";
  root.replaceChildren(page);

  async function inPlay() {
    const { matches } = await get(`/api/matches?status=live&tournament=${id}&limit=${MOST_SHOWN}`);
    const idle = "No match is in play. Entrants are seated as soon as they are connected.";
    const note = h("p.muted.note", "Matches count once their whole block has been played.");
    return h(
      "section",
      h("h2", "In play"),
      rows(
        matches.map((match) => matchRow(match, title)),
        idle,
      ),
      note,
    );
  }
  await keepFresh(2000, async () => {
    const report = parsed(await getText(`/api/tournaments/${id}/report?bare=true`));
    report.querySelector("header p")?.append(" · ", h("a", { href: `/matches?tournament=${id}` }, "its matches"));
    const isRunning = report.dataset.running !== undefined;
    const end = report.querySelector("time");
    end?.replaceChildren(
      new Date(`${end.textContent}`).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    );
    if (isRunning) report.querySelector(".findings, header:has(+ :not(.findings))")?.after(await inPlay());
    render(page, report);
    return isRunning;
  });
}
