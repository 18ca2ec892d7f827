import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Arena, PHONE, assertFitsScreen, open, press, shows } from "./harness.js";

const PERSONALITIES = ["bot:shark", "bot:professor", "bot:hustler", "bot:turtle"];
const texts = (page, selector) => page.locator(selector).allTextContents();

test("a match is started from home, watched live, and outlasts a restart", async (t) => {
  const arena = await new Arena(t).serve();
  const page = await open(t, arena.url, { expected: /ERR_(CONNECTION|INCOMPLETE|EMPTY)/ });
  await shows(page, ".empty", "Nothing is being played");
  await press(page, "Start a match");
  await page.locator("dialog[open]").getByLabel("Game").selectOption({ label: "Monopoly" });
  await press(page, "Start");
  await page.waitForURL(/matches/);
  await press(page, "Live");
  await shows(page, ".lines li", "rolls");
  assert.equal(await page.locator(".space").count(), 40);

  await arena.kill();
  await page.getByText("Reconnecting").waitFor();
  await arena.serve();
  const id = new URL(page.url()).pathname.split("/").at(-1);
  await arena.call(`PATCH /api/matches/${id}`, { pace_ms: 0 });
  await press(page, "Summary");
  await page.locator(".panel table").waitFor();
  await page.keyboard.press("End");
  await shows(page, ".board .notice", "Winner");
  const { state } = await arena.call(`GET /api/matches/${id}/state`);
  const cash = state.players.map((player) => (player.bankrupt ? "Bankrupt" : `$${player.cash.toLocaleString("en")}`));
  assert.deepEqual(await texts(page, ".estate .cash"), cash);
  assert.ok(await page.getByText("Reconnecting").isHidden());
});

test("a game of 1,000 turns is scrubbed, stepped by keyboard and linked to, on a phone too", async (t) => {
  const arena = await new Arena(t).serve();
  const rich = ["--set", "starting_cash=100000", "--seed", "1", "--json"];
  const { match_id } = JSON.parse(arena.run("play", "monopoly", ...PERSONALITIES, ...rich));
  const page = await open(t, `${arena.url}/matches/${match_id}#turn=999`);
  await shows(page, ".position", "Turn 999 of");
  await page.getByLabel("Moment").fill("200");
  await page.waitForURL(/#step=200$/);
  const moment = async (shown) => [await texts(shown, ".estate"), await texts(shown, ".lines .now")];
  const there = await moment(page);
  await page.keyboard.press("Shift+ArrowRight");
  await page.waitForURL(/#step=(?!200)/);
  assert.notDeepEqual(await moment(page), there);

  const phone = await open(t, `${arena.url}/matches/${match_id}#step=200`, { ...PHONE, colorScheme: "dark" });
  await phone.locator(".board").waitFor();
  assert.deepEqual(await moment(phone), there);
  await assertFitsScreen(phone);

  await press(page, "Agents");
  await page.locator(".agent .thought").first().waitFor();
  await press(page, "Talk");
  await page.locator(".lines .talk").first().waitFor();
});

test("a replay in one file shows each viewer only their cards, and is small", async (t) => {
  const arena = new Arena(t);
  const [record, html] = [join(arena.folder, "match.json"), join(arena.folder, "match.html")];
  const bots = ["house", "maniac", "grinder", "rock", "caller", "raiser"].map((bot) => `bot:${bot}`);
  arena.run("play", "texas_holdem", ...bots, "--set", "format=cash", "--set", "max_hands=100", "--record", record);
  arena.run("replay", record, "--html", html);
  assert.ok(statSync(html).size < 1_000_000);

  const page = await open(t, `file://${html}#turn=50`, PHONE);
  for (const [sight, faceUp] of [
    ["all", 12],
    ["p1", 2],
    ["spectator", 0],
  ]) {
    await page.getByLabel("See it as").selectOption(sight);
    await page.waitForFunction((count) => document.querySelectorAll(".hole b").length === count, faceUp);
    assert.equal(await page.locator(".lines .now", { hasText: "is dealt" }).count(), faceUp / 2);
  }
  await assertFitsScreen(page);
  await page.getByLabel("Moment").press("End");
  await page.locator(".player.winner").first().waitFor();
});

test("side pots on the table are those that the hand pays", async (t) => {
  const arena = await new Arena(t).serve();
  const bots = ["caller", "caller", "maniac", "raiser", "random"].map((bot) => `bot:${bot}`);
  const { match_id } = JSON.parse(arena.run("play", "texas_holdem", ...bots, "--seed", "3", "--json"));
  const { log } = await arena.call(`GET /api/matches/${match_id}/record`);
  const page = await open(t, `${arena.url}/matches/${match_id}`, { bypassCSP: true });
  const ends = log.flatMap((line, index) => (line.event?.type === "hand_result" ? [index] : []));
  assert.ok(ends.some((end) => log[end].event.data.pots.length > 1));
  for (const end of ends) {
    const events = log.slice(0, end).filter((line) => line.event && line.turn === log[end].turn);
    const swept = [
      ...events.map((line) => ({ ...line.event, player: line.player })),
      { type: "community_cards", data: { cards: [] } },
    ];
    const pots = await page.evaluate(
      async (all) => (await import("games/texas_holdem/hand.js")).handOf(all).pots,
      swept,
    );
    assert.deepEqual(
      pots,
      log[end].event.data.pots.map((pot) => pot.chips),
    );
  }
});

test("a game without a drawing, and a match that does not exist, are shown usefully", async (t) => {
  const arena = await new Arena(t).serve();
  const { match_id } = JSON.parse(arena.run("play", "texas_holdem", "bot:house", "bot:rock", "--json"));
  const page = await open(t, `${arena.url}/matches/nothing`, { expected: /404/ });
  await shows(page, ".empty", "there is no such match");
  await page.route("**/timeline*", async (route) => {
    const response = await route.fetch();
    await route.fulfill({
      response,
      body: (await response.text()).replace('"has_drawing":true', '"has_drawing":false'),
    });
  });
  await page.goto(`${arena.url}/matches/${match_id}#step=0`);
  await shows(page, ".generic .players", "Your hand");
  await shows(page, ".generic .fields", "Big blind200");
});
