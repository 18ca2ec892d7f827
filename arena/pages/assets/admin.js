// /admin: the operator's page, for invitations, agents and schedules.

import { Refusal, adminToken, get, keepFresh, send } from "./api.js";
import { h, render } from "./dom.js";
import { catalogue, scheduleTable } from "./lists.js";
import { agentLink, attempt, card, field, gameField, list, serverForm, table } from "./parts.js";

export async function show(root) {
  const server = await catalogue();
  document.title = "Operator · Arena";
  if (!adminToken.get()) return root.replaceChildren(entrance());

  const [agents, invitations, schedules, secret] = [h("div"), h("div"), h("div"), h("div", { role: "status" })];
  const problem = h("p.problem", { role: "alert" });
  /** A button that asks its `question`, if it has one, and then does `work`. */
  const action = (label, question, work) =>
    h(
      "button.link",
      { onclick: () => (!question || confirm(question)) && attempt(problem, () => work().then(refresh)) },
      label,
    );
  const reveal = (words, text) =>
    render(secret, h("section.card", h("p", words, " It is shown only once."), h("pre.paste", text)));

  async function refresh() {
    const [roster, invited, planned] = await Promise.all(
      ["roster", "invitations", "schedules"].map((path) => get(`/api/${path}`)),
    );
    const callOff = ({ schedule_id }) =>
      action("Call off", "Call it off?", () => send("DELETE", `/api/schedules/${schedule_id}`));
    render(agents, agentTable(roster.agents, action, reveal));
    render(invitations, invitationTable(invited.invitations, action, reveal));
    render(schedules, scheduleTable(planned.schedules, server.title, callOff));
  }
  root.replaceChildren(
    h(
      "main.page",
      h("h1", "Operator"),
      h("div.pinned", problem, secret),
      card("Agents", agents),
      h("div.columns", card("Invitations", invitations), card("Invite", inviteForm(refresh))),
      h(
        "div.columns",
        card("Tournaments to come", schedules),
        card("Start or schedule one", tournamentForm(server, refresh)),
      ),
    ),
  );
  await keepFresh(3000, refresh).catch((error) =>
    error.code === "wrong_token" ? root.replaceChildren(entrance()) : Promise.reject(error),
  );
}

function entrance() {
  async function enter(filled) {
    adminToken.set(filled.get("token"));
    await get("/api/invitations");
    location.reload();
  }
  const token = field("Admin token", h("input", { name: "token", type: "password", required: true }));
  const where = h("p.muted.note", "It is ARENA_ADMIN_TOKEN, or else the file admin-token in the server's data folder.");
  return h(
    "main.page",
    h("h1", "Operator"),
    h("div.columns", card("Sign in", serverForm("Sign in", enter, token), where), h("div")),
  );
}

function agentTable(agents, action, reveal) {
  const row = ({ agent_id, name, entrant, status, versions, active_version, connected, is_entry }) => {
    const path = `/api/agents/${agent_id}`;
    const isBanned = status === "banned";
    const rename = async () => {
      const chosen = prompt(`The new name of ${name}:`, name);
      if (chosen) await send("PATCH", path, { name: chosen });
    };
    const newKey = async () => reveal(`This is the new key of ${name}.`, (await send("POST", `${path}/key`)).api_key);
    const ban = !isBanned && `Ban ${name}? It plays no more, and its invitation is withdrawn.`;
    return [
      [agentLink(agent_id, name), " ", isBanned && h("span.tag.bad", "banned")],
      h("bdi", entrant),
      versions,
      active_version,
      connected && "yes",
      is_entry && "yes",
      h(
        "span.buttons",
        action("Rename", null, rename),
        action("New key", `Replace the key of ${name}?`, newKey),
        action(isBanned ? "Lift the ban" : "Ban", ban, () => send("PATCH", path, { banned: !isBanned })),
        action("Remove", `Remove ${name} for good, with its code and its ratings?`, () => send("DELETE", path)),
      ),
    ];
  };
  return table(
    ["Agent", "Entrant", ">Versions", ">Active", "Connected", "Entered", ""],
    agents.map(row),
    "Nobody has registered.",
  );
}

function invitationTable(invitations, action, reveal) {
  const row = ({ entrant, agents, withdrawn }) => {
    const renew = async () =>
      reveal(`This is the new code of ${entrant}.`, (await send("POST", "/api/invitations", { entrant })).invitation);
    const withdraw = () => send("DELETE", `/api/invitations/${encodeURIComponent(entrant)}`);
    return [
      [h("bdi", entrant), " ", withdrawn && h("span.tag", "withdrawn")],
      agents,
      h(
        "span.buttons",
        action("New code", `Replace the code of ${entrant}?`, renew),
        !withdrawn && action("Withdraw", `Withdraw the invitation of ${entrant}?`, withdraw),
      ),
    ];
  };
  return table(["Entrant", ">Agents", ""], invitations.map(row), "Nobody has been invited.");
}

async function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Refusal(400, { error: "save the list as CSV in UTF-8", code: "" });
  }
}

function inviteForm(refresh) {
  const codes = h("div");
  const typed = h("textarea", { rows: 4, placeholder: "One on each line, or cells from a spreadsheet" });
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt" });
  async function invite() {
    const names = file.files[0] ? await textOf(file.files[0]) : typed.value;
    const { invitations, csv, skipped } = await send("POST", "/api/invitation-lists", { names });
    // Excel reads UTF-8 only after a byte-order mark.
    const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
    codes.prepend(
      h(
        "div",
        invitations.length > 0 && [
          h("p", "These codes are shown only once. ", h("a", { href, download: "codes.csv" }, "Download them")),
          h("pre.output", csv),
        ],
        skipped.length > 0 && h("p.muted.note", `Invited before, and left as they are: ${list(skipped)}.`),
      ),
    );
    typed.value = file.value = "";
    await refresh();
  }
  return [serverForm("Invite", invite, field("Names", typed), field("Or a CSV file", file)), codes];
}

function tournamentForm({ games }, refresh) {
  async function start(filled) {
    const text = (name) => filled.get(name).trim() || undefined;
    const tournament = {
      games: [{ name: text("game") }],
      until: text("until"),
      clock: text("clock"),
      season: text("season"),
    };
    const at = text("at") ? new Date(text("at")).toISOString() : filled.has("weekly") && "1s";
    if (!at)
      return location.assign(`/tournaments/${(await send("POST", "/api/tournaments", tournament)).tournament_id}`);
    await send("POST", "/api/schedules", { at, every: filled.has("weekly") ? "1week" : undefined, tournament });
    await refresh();
  }
  return serverForm(
    "Go ahead",
    start,
    gameField(games),
    field("Starts at", h("input", { name: "at", type: "datetime-local", title: "Leave it empty to start now" })),
    field("Lasts at most", h("input", { name: "until", value: "1h" })),
    field("Time bank", h("input", { name: "clock", placeholder: "Such as 10s+50ms" })),
    field("Season", h("input", { name: "season", placeholder: "A name, for a table across tournaments" })),
    h("label", h("input", { type: "checkbox", name: "weekly" }), " Every week"),
  );
}
