// The dice game Pig as a plug-in: arena tournament --plugin 'node examples/pig.mjs' --game pig

import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

const PIG = {
  name: "pig",
  summary: "Roll a die as often as you dare, and hold to bank the total. A 1 loses it, and ends your turn.",
  rules: ["The first to bank the target wins. After 200 turns the higher bank does."],
  min_seats: 2,
  max_seats: 6,
  actions: { hold: { description: "Bank this turn's total." }, roll: { description: "Roll the die." } },
  settings: { target: { type: "integer", minimum: 1, maximum: 1000, default: 50 } },
  bots: ["house"],
  perfect_information: true,
};
const MAX_TURNS = 200;
const matches = new Map();

/** Each seat has dice of its own, so that luck stays with the seat whatever the others do. */
function die(match, seat) {
  const digest = createHash("sha256").update(`${match.seed} ${seat} ${match.rolls[seat]++}`).digest();
  return (digest.readUInt32BE() % 6) + 1;
}

function position({ banks, total, turn, target }, events = []) {
  const view = { banks, total, target };
  const best = Math.max(...banks);
  const isOver = best >= target || turn >= MAX_TURNS;
  const mover = { seat: turn % banks.length, offers: [{ type: "hold" }, { type: "roll" }] };
  const outcome = { payoffs: banks.map((bank) => (bank === best ? 1 : -1)), capped: best < target };
  return {
    to_act: isOver ? [] : [mover],
    views: banks.map(() => view),
    public: view,
    events,
    turn,
    ...(isOver && { outcome }),
  };
}

const answers = {
  hello: () => ({ version: "1", games: [PIG] }),
  start({ match, seats, seed, config }) {
    const zeros = () => Array(seats).fill(0);
    matches.set(match, { seed, target: config.target, banks: zeros(), rolls: zeros(), total: 0, turn: 0 });
    return position(matches.get(match));
  },
  step({ match: id, seat, action }) {
    const match = matches.get(id);
    const face = action.type === "roll" ? die(match, seat) : 0;
    const text = face ? `rolls a ${face}` : `banks ${match.total}`;
    if (!face) match.banks[seat] += match.total;
    match.total = face > 1 ? match.total + face : 0;
    if (face <= 1) match.turn++;
    return position(match, [{ player: seat, text, reveals: true }]);
  },
  advise({ match, seat }) {
    const { banks, total, target } = matches.get(match);
    return { type: total >= 20 || banks[seat] + total >= target ? "hold" : "roll" };
  },
  step_bot(request) {
    const action = answers.advise(request);
    return { ...answers.step({ ...request, action }), action };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  for (const match of request.forget ?? []) matches.delete(match);
  console.log(JSON.stringify({ id: request.id, result: answers[request.type](request) }));
}
