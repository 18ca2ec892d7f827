// The form in which a person puts a trade together.

import { form, h, seatNumber } from "arena/kit.js";
import { deed, money } from "./board.js";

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
  const send = h("div", h("button.primary", "Send the offer"));
  const body = form("form.trade", submit, h("label", "With ", partner), h("div.lots", ours, theirs), send);
  return h("details.control", h("summary", isCounter ? "Counter…" : "Trade…"), body);
}
