// A hand so far, worked out from its events. The state will not do: by the time that a hand's last
// move is made, it shows the next hand.

const MOVES = {
  small_blind: "Small blind",
  big_blind: "Big blind",
  fold: "Fold",
  check: "Check",
  call: "Call",
  raise: "Raise",
  allin: "All in",
};

/** @param {import("arena/kit.js").Happening[]} events */
export function handOf(events) {
  /** @type {any} */
  const hand = { seats: {}, board: [], street: "preflop" };
  const everyone = () => Object.values(hand.seats);
  const pay = (seat, amount) => {
    seat.chips -= amount;
    seat.paid += amount;
  };
  const effects = {
    new_hand(_, { chips, ...facts }) {
      Object.assign(hand, facts);
      for (const [id, stack] of Object.entries(chips))
        hand.seats[id] = { id, chips: stack, bet: 0, paid: 0, isOut: stack === 0 };
    },
    ante: (seat, { amount }) => pay(seat, amount),
    cards_dealt: (seat, { cards }) => (seat.cards = cards),
    player_action(seat, { action, amount = 0, total_bet }) {
      const opens = action === "raise" && everyone().every(({ bet }) => bet === 0);
      pay(seat, amount);
      Object.assign(seat, { bet: total_bet, move: opens ? "Bet" : MOVES[action], hasFolded: action === "fold" });
    },
    uncalled_bet(seat, { amount }) {
      pay(seat, -amount);
      seat.bet = Math.max(0, seat.bet - amount);
    },
    community_cards(_, { cards, phase }) {
      hand.board.push(...cards);
      hand.street = phase;
      for (const seat of everyone())
        Object.assign(seat, { bet: 0, move: seat.hasFolded || seat.chips === 0 ? seat.move : undefined });
    },
    hand_result(_, result) {
      hand.result = result;
      for (const seat of everyone()) {
        const shown = result.hands[seat.id];
        Object.assign(seat, { bet: 0, chips: result.chips[seat.id], won: result.payouts[seat.id], made: shown?.hand });
        seat.cards = shown?.cards ?? seat.cards;
      }
    },
  };
  for (const { type, player, data } of events) effects[type]?.(hand.seats[player ?? ""], data);
  return { ...hand, pots: hand.result?.pots.map((pot) => pot.chips) ?? pots(everyone()) };
}

/** The main pot and the side pots, without the bets that still lie before the seats. */
function pots(seats) {
  const gathered = (seat) => seat.paid - seat.bet;
  const allIns = seats.filter((seat) => seat.chips === 0 && seat.paid > 0 && seat.bet === 0).map(gathered);
  const caps = [0, ...new Set(allIns.sort((a, b) => a - b)), Infinity];
  const upTo = (cap) => seats.reduce((sum, seat) => sum + Math.min(gathered(seat), cap), 0);
  return caps
    .slice(1)
    .map((cap, index) => upTo(cap) - upTo(caps[index]))
    .filter((chips) => chips > 0);
}
