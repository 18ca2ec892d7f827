// /me: an entrant's own page, on which they hand in code, read their logs and challenge others.

import { Refusal, get, keepFresh, persist, player, send, signIn } from "./api.js";
import { h, render } from "./dom.js";
import { catalogue } from "./lists.js";
import { agentLink, attempt, card, field, gameField, serverForm } from "./parts.js";
import { packFolder } from "./tar.js";
import { logViewer, sourceButton, versionList } from "./versions.js";

const input = (name, more = {}) =>
  h("input", { name, required: true, autocapitalize: "off", spellcheck: "false", ...more });

export async function show(root) {
  const server = await catalogue();
  document.title = "Your agent · Arena";
  const forget = (error) => (error.code === "wrong_key" ? player.set(null) : Promise.reject(error));
  const status = player.get() && (await persist(() => get("/api/agents/me/status")).catch(forget));
  if (!status) return root.replaceChildren(entrance(server));

  const versions = h("div");
  const problem = h("p.problem", { role: "alert" });
  const activate = (version) =>
    attempt(problem, () => send("POST", "/api/agents/me/active-version", { version }).then(refresh));
  const challenge = challengeForm(server);
  const actions = ({ version, status: state, active }) => [
    state === "passed" && !active && h("button.link", { onclick: () => activate(version) }, "Make active"),
    sourceButton("me", status.name, version, problem),
  ];
  async function refresh() {
    const listed = await get("/api/agents/me/versions");
    render(versions, versionList(listed, server.title, actions));
    challenge.offer(listed.versions);
  }
  root.replaceChildren(
    h(
      "main.page",
      h(
        "header",
        h("h1", h("bdi", status.name)),
        h("p.muted", "Only you and the operator see this. ", agentLink(status.agent_id, "Your public page")),
      ),
      h(
        "div.columns",
        h(
          "div.column",
          server.submissions && [card("Hand in a version", handInForm(refresh)), card("Versions", problem, versions)],
          card("Your choices", choices(status)),
        ),
        h("div.column", card("Logs", logViewer("me", server.title)), card("Challenge", challenge.element)),
      ),
    ),
  );
  await keepFresh(2000, refresh);
}

function entrance({ registration, submissions }) {
  async function register(filled) {
    const applicant = { name: filled.get("name"), invitation: filled.get("invitation").trim() || undefined };
    player.set((await send("POST", "/api/agents/register", applicant)).agent);
    location.reload();
  }
  const enter = (filled) => signIn(filled.get("key").trim()).then(() => location.reload());
  const code = input("invitation", { required: submissions || registration === "invitation" });
  return h(
    "main.page",
    h("h1", "Your agent"),
    h(
      "div.columns",
      registration !== "closed" &&
        card(
          "Register one",
          serverForm(
            "Register",
            register,
            field("Its name", input("name", { minlength: 2, maxlength: 50 })),
            field("Invitation code", code),
          ),
        ),
      card(
        "Or sign in",
        serverForm("Sign in", enter, field("Its key", input("key", { type: "password" }))),
        h(
          "p.muted.note",
          "If you have used the command, ",
          h("code", `arena agent ${location.origin} --name NAME key`),
          " prints it.",
        ),
      ),
    ),
  );
}

function handInForm(refresh) {
  const folder = h("input", { type: "file", webkitdirectory: true, onchange: () => (archive.value = "") });
  const archive = h("input", { type: "file", accept: ".zip,.tar,.gz,.tgz", onchange: () => (folder.value = "") });
  async function handIn(filled) {
    const body = folder.files.length > 0 ? await packFolder([...folder.files]) : archive.files[0];
    if (!body) throw new Refusal(400, { error: "choose a folder or an archive", code: "" });
    const query = new URLSearchParams({
      run: filled.get("run"),
      build: filled.get("build"),
      activate: String(filled.has("activate")),
    });
    await send("POST", `/api/agents/me/versions?${query}`, body);
    // The files must be chosen again, since a browser does not read them anew once they have changed.
    folder.value = archive.value = "";
    await refresh();
  }
  return serverForm(
    "Hand in",
    handIn,
    field("A folder", folder),
    field("Or an archive", archive),
    field("Build with", input("build", { required: false, placeholder: "g++ -O2 -o bot bot.cpp, or nothing" })),
    field("Run with", input("run", { placeholder: "python3 bot.py" })),
    h(
      "label",
      h("input", { type: "checkbox", name: "activate", checked: true }),
      " Make it active if it passes its check",
    ),
  );
}

function challengeForm({ games }) {
  const versions = h("select", { name: "version" });
  const version = field("Your version", versions, true);
  async function start(filled) {
    const challenge = {
      game: filled.get("game"),
      opponent: filled.get("opponent").trim() || undefined,
      version: Number(filled.get("version")) || undefined,
    };
    location.assign(`/tournaments/${(await send("POST", "/api/agents/me/challenges", challenge)).tournament_id}`);
  }
  const element = [
    serverForm(
      "Play",
      start,
      gameField(games),
      version,
      field("Against", input("opponent", { required: false, placeholder: "An agent, or bot:house" })),
    ),
    h("p.muted.note", "Up to 200 unrated matches. With no opponent, that version meets your active one."),
  ];
  function offer(all) {
    const passed = all.filter(({ status }) => status === "passed");
    version.hidden = passed.length === 0;
    render(
      versions,
      passed.map((each) => h("option", { value: each.version }, each.version, each.active && " (active)")),
    );
  }
  return { element, offer };
}

function choices({ policy, is_entry }) {
  const problem = h("p.problem", { role: "alert" });
  const share = h("input", { type: "checkbox", checked: policy.shares_thoughts });
  share.onchange = () =>
    attempt(problem, () => send("PATCH", "/api/agents/me/policy", { shares_thoughts: share.checked }));
  const enter = () => attempt(problem, () => send("POST", "/api/agents/me/entry").then(() => location.reload()));
  const signOut = () => {
    if (!confirm("Sign out? You will need the key to come back.")) return;
    player.set(null);
    location.reload();
  };
  return [
    h(
      "p",
      is_entry
        ? "This agent stands for you in tournaments."
        : ["This agent is not entered in tournaments. ", h("button.link", { onclick: enter }, "Enter it")],
    ),
    h("p", h("label", share, " Let everyone read its thoughts, in the matches that are still to come")),
    h("details", h("summary", "Its key, which you need to sign in elsewhere"), h("pre.paste", player.get().api_key)),
    problem,
    h("p", h("button.link", { onclick: signOut }, "Sign out")),
  ];
}
