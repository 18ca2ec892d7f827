// The Hold'em table.

import { badge, form, h, number, seatColour, seatNumber, signed, slider, who, words } from "arena/kit.js";
import { bestFive } from "./best_five.js";
import { handOf } from "./hand.js";

export const TURN = "Hand";
export const WEALTH = "Chips";

const SUITS = { s: ["♠", "spades"], h: ["♥", "hearts"], d: ["♦", "diamonds"], c: ["♣", "clubs"] };

/** `key` says which card of which hand it is, so that each is dealt only once. */
function card(code, key, winning, delay = 0) {
  if (!code) return h("span.playing-card.back", { key, role: "img", "aria-label": "hidden card" });
  const [rank, [sign, suit]] = [code[0].replace("T", "10"), SUITS[code[1]]];
  const part = winning.length > 0 && (winning.includes(code) ? "counts" : "spare");
  const attributes = { key: key + code, class: [suit, part], role: "img", "aria-label": `${rank} of ${suit}` };
  // The variation selector keeps phones from drawing the suit as an emoji.
  return h(
    "span.playing-card",
    { ...attributes, style: { "animation-delay": `${delay}ms` } },
    h("b", rank),
    h("i", `${sign}\ufe0e`),
  );
}

/** @param {import("arena/kit.js").Scene} scene */
export function draw({ events, latest, names, viewer, toAct, talk, state }) {
  const hand = handOf(events);
  const seats = Object.values(hand.seats);
  const champions = events.find(({ type }) => type === "match_result")?.data.winners;
  const potWinners = seats.filter(({ id, made }) => made && hand.result.pots[0].winners.includes(id));
  const winning = potWinners.flatMap(({ cards }) => bestFive([...cards, ...hand.board]));
  // The viewer sits at the bottom, and play goes clockwise.
  const place = (id) => {
    const angle = (2 * Math.PI * (seatNumber(id) - seatNumber(viewer ?? "p0"))) / seats.length;
    const [x, y] = [-Math.sin(angle), Math.cos(angle)];
    // A bet level with the community cards would cover them.
    const betY = Math.abs(y) < 0.4 ? (y > -0.01 ? 0.66 : -0.66) : y;
    return { ...seatColour(id), "--x": x.toFixed(3), "--y": y.toFixed(3), "--bet-at": betY.toFixed(3) };
  };
  const player = ({ id, chips, cards, move, made, won, hasFolded, isOut }) => {
    const net = hand.result?.net_chips?.[id] ?? state.players[seatNumber(id)].net;
    const isActing = !hand.result && toAct.includes(id);
    const isGold = champions ? champions.includes(id) : won;
    const tag =
      champions && isGold
        ? champions.length > 1
          ? "Ties the match"
          : "Wins the match"
        : won
          ? `Wins ${number(won)}${made ? ` · ${made}` : ""}`
          : (made ?? (isOut ? "Out" : isActing ? "To act" : move));
    const holds = !isOut && (cards || !hasFolded);
    return h(
      "div.player",
      { class: [isGold ? "winner" : (hasFolded || isOut) && "folded", isActing && "acting"], style: place(id) },
      h("div.hole", holds && [0, 1].map((index) => card(cards?.[index], `${hand.hand_num}`, winning))),
      h(
        "div.plate",
        who(id, names[id]),
        h("span.stack", h("b", number(chips)), net !== undefined && h("small", { title: "Won so far" }, signed(net))),
      ),
      tag && h("span.move", tag),
    );
  };
  const bet = ({ id, bet: chips }) =>
    h(
      "div.bet",
      { style: place(id) },
      id === hand.dealer && h("span.dealer", { title: "Button" }, "BTN"),
      chips > 0 && h("span.chips", badge(id), number(chips)),
    );
  const dealt = latest.filter(({ type }) => type === "community_cards").flatMap(({ data }) => data.cards);
  const slot = (index) => {
    const code = hand.board[index];
    return code
      ? card(code, `${hand.hand_num}`, winning, 140 * Math.max(0, dealt.indexOf(code)))
      : h("span.playing-card.slot");
  };
  const pot = (chips, index) => h("span.chips", h("small", index > 0 ? `Side pot ${index}` : "Pot"), number(chips));
  const blinds = `${number(hand.small_blind)}/${number(hand.big_blind)}`;
  const table = h(
    "div.holdem",
    { class: seats.length > 6 && "crowded" },
    h("div.felt"),
    h(
      "div.middle",
      h("div.pots", hand.pots.map(pot)),
      h("div.community", [0, 1, 2, 3, 4].map(slot)),
      h(
        "div.caption",
        `Hand ${hand.hand_num} of ${hand.max_hands} · ${blinds} · ${hand.result?.reason === "showdown" ? "Showdown" : words(hand.street)}`,
      ),
    ),
    seats.map(bet),
    seats.map(player),
  );
  // On the table, talk would cover bets and cards.
  const remarks = Object.entries(talk).map(([id, text]) => h("p", badge(id), " ", h("q", text)));
  return [table, remarks.length > 0 && h("div.remarks", { tabindex: 0 }, remarks)];
}

/** A showdown takes longer to take in than a fold. */
export function linger(events) {
  const result = events.find(({ type }) => type === "hand_result");
  return result ? (result.data.reason === "showdown" ? 2000 : 500) : 0;
}

export const CONTROLS = {
  allin: (offer, { state }, play) =>
    h("div.apart", h("button", { onclick: () => play(offer) }, `All in, ${number(state.your_chips)}`)),
  raise({ data: { amount, min, max } }, { state }, play) {
    const verb = state.current_bet > 0 ? "Raise" : "Bet";
    const range = slider("amount", { value: amount, min, max, label: state.current_bet > 0 ? "To" : "Chips" });
    const potAfterCall = state.pot + state.current_bet - state.your_bet;
    const preset = (name, share) => {
      const total = Math.min(max, Math.max(min, Math.round(state.current_bet + share * potAfterCall)));
      const onclick = () => range.querySelectorAll("input").forEach((input) => (input.value = total));
      return h("button.link", { type: "button", onclick }, name);
    };
    const submit = (fields) => play({ type: "raise", data: { amount: Number(fields.get("amount")) } });
    const buttons = h("span.buttons", h("button.primary", verb), preset("½ pot", 0.5), preset("Pot", 1));
    return form("form.control.wide", submit, range, buttons);
  },
};
