// A person's seat when things go wrong: hasty clicks, dead connections, and models that fail.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { Arena, myMove, open, press, shows, sitDown } from "./harness.js";

const HOLDEM = "No-Limit Texas Hold'em";

async function movesOf(arena, id) {
  const { events } = await arena.call(`GET /api/matches/${id}/events`);
  const own = events.filter(({ type, player }) => type === "player_action" && player === "p0");
  return own.map(({ data }) => data.action).filter((action) => !action.endsWith("blind"));
}

/** A provider of OpenAI's chat completions, which answers with its `status`. */
async function provider(t) {
  const stub = { status: 200 };
  const server = createServer((request, response) => {
    const choices = [
      { index: 0, finish_reason: "stop", message: { role: "assistant", content: '{"action": "check"}' } },
    ];
    const answer = { choices, usage: { prompt_tokens: 400, completion_tokens: 5, total_tokens: 405 } };
    const refusal = { error: { message: "Incorrect API key provided.", code: "invalid_api_key" } };
    request.resume();
    response.writeHead(stub.status).end(JSON.stringify(stub.status === 200 ? answer : refusal));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(stub, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

test("a burst of clicks makes one move", async (t) => {
  const arena = await new Arena(t).serve();
  const page = await open(t, arena.url);
  const id = await sitDown(page, HOLDEM, "bot:raiser");
  await myMove(page);
  assert.match(await page.locator(".apart").textContent(), /^All in, [\d,]+$/);
  // The page times the clicks itself, so that a busy machine cannot space them out.
  await page.getByRole("button", { name: /^Call/ }).evaluate(async (call) => {
    const seat = call.closest(".seat");
    for (let click = 0; click < 8; click++) {
      const button = click === 0 ? call : seat.querySelector(".apart button");
      seat.dispatchEvent(new PointerEvent("pointerdown"));
      button.click();
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  });
  await myMove(page);
  assert.deepEqual(await movesOf(arena, id), ["call"]);
});

test("a move that is lost with its connection is offered again, with its talk", async (t) => {
  const arena = await new Arena(t).serve();
  const page = await open(t, arena.url, { expected: /connection/i });
  const id = await sitDown(page, HOLDEM, "bot:caller");
  await myMove(page);
  arena.proxy.freeze(/api\/ws/);
  await page.getByLabel("Table talk").fill("Still here");
  await press(page, /^Call/);
  await shows(page, ".seat.due .problem", "did not reach the server");
  await press(page, /^Call/);
  await shows(page, ".lines q", "Still here");

  // This move arrives, but the page hears nothing of it, so it must not offer the next on the old picture.
  await myMove(page);
  arena.proxy.freeze(/GET .api.*timeline/);
  await press(page, "Check");
  await myMove(page);
  await shows(page, ".caption", "Turn");
  assert.deepEqual(await movesOf(arena, id), ["call", "check"]);
});

test("a face stays chosen while a quantity is typed", async (t) => {
  const arena = await new Arena(t).serve("games.liars_dice.seats = 3");
  const page = await open(t, arena.url);
  await sitDown(page, "Liar's Dice", "bot:house");
  await myMove(page);
  await page.getByLabel("Face 5").check();
  await press(page, "Bid");
  await myMove(page);
  const quantity = page.getByLabel("Quantity", { exact: true });
  const lowest = await quantity.getAttribute("min");
  await quantity.fill("12");
  await page.getByLabel("Face 1").check();
  for (const typed of [lowest, "12"]) await quantity.fill(typed);
  assert.ok(await page.getByLabel("Face 1").isChecked());
});

test("a failing model's match says why it is held, marks the moves played for it, and is resumed", async (t) => {
  const stub = await provider(t);
  const arena = new Arena(t);
  Object.assign(arena.env, { OPENAI_API_KEY: "key", OPENAI_BASE_URL: stub.url });
  await arena.serve("games.texas_holdem.config.format = 'cash'");
  const page = await open(t, arena.url, { expected: /401/ });
  await page.evaluate((token) => sessionStorage.setItem("arena.admin", token), arena.token());
  await sitDown(page, HOLDEM, "gpt-4o");
  await myMove(page);
  stub.status = 401;
  await page.evaluate(() => sessionStorage.clear());
  await press(page, /^Call/);
  await shows(page, ".banner", "provider refuses its key");
  await shows(page, ".lines .outage", "could not be reached");
  await shows(page, ".tags", "held");

  stub.status = 200;
  for (const [token, answer] of [
    ["", "needs the server's admin token"],
    ["“wrong”", "not this server's admin token"],
  ]) {
    if (token) await page.getByLabel("Admin token").fill(token);
    await press(page, "Resume the match");
    await shows(page, ".banner .problem", answer);
  }
  await page.getByLabel("Admin token").fill(arena.token());
  await press(page, "Resume the match");
  await shows(page, ".tags", "live");
  await myMove(page);
});
