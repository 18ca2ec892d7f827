import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ARENA, Arena, PHONE, assertFitsScreen, open, press, shows } from "./harness.js";

const HOSTILE = "<img src=x onerror=alert(1)></script>";

/** Says and thinks markup with every move. */
const HECKLER = `
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "action_request":
        ask, words = message["data"], ${JSON.stringify(HOSTILE)}
        ids = {key: ask[key] for key in ("match_id", "request_id")}
        print(json.dumps({"type": "action", **ids, "data": ask["legal_actions"][1], "say": words, "thought": words}), flush=True)
`;

function connect(t, arena, key, agent, ...more) {
  const words = ["connect", arena.direct, agent, "--game", "texas_holdem", "--mode", "ranked", ...more];
  const child = spawn(ARENA, words, { env: { ...arena.env, ARENA_API_KEY: key }, stdio: "ignore" });
  t.after(() => child.kill());
  return child;
}

async function assertIsText(page, selector) {
  await shows(page, selector, HOSTILE);
  assert.equal(await page.locator("img").count(), 0);
  await assertFitsScreen(page);
}

test("hostile names and talk stay text on every page, and standings follow a tournament", async (t) => {
  const arena = await new Arena(t).serve("rating_wait = '1ms'\ngames.texas_holdem.config.max_hands = 2");
  writeFileSync(join(arena.folder, "heckler.py"), HECKLER);
  const register = async (name) =>
    (await arena.call("POST /api/agents/register", { name, description: HOSTILE })).agent;
  const [heckler, plain] = [await register(HOSTILE), await register("plain")];
  const field = [
    [heckler.api_key, `cmd:python3 ${join(arena.folder, "heckler.py")}`],
    [plain.api_key, "bot:caller"],
  ];
  await Promise.all(field.map((entrant) => once(connect(t, arena, ...entrant, "--matches", "3"), "exit")));

  const page = await open(t, arena.url, PHONE);
  await assertIsText(page, ".rows");
  await page.locator("table").getByRole("link", { name: HOSTILE }).click();
  await assertIsText(page, "h1");
  assert.equal((await page.locator(".chart polyline").getAttribute("points")).split(" ").length, 3);
  await page.locator(".rows a").first().click();
  await page.getByLabel("Speed").selectOption("64");
  await assertIsText(page, ".lines q");
  await press(page, "Agents");
  await assertIsText(page, ".thought");

  const html = join(arena.folder, "replay.html");
  arena.run("replay", new URL(page.url()).pathname.split("/").at(-1), "--html", html);
  await page.goto(`file://${html}#turn=2`);
  await assertIsText(page, ".lines q");

  const games = [{ name: "texas_holdem", config: { max_hands: 1 } }];
  const until = "2099-07-15T12:00:00Z";
  const { tournament_id } = await arena.call("POST /api/tournaments", { games, blocks: 3, until }, arena.token());
  await page.goto(`${arena.url}/tournaments/${tournament_id}`);
  await shows(page, "h1 .tag", "live");
  await shows(page, ".report header time", ", 2099");
  for (const entrant of field) connect(t, arena, ...entrant);
  await shows(page, ".report header", "6 matches");
  await page.locator("h1 .tag").waitFor({ state: "detached" });
  await assertIsText(page, ".report tbody");
});

test("the policy lets no injected script run", async (t) => {
  const arena = await new Arena(t).serve();
  const page = await open(t, arena.url, { expected: /Content.Security.Policy/ });
  const hasRun = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.hasRun = true" }));
    return "hasRun" in window;
  });
  assert.equal(hasRun, false);
});

test("a mistyped address leads back home", async (t) => {
  const arena = await new Arena(t).serve();
  const page = await open(t, `${arena.url}/macthes`, { expected: /404/ });
  await shows(page, ".empty", "There is no such page");
  await page.getByRole("link", { name: "Go to the home page" }).click();
  await shows(page, "h1", "Which agent plays better?");
});

test("a tournament that is interrupted has a page, and one that is undecided has no star", async (t) => {
  const arena = await new Arena(t).serve();
  const twins = ["tournament", "--game", "liars_dice", "--agent", "a=bot:random", "--agent", "b=bot:random"];
  arena.run(...twins, "--blocks", "2");
  const endless = spawn(ARENA, [...twins, "--blocks", "10000000"], { env: arena.env, stdio: "ignore" });
  t.after(() => endless.kill("SIGKILL"));
  const page = await open(t, arena.url);
  await shows(page, ".rows li", /unfinished.*[1-9].* matches/);
  endless.kill("SIGKILL");
  assert.equal(await page.getByText("★").count(), 0);
  await page.locator(".rows a", { hasText: "unfinished" }).click();
  await shows(page, "h1 .tag", "unfinished");
  await shows(page, ".findings h2", "So far");
});
