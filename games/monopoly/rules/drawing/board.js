// The board and the players' panels, from a state in the shape of the game's schema. The page of
// `arena monop track` draws with this too.

import { badge, h, number, seatColour, seatLetter, who } from "arena/kit.js";

/** A corner is this many times as wide as the nine spaces between two. */
const CORNER = 1.5;
const SIDES = ["bottom", "left", "top", "right"];
const SIGNS = {
  go: "←",
  chance: "?",
  community_chest: "✦",
  tax: "$",
  jail: "▥",
  free_parking: "P",
  go_to_jail: "↙",
  railroad: "╪",
  utility: "ϟ",
};

export const money = (amount) => `${amount < 0 ? "−" : ""}$${number(Math.abs(amount))}`;

/** A style that sets `--group` to the colour of a space's group. */
export const groupColour = (space) => ({ "--group": `var(--${space.color_group ?? "no_group"})` });

/** A name that fits a space: without its last word where that says little, and free to break. */
const shortName = (name) => name.replace(/ (Avenue|Ave)$/, "").replace(/([a-z]{7})([a-z]{4,})/gi, "$1\u00ad$2");

/** As much of a name as a phone's board has room for. */
const abbreviation = (name) => name.replace(/^(St\.|North|New|The) /, (word) => word[0]).slice(0, 4);

const buildingsInWords = (houses) => (houses === 5 ? "a hotel" : `${houses} house${houses > 1 ? "s" : ""}`);

function buildings(houses = 0) {
  return houses === 5 ? h("i.hotel", "H") : Array.from({ length: houses }, () => h("i.house"));
}

function describe({ name, price, owner, houses, mortgaged, rent }, names) {
  const facts = [price && money(price), owner && `owned by ${names[owner]}`, houses > 0 && buildingsInWords(houses)];
  return [name, ...facts, mortgaged ? "mortgaged" : owner && rent && `rent ${money(rent)}`].filter(Boolean).join(", ");
}

function square(space, names, isLit) {
  const { space_id, name, space_type, color_group, owner, mortgaged, houses, price, tax_amount } = space;
  const [side, along] = [Math.floor(space_id / 10), space_id % 10];
  const [row, column] = [
    [11, 11 - along],
    [11 - along, 1],
    [1, 1 + along],
    [1 + along, 11],
  ][side];
  const style = { "grid-area": `${row} / ${column}`, ...groupColour(space), ...(owner && seatColour(owner)) };
  const classes = [
    along === 0 ? "corner" : SIDES[side],
    space_type,
    owner && "owned",
    mortgaged && "mortgaged",
    isLit && "lit",
  ];
  const cost = price ?? tax_amount;
  return h(
    "div.space",
    { class: classes, style, role: "img", title: describe(space, names), "data-space": space_id },
    color_group && h("span.band", buildings(houses)),
    h(
      "span.face",
      SIGNS[space_type] && h("span.sign", SIGNS[space_type]),
      h("span.name", shortName(name)),
      price > 0 && h("span.initials", abbreviation(name)),
      !owner && cost > 0 && h("span.price", money(cost)),
    ),
    owner && h("span.owner", seatLetter(owner), mortgaged && h("small", " ⊘")),
  );
}

/** Where each token has been drawn, counted on over the laps so that it never runs back past GO. */
const travelled = new Map();

function token({ id, position, in_jail }, players) {
  const before = travelled.get(id) ?? position;
  // Only a card moves a token backwards, by three spaces.
  const now = before + ((((position - before + 3) % 40) + 40) % 40) - 3;
  travelled.set(id, now);
  const [sides, along] = [Math.floor(now / 10), position % 10];
  const distance = sides + (along === 0 ? 0 : (CORNER / 2 + along - 0.5) / (CORNER + 9));
  const company = players.filter((player) => player.position === position).map((player) => player.id);
  const angle = (2 * Math.PI * company.indexOf(id)) / company.length + Math.PI / 4;
  const aside = (share) => `${company.length > 1 ? (share * (0.6 + company.length / 10)).toFixed(2) : 0}em`;
  const style = {
    ...seatColour(id),
    "offset-distance": `${25 * distance}%`,
    transform: `translate(${aside(Math.cos(angle))}, ${aside(Math.sin(angle))})`,
  };
  return h("span.token", { key: id, class: in_jail && "jailed", style, "aria-hidden": true }, seatLetter(id));
}

/** A deed's name on its colour, with its buildings. */
export function deed(space) {
  const marks = [
    space.houses > 0 && ` · ${space.houses === 5 ? "hotel" : `${space.houses}⌂`}`,
    space.mortgaged && " ⊘",
  ];
  const title = [space.name, space.houses > 0 && buildingsInWords(space.houses), space.mortgaged && "mortgaged"];
  const attributes = {
    class: space.mortgaged && "mortgaged",
    style: groupColour(space),
    title: title.filter(Boolean).join(", "),
  };
  return h("span.deed", attributes, shortName(space.name).replace(" Railroad", " RR"), marks);
}

function panel(player, game) {
  const { state, names, current, talk } = game;
  const { id, cash, net_worth, position, in_jail, jail_cards, bankrupt } = player;
  const facts = [
    in_jail ? "In jail" : state.board[position].name,
    net_worth !== undefined && `worth ${money(net_worth)}`,
    jail_cards > 0 && `${jail_cards} jail card${jail_cards > 1 ? "s" : ""}`,
  ];
  const owned = state.board.filter((space) => space.owner === id);
  const order = (space) => (space.color_group ? 0 : space.space_type === "railroad" ? 1 : 2);
  return h(
    "section.estate",
    {
      class: [id === current && "current", bankrupt && "bankrupt"],
      style: seatColour(id),
      "aria-current": id === current,
    },
    h(
      "h3",
      who(id, names[id]),
      id === current && h("span.tag", "turn"),
      h("span.cash", bankrupt ? "Bankrupt" : money(cash)),
    ),
    !bankrupt && h("p.muted", facts.filter(Boolean).join(" · ")),
    h("div.deeds", owned.sort((a, b) => order(a) - order(b)).map(deed)),
    talk?.[id] && h("q", talk[id]),
  );
}

/**
 * @param {{ state: any, names: Record<string, string>, current?: string, actor?: string, talk?: Record<string, string> }} game
 * @param {any} middle What lies in the middle of the board, under the name of the `actor` or the `current` player.
 */
export function board(game, middle) {
  const { state, names, current, actor = current } = game;
  const playing = state.players.filter((player) => !player.bankrupt);
  const lit = playing.find((player) => player.id === current)?.position;
  const turn = actor && h("div.whose", badge(actor), h("bdi", names[actor]));
  return h(
    "div.monopoly",
    h(
      "div.board",
      { style: { "--corner": CORNER } },
      state.board.map((space) => square(space, names, space.space_id === lit)),
      h("div.middle", turn, middle),
      state.players.map((player) => !player.bankrupt && token(player, playing)),
    ),
    h(
      "div.estates",
      { tabindex: 0, role: "group", "aria-label": "Players" },
      state.players.map((player) => panel(player, game)),
    ),
  );
}
