// What a person is told when their match is over.

import { h } from "./dom.js";
import { number, seatNumber } from "./kit.js";
import { list } from "./parts.js";

function verdict({ result: { standings }, names, sides }, own) {
  const { rank, payoff } = standings[own];
  const level = names.filter((_, index) => index !== own && standings[index].rank === rank);
  if (names.length === 1 || sides === "cooperative") return `You scored ${number(payoff)}.`;
  if (level.length === names.length - 1) return "You tied.";
  if (sides === "teams") return rank === 1 ? "Your side won." : "Your side lost.";
  if (level.length > 0) return `You tied for place ${rank} of ${names.length} with ${list(level)}.`;
  if (rank === 1) return "You won.";
  return names.length === 2 ? "You lost." : `You finished in place ${rank} of ${names.length}.`;
}

export function ending(programme, seat) {
  const again = h("a.button.primary", { href: "/#play" }, "Play again");
  return h("section.seat.over", h("div.head", h("h2", verdict(programme, seatNumber(seat))), again));
}
