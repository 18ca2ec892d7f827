// The same entry as entry.py, in JavaScript.

import { createInterface } from "node:readline";

const HOPE = Number(process.argv[2]);

function choose({ total_dice, your_dice }, offers) {
  for (const { quantity, min_face } of offers.flatMap((offer) => offer.data ?? [])) {
    for (let face = Math.max(2, min_face); face <= 6; face++) {
      const held = your_dice.filter((die) => die === 1 || die === face).length;
      if (quantity <= held + HOPE * (total_dice - your_dice.length)) return { type: "bid", data: { quantity, face } };
    }
  }
  return offers[0];
}

for await (const line of createInterface({ input: process.stdin })) {
  const { type, data } = JSON.parse(line);
  if (type !== "action_request") continue;
  const { match_id, request_id, state, legal_actions } = data;
  console.log(JSON.stringify({ type: "action", match_id, request_id, data: choose(state, legal_actions) }));
}
