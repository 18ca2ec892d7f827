// The page of `arena monop track`, on a static host, on its own port and on the arena's.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { ARENA, Arena, PHONE, assertFitsScreen, open, shows } from "./harness.js";

const EXAMPLE = "examples/monop.log";

async function host(t, folder) {
  const server = createServer((request, response) =>
    readFile(join(folder, decodeURIComponent(request.url))).then(
      (bytes) => response.end(bytes),
      () => response.writeHead(404).end(),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("the board follows a game, on a phone too", async (t) => {
  const out = join(new Arena(t).folder, "game-state.json");
  const words = ["monop", "track", "--log", "-", "--out", out, "--listen", "127.0.0.1:0"];
  const tracker = spawn(ARENA, words, { stdio: ["pipe", "pipe", "ignore"] });
  t.after(() => tracker.kill("SIGKILL"));
  const say = (...lines) => lines.forEach((line) => tracker.stdin.write(`19:05 <monop> ${line}\n`));
  const [greeting] = await once(createInterface(tracker.stdout), "line");
  const page = await open(t, greeting.split(" ").at(-1), { ...PHONE, expected: /ERR_/ });
  await shows(page, ".news", "Waiting for a game");

  tracker.stdin.write(readFileSync(EXAMPLE));
  await shows(page, ".estate.current", "$1,470");
  await shows(page, ".estate .deed.mortgaged", "Baltic");
  await shows(page, '[data-space="5"] .owner', "B");
  await shows(page, ".freshness", "Live");
  assert.deepEqual([await page.locator(".space").count(), await page.locator(".token").count()], [40, 3]);

  say("Park place 3 DK. BLUE 350   4 1300", "Boardwalk  3 DK. BLUE 400   H 2000", "resigning to bank");
  say(">> GET OUT OF JAIL FREE <<", "<img src=x onerror=alert(1)>");
  await shows(page, ".history", "<img src=x");
  await shows(page, ".estate.current", "1 jail card");
  await shows(page, '[data-space="39"] .hotel', "H");
  assert.equal(await page.locator('[data-space="37"] .house').count(), 4);
  assert.deepEqual(await page.locator(".token").allTextContents(), ["B", "C"]);
  await assertFitsScreen(page);

  tracker.kill("SIGKILL");
  await shows(page, ".freshness.stale", "does not answer");
  assert.equal(await page.locator(".token").count(), 2);
});

test("on a static host it says when its data is missing, broken or old", async (t) => {
  const arena = new Arena(t);
  const out = join(arena.folder, "table #1.json");
  arena.run("monop", "track", "--log", EXAMPLE, "--out", out);
  const state = JSON.parse(readFileSync(out, "utf8"));
  rmSync(out);
  const page = await open(t, `${await host(t, arena.folder)}/index.html`, { expected: /404/ });
  await shows(page, ".freshness.stale", "No data");
  writeFileSync(out, "{}");
  await shows(page, ".freshness.stale", "cannot be read");
  writeFileSync(out, JSON.stringify({ ...state, lastUpdated: "2020-01-01T00:00:00Z" }));
  await shows(page, ".freshness.stale", "nothing is following the game");
  await shows(page, ".estate", "$1,325");
});

test("the same page shows an arena match", async (t) => {
  const arena = await new Arena(t).serve();
  const agents = ["Ada=bot:house", "bot:random", "bot:random", "bot:random"];
  const { match_id } = await arena.call("POST /api/matches", { game: "clawpoly", agents, pace_ms: 500 });
  const page = await open(t, `${arena.url}/api/matches/${match_id}/board`, { expected: /ERR_/ });
  await shows(page, ".estate", "Ada");
  await shows(page, ".space", "Apex Walk");
  await shows(page, ".history", "Ada");
});

test("the board is live only while its log is there, and names who made the news", async (t) => {
  const { folder } = new Arena(t);
  const [log, out] = [join(folder, "channel.log"), join(folder, "game-state.json")];
  writeFileSync(log, readFileSync(EXAMPLE));
  const words = ["monop", "track", "--log", log, "--follow", "--out", out, "--listen", "127.0.0.1:0"];
  const tracker = spawn(ARENA, words, { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => tracker.kill("SIGKILL"));
  const [greeting] = await once(createInterface(tracker.stdout), "line");
  const page = await open(t, greeting.split(" ").at(-1), { expected: /ERR_/ });
  await shows(page, ".estate.current", "$1,470");
  const { log: news, players } = JSON.parse(readFileSync(out, "utf8"));
  assert.equal(await page.locator(".whose bdi").textContent(), news.at(-1).player);
  assert.deepEqual(
    await page.locator(".token").allTextContents(),
    players.map(({ name }) => name[0].toUpperCase()),
  );
  await shows(page, ".freshness", "Live");
  rmSync(log);
  await shows(page, ".freshness.stale", "nothing is following the game");
});
