// Which five of seven cards make the hand. The events name the hand, but not its cards.

const RANKS = "23456789TJQKA";
/** From worst to best, each as the sizes of its groups of one rank, or as `S` and `F` for straight and flush. */
const CATEGORIES = ["11111", "2111", "221", "311", "S", "F", "32", "41", "SF"];

/** A number that is higher for a better hand of five. */
function strength(cards) {
  const ranks = cards.map((card) => RANKS.indexOf(card[0]));
  const count = (rank) => ranks.filter((other) => other === rank).length;
  const groups = [...new Set(ranks)].sort((a, b) => count(b) - count(a) || b - a);
  const isWheel = groups.join() === "12,3,2,1,0";
  const isStraight = isWheel || (groups.length === 5 && groups[0] - groups[4] === 4);
  const isFlush = cards.every((card) => card[1] === cards[0][1]);
  const category = (isStraight ? "S" : "") + (isFlush ? "F" : "") || groups.map(count).join("");
  const digits = isWheel ? [3] : groups;
  return [0, 1, 2, 3, 4].reduce((sum, place) => sum * 13 + (digits[place] ?? 0), CATEGORIES.indexOf(category));
}

/** @param {string[]} seven */
export function bestFive(seven) {
  const without = (first, second) => seven.filter((_, index) => index !== first && index !== second);
  const fives = seven.flatMap((_, first) => seven.slice(0, first).map((_, second) => without(first, second)));
  return fives.reduce((best, five) => (strength(five) > strength(best) ? five : best));
}
