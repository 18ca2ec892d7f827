// A person's controls, made from the legal actions of any game.

import { form, h, number, slider, words } from "./kit.js";

const isBound = (key) => /^(min|max)(_|$)/.test(key);

/** An offer's numbers that have bounds beside them: `min_KEY` and `max_KEY`, or `min` and `max`. */
function ranges(data = {}) {
  const numbers = Object.keys(data).filter((key) => typeof data[key] === "number" && !isBound(key));
  const range = (key, index) => {
    const bound = (end) => data[`${end}_${key}`] ?? (index === 0 ? data[end] : undefined);
    return { key, value: data[key], min: bound("min"), max: bound("max") };
  };
  return numbers.map(range).filter(({ min, max }) => min !== undefined && max !== undefined);
}

function describe({ type, data = {} }) {
  const plain = (value) => (({ number, string: String })[typeof value] ?? JSON.stringify)(value);
  const entries = Object.entries(data);
  const details = entries.map(([key, value]) => (entries.length > 1 ? `${words(key)} ` : "") + plain(value));
  return [words(type), details.join(", ")].join(" ").trim();
}

/** An open-ended action is offered as an example, to be edited. */
function editor({ type, data }, play) {
  const text = h("textarea", { rows: 4, "aria-label": `${words(type)}, as JSON` }, JSON.stringify(data));
  text.oninput = () => text.setCustomValidity("");
  const submit = () => {
    try {
      play({ type, data: JSON.parse(text.value) });
    } catch (error) {
      text.setCustomValidity(String(error));
      text.reportValidity();
    }
  };
  return h("details.control", h("summary", `${words(type)}…`), form("form", submit, text, h("button", words(type))));
}

/** A move of free text is offered as an example, with `max_length` beside it. */
function textBox(offer, play) {
  const { type, data } = offer;
  const text = h("textarea", {
    rows: 3,
    maxlength: data.max_length,
    required: true,
    placeholder: data.text,
    "aria-label": words(type),
  });
  return form(
    "form.control.wide",
    () => play({ type, data: { text: text.value } }),
    text,
    h("button.primary", words(type)),
  );
}

/** A slider for each of an offer's ranges. */
function sliders({ type, data = {} }, play) {
  const bounded = ranges(data);
  const chosen = (fields) => Object.fromEntries(bounded.map(({ key }) => [key, Number(fields.get(key))]));
  return form(
    "form.control.wide",
    (fields) => play({ type, data: { ...data, ...chosen(fields) } }),
    bounded.map((range) => slider(range.key, range)),
    h("button", words(type)),
  );
}

/** The control for offers of one type that have no ranges. */
function choice(offers, label, play) {
  const [offer] = offers;
  const { type, data = {} } = offer;
  if (offers.length > 1) {
    const options = offers.map((each, value) => h("option", { value }, label(each)));
    const select = h("select", { "aria-label": words(type) }, options);
    return form("form.control", () => play(offers[select.value]), select, h("button", words(type)));
  }
  if (Object.values(data).some((value) => value instanceof Object)) return editor(offer, play);
  return h("button.primary", { onclick: () => play(offer) }, label(offer));
}

/**
 * @param {import("./kit.js").Action[]} offers
 * @param {import("./kit.js").Scene} scene
 * @param {any} drawing The game's, which may word offers and bring controls of its own.
 * @param {(action: import("./kit.js").Action) => void} play
 */
export function controls(offers, scene, drawing, play) {
  const label = (offer) => drawing.label?.(offer, scene) ?? describe(offer);
  const ofType = (type) => {
    const group = offers.filter((offer) => offer.type === type);
    if (drawing.CONTROLS?.[type]) return drawing.CONTROLS[type](group[0], scene, play);
    const free = group.find((offer) => typeof offer.data?.text === "string" && offer.data.max_length);
    if (free) return textBox(free, play);
    const ranged = group.filter((offer) => ranges(offer.data).length > 0);
    const fixed = group.filter((offer) => !ranged.includes(offer));
    return [fixed.length > 0 && choice(fixed, label, play), ...ranged.map((offer) => sliders(offer, play))];
  };
  const all = [...new Set(offers.map((offer) => offer.type))].flatMap(ofType).filter(Boolean);
  const isButton = (element) => element instanceof HTMLButtonElement;
  return h(
    "div.controls",
    h("div.buttons", all.filter(isButton)),
    all.filter((element) => !isButton(element)),
  );
}
