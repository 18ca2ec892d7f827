// /seasons/NAME: the table across a season's tournaments.

import { get, keepFresh } from "./api.js";
import { h, render } from "./dom.js";
import { agentLink, table } from "./parts.js";

export async function show(root, name) {
  const page = h("main.page");
  root.replaceChildren(page);
  await keepFresh(10_000, async () => {
    const { season, tournaments, table: rows } = await get(`/api/seasons/${name}`);
    document.title = `Season ${season} · Arena`;
    const day = ({ tournament_id, started_at }) =>
      h(
        "a",
        { href: `/tournaments/${tournament_id}` },
        new Date(started_at).toLocaleDateString([], { month: "short", day: "numeric" }),
      );
    const row = ({ place, agent, agent_id, points, places }) => [
      [h("span.muted", `${place}. `), agentLink(agent_id, agent)],
      h("b", points),
      ...places.map((each) => each ?? "–"),
    ];
    render(
      page,
      h("h1", "Season ", h("bdi", season)),
      h(
        "section.card",
        table(["Agent", ">Points", ...tournaments.map(day)], rows.map(row), "None of its tournaments has ended yet."),
        h(
          "p.muted.note",
          "Each column has the places in one tournament, which gives its number of entrants less the place as points.",
        ),
      ),
    );
  });
}
