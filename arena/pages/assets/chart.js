// Line charts: of the players' wealth in a match, and of an agent's rating.

import { h, render } from "./dom.js";
import { number, seatColour, seatLetter } from "./kit.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [46, 336, 10, 132];
const MOST_POINTS = 300;
const LABEL_HEIGHT = 12;

const scale = (least, most, start, end) => (value) => start + ((end - start) * (value - least)) / (most - least || 1);

/** Round numbers from `least` to `most`, up to five of them. */
function ticks(least, most) {
  const rough = (most - least || 1) / 4.5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10));
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, index) => (first + index) * step + 0);
}

/** The axes for these values, and a way to place points on them. */
function frame([from, to], values, [firstLabel, lastLabel]) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [x, y] = [scale(from, to, LEFT, RIGHT), scale(least, most, BOTTOM, TOP)];
  const axes = [
    ticks(least, most).map((tick) => [
      h("line.grid", { x1: LEFT, x2: RIGHT, y1: y(tick), y2: y(tick) }),
      h("text", { x: LEFT - 6, y: y(tick) + 3.5, "text-anchor": "end" }, number(tick)),
    ]),
    h("text", { x: LEFT, y: BOTTOM + 15 }, firstLabel),
    h("text", { x: RIGHT, y: BOTTOM + 15, "text-anchor": "end" }, lastLabel),
  ];
  const points = (pairs) => pairs.map(([along, up]) => `${x(along).toFixed(1)},${y(up).toFixed(1)}`).join(" ");
  return { x, y, axes, points };
}

const svg = (label, ...parts) => h("svg.chart", { viewBox: "0 0 360 152", role: "img", "aria-label": label }, parts);

/** @param {{ rating: number, low: number, high: number }[]} history Oldest first. */
export function ratingChart(history) {
  const ends = history.flatMap(({ low, high }) => [low, high]);
  const { axes, points } = frame([0, history.length - 1], ends, [`${history.length} matches ago`, "now"]);
  const of = (key) => history.map((entry, index) => [index, entry[key]]);
  return svg(
    "The rating after each match, with its 95% interval",
    axes,
    h("polygon", { points: points([...of("high"), ...of("low").reverse()]) }),
    h("polyline", { points: points(of("rating")) }),
  );
}

/** @param {import("./theatre.js").Theatre} theatre */
export function wealthChart(theatre) {
  const [lines, cursor] = [h("g"), h("line.cursor", { y1: TOP, y2: BOTTOM })];
  const [chart, title] = [svg("Each player's wealth, turn by turn", lines, cursor), h("h2")];
  const element = h("section.card.wealth", { hidden: true }, title, chart);
  let drawn = { last: -1, x: (_step) => LEFT };
  chart.onclick = (event) => {
    const box = chart.getBoundingClientRect();
    const along = scale(LEFT, RIGHT, 0, drawn.last)(((event.clientX - box.left) * 360) / box.width);
    theatre.playback.pause();
    theatre.playback.seek(Math.round(along));
  };

  function drawLines() {
    const { steps, names } = theatre.timeline;
    const last = theatre.lastRevealed;
    const turnEnds = [...theatre.timeline.turnEnds.filter((end) => end < last), last];
    const stride = Math.ceil(turnEnds.length / MOST_POINTS);
    const sampled = [0, ...turnEnds.filter((_, index) => (turnEnds.length - 1 - index) % stride === 0)];
    const series = Object.keys(names).map((seat) => ({
      seat,
      pairs: sampled.map((step) => [step, steps[step].picture.wealth[seat] ?? 0]),
    }));
    const values = series.flatMap(({ pairs }) => pairs.map(([, wealth]) => wealth));
    const { x, y, axes, points } = frame([0, last], values, [theatre.turnName(steps[0].turn), steps[last].turn]);
    // Each line ends in its seat's letter, which moves up where another's is in the way.
    let ceiling = Infinity;
    const line = ({ seat, pairs }) => {
      ceiling = Math.min(ceiling - LABEL_HEIGHT, y(pairs.at(-1)[1]) + 4);
      const label = h("text.letter", { x: RIGHT + 6, y: ceiling }, seatLetter(seat));
      return h("g", { style: seatColour(seat) }, h("polyline", { points: points(pairs) }), label);
    };
    render(lines, axes, series.sort((a, b) => a.pairs.at(-1)?.[1] - b.pairs.at(-1)?.[1]).map(line));
    render(title, theatre.drawing.WEALTH ?? "Standing");
    drawn = { last, x };
  }

  function update() {
    element.hidden = theatre.timeline.steps[0].picture.wealth?.p0 == null;
    if (element.hidden) return;
    if (drawn.last !== theatre.lastRevealed) drawLines();
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, drawn.x(theatre.playback.at));
  }
  return { element, update };
}
