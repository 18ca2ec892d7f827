// A Monopoly or Clawpoly match: the board, and in its middle whatever is going on.

import { die, h, who, words } from "arena/kit.js";
import { board, groupColour, money } from "./board.js";
import { acceptance, assets, tradeBuilder } from "./trade.js";

export const WEALTH = "Net worth";

const RENTS = ["Rent", "1 house", "2 houses", "3 houses", "4 houses", "Hotel"];

function titleDeed(space, ...foot) {
  const rent = (amount, houses) => h("div", h("dt", RENTS[houses]), h("dd", money(amount)));
  return h(
    "div.notice",
    { style: groupColour(space) },
    h("h4.title", space.name),
    space.rent_schedule && h("dl", space.rent_schedule.map(rent)),
    foot,
  );
}

function auction({ space_id, high_bid, high_bidder, bidders }, { state, names }) {
  const bid = high_bidder ? [who(high_bidder, names[high_bidder]), h("b", money(high_bid))] : "No bid yet";
  const space = state.board[space_id];
  const facts = h("p.muted", `Auction · printed price ${money(space.price)} · ${bidders.length} still in`);
  return titleDeed({ ...space, rent_schedule: null }, facts, h("p.bid", bid));
}

function debt({ player, amount, creditor }, { state, names }) {
  const { cash } = state.players.find(({ id }) => id === player);
  const owed = [who(player, names[player]), ` owes ${creditor ? names[creditor] : "the bank"} ${money(amount)}`];
  return h("div.notice", h("h4", "In debt"), h("p", owed), h("p.bid", `${money(amount - cash)} to raise`));
}

function trade(latest, proposal, { state, names }) {
  const { type, player, data } = latest;
  const lot = (giver, lot) => h("div", h("p", who(giver, names[giver])), h("div.deeds", assets(lot, state)));
  const heading = {
    trade_proposed: data.is_counter ? "Counter-offer" : "Offer",
    trade_accepted: "✓ Trade accepted",
    trade_rejected: "✗ Trade refused",
  };
  const { offered, requested, receiver } = proposal.data;
  const sides = h(
    "div.sides",
    lot(proposal.player, offered),
    h("span", { "aria-label": "for" }, "⇄"),
    lot(receiver, requested),
  );
  return h("div.notice.wide", { class: type, key: player }, h("h4", heading[type]), sides);
}

/** @param {import("arena/kit.js").Scene} scene */
function notice(scene) {
  const { state, events, latest, names } = scene;
  const newest = (prefix, among = latest) => among.findLast(({ type }) => type.startsWith(prefix));
  const [over, card, haggling] = [newest("game_over"), newest("card_drawn"), newest("trade_")];
  if (over) return h("div.notice", h("h4", "Winner"), h("p.bid", who(over.data.winner, names[over.data.winner])));
  if (state.pending?.type === "auction") return auction(state.pending, scene);
  if (state.pending?.type === "debt") return debt(state.pending, scene);
  if (haggling) return trade(haggling, newest("trade_proposed", events), scene);
  if (card)
    return h(
      "div.notice.drawn",
      { class: card.data.deck },
      h("h4", words(card.data.deck)),
      h("p", card.data.description),
    );
  if (state.pending?.type === "buy")
    return titleDeed(state.board[state.pending.space_id], h("p.bid", `For sale at ${money(state.pending.price)}`));
}

/** @param {import("arena/kit.js").Scene} scene */
export function draw(scene) {
  const { state, events, turn } = scene;
  const rolls = events.filter(({ type }) => type === "dice_rolled");
  const roll = rolls.at(-1)?.data;
  const isOver = events.at(-1)?.type === "game_over";
  const current = isOver ? undefined : events.find(({ type }) => type === "turn_started")?.player;
  const news = events.filter(({ type }) => !["turn_started", "trade_proposed"].includes(type));
  const { houses_available, hotels_available } = state.bank;
  return board({ ...scene, current }, [
    h("div.dice", { key: `${turn}.${rolls.length}` }, roll && [die(roll.die1), die(roll.die2)]),
    h(
      "div.happening",
      notice(scene) ??
        h(
          "ul.news",
          news.slice(-4).map(({ text }) => h("li", text)),
        ),
    ),
    h("p.bank", `Turn ${turn} · the bank has ${houses_available} houses and ${hotels_available} hotels`),
  ]);
}

/** Tokens take a moment to walk, and cards and offers to read. */
export const linger = (events) => (events.some(({ type }) => /^(card_drawn|trade_proposed)/.test(type)) ? 1200 : 0);

export function label({ type, data }, { state }) {
  if (type === "decline_property") return state.pending.type === "buy" ? "Do not buy" : "Leave them mortgaged";
  if (type === "pass_bid") return "Pass";
  if (data?.space_id === undefined) return undefined;
  const sum = money(data.price ?? data.cost ?? data.refund ?? data.value);
  const verb = { buy_property: "Buy", build_house: "Build on", sell_house: data.count > 1 ? "Sell all on" : "Sell on" }[
    type
  ];
  return `${verb ?? words(type)} ${state.board[data.space_id].name}, ${sum}`;
}

export const CONTROLS = {
  accept_trade: acceptance,
  propose_trade: tradeBuilder,
  counter_trade: tradeBuilder,
  // A batch only saves a program some round trips.
  manage_batch: () => null,
};
