// The form in which a person puts a trade together.

import { form, h, seatNumber } from "arena/kit.js";
import { deed, money } from "./board.js";

/** What a new owner pays the bank at once: a tenth of the loan on each mortgaged deed. */
const fee = (spaces) =>
  spaces.filter((space) => space.mortgaged).reduce((sum, { price }) => sum + Math.floor(price / 20), 0);

/** Says what fees the viewer and their partner would pay, if any, for the deeds with these ids. */
function fees({ board }, gets, gives) {
  const [own, theirs] = [gets, gives].map((ids) => fee(ids.map((id) => board[id])));
  const sums = [own > 0 && `you pay ${money(own)}`, theirs > 0 && `they pay ${money(theirs)}`].filter(Boolean);
  return sums.length > 0 ? `On mortgaged deeds, ${sums.join(" and ")} of interest to the bank at once.` : "";
}

/**
 * The button that accepts a trade, beside its terms.
 * @param {import("arena/kit.js").Action} offer
 * @param {import("arena/kit.js").Scene} scene
 */
export function acceptance(offer, { state, events }, play) {
  const { offered, requested } = events.findLast(({ type }) => type === "trade_proposed")?.data ?? {};
  const ids = ({ deeds }) => deeds.map(({ space_id }) => space_id);
  return h(
    "div.terms",
    h("div.deeds", "You get ", assets(offered, state), " for ", assets(requested, state)),
    h("p.muted", fees(state, ids(offered), ids(requested))),
    h("button.primary", { onclick: () => play(offer) }, "Accept trade"),
  );
}

/** One side of a trade. */
export function assets({ cash, deeds, jail_cards }, { board }) {
  const items = [
    ...deeds.map(({ space_id }) => deed(board[space_id])),
    cash > 0 && h("b", money(cash)),
    jail_cards > 0 && h("span", `${jail_cards} jail card`),
  ];
  return items.some(Boolean) ? items : h("b", "nothing");
}

/** What one player could hand over. The fields are named as in the action: `offer_cash` and so on. */
function lot(side, heading, player, { board }, terms) {
  const isBuiltOn = ({ color_group }) => board.some((space) => space.color_group === color_group && space.houses > 0);
  const choice = (id) => {
    const [name, space] = [`${side}_space_ids`, board[id]];
    return h(
      "label",
      h("input", { type: "checkbox", name, value: id, checked: terms[name]?.includes(id), disabled: isBuiltOn(space) }),
      deed(space),
    );
  };
  const amount = (item, label, max) => {
    const name = `${side}_${item}`;
    return h("label", label, h("input", { type: "number", name, min: 0, max, value: terms[name] ?? 0 }));
  };
  return h(
    "fieldset",
    h("legend", heading),
    h("div.deeds", player.owned_space_ids.map(choice)),
    amount("cash", `Cash, of ${money(player.cash)} `, player.cash),
    player.jail_cards > 0 && amount("jail_cards", "Jail cards ", player.jail_cards),
  );
}

/**
 * A counter-offer starts from the terms on the table, and a proposal from nothing.
 * @param {import("arena/kit.js").Action} offer
 * @param {import("arena/kit.js").Scene} scene
 */
export function tradeBuilder({ type, data }, { state, names }, play) {
  const isCounter = type === "counter_trade";
  const partners = isCounter ? [state.pending.proposer] : state.pending.trade_partners;
  const partner = h(
    "select",
    { "aria-label": "Trade with" },
    partners.map((seat) => h("option", { value: seatNumber(seat) }, names[seat])),
  );
  const [theirs, terms] = [h("div"), isCounter ? data : {}];
  const ours = lot("offer", "You give", state.players[seatNumber(state.you.id)], state, terms);
  partner.onchange = () =>
    theirs.replaceChildren(lot("request", "You get", state.players[partner.value], state, terms));
  partner.onchange();

  function submit(fields) {
    const side = (name) => ({
      [`${name}_cash`]: Number(fields.get(`${name}_cash`)),
      [`${name}_space_ids`]: fields.getAll(`${name}_space_ids`).map(Number),
      [`${name}_jail_cards`]: Number(fields.get(`${name}_jail_cards`)),
    });
    play({ type, data: { to_agent_id: Number(partner.value), ...side("offer"), ...side("request") } });
  }
  const warning = h("p.muted", { role: "status" });
  const send = h("div", warning, h("button.primary", "Send the offer"));
  const body = form("form.trade", submit, h("label", "With ", partner), h("div.lots", ours, theirs), send);
  body.onchange = () => {
    const chosen = (side) => new FormData(body).getAll(`${side}_space_ids`);
    warning.textContent = fees(state, chosen("request"), chosen("offer"));
  };
  body.onchange();
  return h("details.control", h("summary", isCounter ? "Counter…" : "Trade…"), body);
}
