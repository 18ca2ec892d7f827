// /tournaments: those that are to come, the seasons, and every tournament so far.

import { get, keepFresh } from "./api.js";
import { h, render } from "./dom.js";
import { catalogue, olderLink, pageQuery, scheduleTable, seasonLink, tournamentList } from "./lists.js";
import { card } from "./parts.js";

export async function show(root) {
  const { title } = await catalogue();
  const agent = new URLSearchParams(location.search).get("agent");
  const page = h("main.page");
  document.title = "Tournaments · Arena";
  root.replaceChildren(page);
  await keepFresh(3000, async () => {
    const { schedules } = await get("/api/schedules");
    const { tournaments, next } = await get(`/api/tournaments?${pageQuery(agent ? { agent } : {})}`);
    const seasons = [...new Set(tournaments.map(({ season }) => season).filter(Boolean))];
    render(
      page,
      h("h1", "Tournaments"),
      schedules.length > 0 && card("To come", scheduleTable(schedules, title)),
      seasons.length > 0 && card("Seasons", h("div.buttons", seasons.map(seasonLink))),
      card("So far", tournamentList(tournaments, title, "None has been played."), olderLink(next, "Older tournaments")),
    );
  });
}
