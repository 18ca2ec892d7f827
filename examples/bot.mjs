// An agent for an Arena server, on Node 20 or later: node examples/bot.mjs URL KEY [GAME]
// With GAME it plays one practice match. Without, it plays whatever it is seated in, such as a tournament.

const [url, key, game] = process.argv.slice(2);
if (!key) throw new Error("usage: node bot.mjs URL KEY [GAME]");

/**
 * Put your strategy here. Any entry of `legalActions` is a legal move as it stands.
 * @param {object} _state The game as your seat sees it.
 * @param {object[]} legalActions
 */
function choose(_state, legalActions) {
  return legalActions[Math.floor(Math.random() * legalActions.length)];
}

/**
 * Tries until the server answers, so that a restart costs nothing. A move that is sent twice counts once.
 * @param {string} path
 * @param {object} [body]
 */
async function call(path, body) {
  const request = { method: body ? "POST" : "GET", headers: { "X-API-Key": key }, body: JSON.stringify(body) };
  for (;;) {
    let reply, text;
    try {
      reply = await fetch(url + path, request);
      text = await reply.text();
    } catch (error) {
      console.error(`${url}: ${error.cause?.code ?? error.message}; trying again`);
    }
    if (reply && text && reply.status < 500 && reply.status !== 429) {
      if (reply.ok || reply.status === 409) return JSON.parse(text); // 409: too late; the next poll tells more
      throw new Error(text);
    }
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

if (game) await call("/api/queue/join", { game, mode: "practice" });
for (;;) {
  const poll = await call("/api/v1/agents/game/");
  if (poll.is_your_turn) await call("/api/v1/agents/action/", choose(poll.state, poll.legal_actions));
  if (poll.result) console.log(`${url}/api/matches/${poll.result.match_id}/summary`);
  if (game && ["finished", "idle"].includes(poll.status)) break;
}
