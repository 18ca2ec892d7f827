// The Liar's Dice table.

import { badge, die, form, h, seatColour, slider, who } from "arena/kit.js";

export const TURN = "Round";
export const WEALTH = "Dice";

const FACES = [1, 2, 3, 4, 5, 6];

const claim = ({ quantity, face }) => h("span.claim", `${quantity} ×`, die(face));

/** @param {import("arena/kit.js").Scene} scene */
export function draw({ state, secrets, events, names, toAct, talk, turn }) {
  const bids = events.filter(({ type }) => type === "bid");
  // After a challenge the state has moved on, so the table is drawn from the event.
  const showdown = events.find(({ type }) => type === "challenge")?.data;

  const player = ({ id, dice_count }) => {
    const faces = showdown ? (showdown.all_dice[id] ?? []) : (secrets[id]?.your_dice ?? Array(dice_count).fill(0));
    const misses = (face) => showdown && face !== 1 && face !== showdown.bid_face;
    const [isActing, loses] = [!showdown && toAct.includes(id), showdown?.loser === id];
    const tag = id === state.winner ? "Wins" : dice_count === 0 ? "Out" : loses ? "Loses" : isActing && "To act";
    return h(
      "section.card",
      { class: [isActing && "acting", loses && "loser"], style: seatColour(id) },
      h("h3", who(id, names[id]), tag && h("span.tag", tag)),
      h(
        "div.cup",
        { key: turn },
        faces.map((face) => h("span", { class: misses(face) && "miss" }, die(face))),
      ),
      talk[id] && h("q.muted", talk[id]),
    );
  };

  const last = bids.at(-1);
  const earlier = (bid) => h("li", badge(bid.player), claim(bid.data));
  const caption = showdown
    ? [who(showdown.challenger, names[showdown.challenger]), ` challenges and finds ${showdown.actual_count}`]
    : `${state.total_dice} dice in play, and ones are wild`;
  return h(
    "div.liars-dice",
    h(
      "div.table",
      h("div", last?.player ? [who(last.player, names[last.player]), " bids"] : `Round ${turn}`),
      h("div.current", { key: bids.length }, last ? claim(last.data) : "No bid yet"),
      h("div.caption", caption, showdown && (showdown.bid_met ? ": it holds" : ": a lie")),
      h("ol", { "aria-label": "Earlier bids" }, bids.slice(-7, -1).map(earlier)),
    ),
    h("div.players", state.players.map(player)),
  );
}

/** Time to count the dice. */
export const linger = (events) => (events.some(({ type }) => type === "challenge") ? 2000 : 0);

export const CONTROLS = {
  /** One form for both bid offers. The first starts at the lowest raise of all. */
  bid({ data: lowest }, _scene, play) {
    const range = slider("quantity", { value: lowest.quantity, min: lowest.min_quantity, max: lowest.max_quantity });
    const choice = (face) => {
      const radio = { type: "radio", name: "face", value: face, required: true, checked: face === lowest.face };
      return h("label", h("input", { ...radio, "aria-label": `Face ${face}` }), die(face));
    };
    const faces = h("span.faces", FACES.map(choice));
    // A quantity passes through others while it is typed, so a face that is too low is refused and never changed.
    const ruleOutLowFaces = () => {
      const isLowest = Number(range.querySelector("input").value) === lowest.min_quantity;
      for (const radio of faces.querySelectorAll("input")) {
        const isTooLow = isLowest && radio.value < lowest.min_face;
        radio.disabled = isTooLow && !radio.checked;
        radio.setCustomValidity(isTooLow && radio.checked ? "Bid a higher face, or more dice." : "");
      }
    };
    range.oninput = faces.oninput = ruleOutLowFaces;
    ruleOutLowFaces();
    const submit = (fields) =>
      play({ type: "bid", data: { quantity: Number(fields.get("quantity")), face: Number(fields.get("face")) } });
    return form("form.control.wide", submit, range, faces, h("button.primary", "Bid"));
  },
};
