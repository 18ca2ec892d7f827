// What a game's drawing may import, as "arena/kit.js". docs/pages.md describes drawings.

import { h } from "./dom.js";

export { h };

/**
 * One moment of a match, as one viewer may know it.
 * @typedef {object} Scene
 * @property {any} state The viewer's view after the latest move, which may have begun the next turn.
 * @property {Record<string, any>} secrets By seat, the fields of its view that a spectator lacks.
 * @property {Happening[]} events Those of this turn so far.
 * @property {Happening[]} latest The last of them, which the latest move caused.
 * @property {Record<string, string>} talk By seat, the last thing that it has said in this turn.
 * @property {Record<string, string>} names By seat, in seat order.
 * @property {string[]} toAct
 * @property {string | null} viewer A seat, or null.
 * @property {number} turn
 * @property {any} config
 *
 * @typedef {{ type: string, player?: string, data?: any, text: string }} Happening
 * @typedef {{ type: string, data?: any }} Action
 */

/** The number of a seat such as `p2`. */
export const seatNumber = (/** @type {string} */ seat) => Number(seat.slice(1));

/** By seat, the letters that a page has put in place of A, B and so on. */
export const ownLetters = new Map();

/** The letter that stands for a seat wherever its colour does. */
export const seatLetter = (/** @type {string} */ seat) =>
  ownLetters.get(seat) ?? (seatNumber(seat) + 10).toString(36).toUpperCase();

/** A style that sets `--seat` to the seat's colour. */
export const seatColour = (/** @type {string} */ seat) => ({ "--seat": `var(--seat-${seatNumber(seat) % 9})` });

/** A seat's letter on its colour. */
export const badge = (/** @type {string} */ seat) => h("span.badge", { style: seatColour(seat) }, seatLetter(seat));

/** A seat's badge and name. */
export const who = (/** @type {string} */ seat, /** @type {string} */ name) =>
  h("span.who", { title: name }, badge(seat), h("bdi", name));

const FRACTIONS = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

/** Such as `1,500`. */
export const number = (/** @type {number} */ value) =>
  (Math.abs(value) < 1 ? FRACTIONS : NUMBERS).format(value).replace("-", "−");

/** Such as `+1,500`. */
export const signed = (/** @type {number} */ value) => (value > 0 ? "+" : "") + number(value);

/** `end_turn` as `End turn`. */
export const words = (/** @type {string} */ name) =>
  name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];

/** A die that shows `face`, or a hidden one. */
export function die(/** @type {number} */ face = 0) {
  const pip = (cell) => h("circle", { cx: 6 + 6 * (cell % 3), cy: 6 + 6 * Math.floor(cell / 3), r: 2.1 });
  return h(
    "svg.die",
    { class: !face && "hidden", viewBox: "0 0 24 24", role: "img", "aria-label": face || "hidden die" },
    h("rect", { x: 0.5, y: 0.5, width: 23, height: 23, rx: 5 }),
    [...PIPS[face]].map(pip),
  );
}

/**
 * A slider and a box for one whole number, which a form reads as `name`.
 * @param {string} name
 * @param {{ value: number, min: number, max: number, label?: string }} range
 */
export function slider(name, { label = words(name), ...range }) {
  const bounds = { min: range.min, max: range.max, value: range.value };
  const bar = h("input", { type: "range", "aria-label": `${label}, slider`, ...bounds });
  const box = h("input", { type: "number", name, required: true, "aria-label": label, ...bounds });
  bar.oninput = () => (box.value = bar.value);
  box.oninput = () => (bar.value = box.value);
  return h("span.slider", h("span.muted", label), bar, box);
}

/**
 * A form that hands what was filled in to `submit`.
 * @param {string} selector
 * @param {(fields: FormData) => void} submit
 * @param {...any} children
 */
export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(new FormData(event.target));
  };
  return h(selector, { onsubmit }, children);
}
