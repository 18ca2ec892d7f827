// The parts that the server's pages are made of: cards, tables, fields and forms that call the server.

import { Outage, Refusal } from "./api.js";
import { h, render } from "./dom.js";
import { form } from "./kit.js";

export const card = (title, ...content) => h("section.card", h("h2", title), content);

export const field = (label, control, hidden = false) => h("label.field", { hidden }, h("span", label), control);

/** A choice among the server's games, which a form reads as `game`. */
export function gameField(games) {
  const options = games.map(({ name, rules }) => h("option", { value: name }, rules.name));
  return field("Game", h("select", { name: "game" }, options));
}

export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const list = (names) => new Intl.ListFormat("en-GB").format(names);

export const agentLink = (id, name) => (id ? h("a", { href: `/agents/${id}` }, h("bdi", name)) : h("bdi", name));

/**
 * A table whose first column names its rows. A heading that starts with `>` has a column of numbers.
 * @param {any[]} headings
 * @param {any[][]} rows
 * @param {any} ifNone
 */
export function table(headings, rows, ifNone) {
  if (rows.length === 0) return h("p.empty", ifNone);
  const isNumber = (column) => typeof headings[column] !== "string" || headings[column].startsWith(">");
  const style = (column) => ({ class: isNumber(column) && "number" });
  const heading = (text, column) => h("th", style(column), typeof text === "string" ? text.replace(/^>/, "") : text);
  const row = (/** @type {any[]} */ [name, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      cells.map((cell, index) => h("td", style(index + 1), cell)),
    );
  return h(
    "div.scrolling",
    { tabindex: 0 },
    h("table", h("thead", h("tr", headings.map(heading))), h("tbody", rows.map(row))),
  );
}

/** Runs `work`, and says in `problem` why the server would not have it. */
export async function attempt(problem, work) {
  render(problem);
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Outage)) throw error;
    render(problem, error.words);
  }
}

/** A form whose button waits for `submit`, and which shows its refusal. */
export function serverForm(label, submit, ...fields) {
  const problem = h("p.problem", { role: "alert" });
  const button = h("button.primary", label);
  const send = async (filled) => {
    button.disabled = true;
    await attempt(problem, () => submit(filled)).finally(() => (button.disabled = false));
  };
  return form("form.server-form", send, fields, problem, h("div.buttons", button));
}

/** The element of a report that the server wrote. It has escaped every name, and a parsed document runs no script. */
export const parsed = (html) =>
  /** @type {HTMLElement} */ (new DOMParser().parseFromString(html, "text/html").body.firstElementChild);
