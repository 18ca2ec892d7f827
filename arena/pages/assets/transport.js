// The buttons, the scrubber and the keys that move through a match.

import { h, render } from "./dom.js";

export const SPEEDS = [0.5, 1, 2, 4, 16, 64];
const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M7 5h4v14H7zM13 5h4v14h-4z",
  back: "M15.4 6.4 14 5l-7 7 7 7 1.4-1.4L9.8 12z",
  on: "M8.6 6.4 10 5l7 7-7 7-1.4-1.4 5.6-5.6z",
  turnBack: "M6 6h2v12H6zM18 6v12l-9-6z",
  turnOn: "M16 6h2v12h-2zM6 6v12l9-6z",
};

const icon = (name) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/** @param {import("./theatre.js").Theatre} theatre */
export function transport(theatre) {
  const { playback } = theatre;
  const jump = (step) => {
    playback.pause();
    playback.seek(step);
  };
  const startOf = (step) => theatre.timeline.startOf(theatre.timeline.steps[Math.max(0, step)].turn);
  const moves = {
    toggle() {
      if (playback.isPlaying) return playback.pause();
      if (playback.at === theatre.timeline.last && !theatre.isLive) playback.seek(0);
      playback.play();
    },
    back: () => jump(playback.at - 1),
    on: () => jump(playback.at + 1),
    turnBack: () => jump(startOf(playback.at - 1)),
    turnOn: () => jump(theatre.timeline.turnEnds.find((end) => end >= playback.at) + 1),
    start: () => jump(0),
    end: () => (theatre.isLive || theatre.isLoading ? playback.follow() : jump(Infinity)),
  };
  listenToKeys(theatre, moves);

  const button = (name, title) => h("button.round", { title, "aria-label": title, onclick: moves[name] }, icon(name));
  const toggle = h("button.round.primary", { onclick: moves.toggle });
  const scrubber = h("input.scrubber", { type: "range", min: 0, value: 0, "aria-label": "Moment" });
  scrubber.oninput = () => jump(scrubber.valueAsNumber);
  const speed = h(
    "select",
    { "aria-label": "Speed", onchange: () => playback.setSpeed(Number(speed.value)) },
    SPEEDS.map((value) => h("option", { value, selected: value === 1 }, `${value}×`)),
  );
  const position = h("span.position");
  const live = h("button.to-live", { onclick: moves.end }, "Live");
  const element = h(
    "div.transport",
    { role: "group", "aria-label": "Playback" },
    h(
      "span.buttons",
      button("turnBack", "Previous turn (Shift+←)"),
      button("back", "Previous step (←)"),
      toggle,
      button("on", "Next step (→)"),
      button("turnOn", "Next turn (Shift+→)"),
    ),
    scrubber,
    h("span.buttons", position, speed, live),
  );

  function update() {
    const { steps, last } = theatre.timeline;
    const words = theatre.turnName(steps[playback.at].turn) + (theatre.isLive ? "" : ` of ${steps[last].turn}`);
    if (document.activeElement !== speed) speed.value = playback.speed;
    Object.assign(scrubber, { max: last, value: playback.at, ariaValueText: words });
    toggle.title = toggle.ariaLabel = playback.isPlaying ? "Pause (Space)" : "Play (Space)";
    render(toggle, icon(playback.isPlaying ? "pause" : "play"));
    render(position, words);
    Object.assign(live, { hidden: !theatre.isLive, ariaPressed: playback.isFollowing });
  }
  return { element, update };
}

function listenToKeys(theatre, moves) {
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const keys = {
      ArrowLeft: event.shiftKey ? moves.turnBack : moves.back,
      ArrowRight: event.shiftKey ? moves.turnOn : moves.on,
      Home: moves.start,
      End: moves.end,
      " ": target.closest("button, summary, select") ? undefined : moves.toggle,
    };
    const isForOthers = theatre.element.inert || event.ctrlKey || event.metaKey || event.altKey;
    // The lists of seats and speeds keep only the up and down arrows.
    if (isForOthers || !keys[event.key] || target.closest("input:not(.scrubber), .seat select, textarea, dialog"))
      return;
    event.preventDefault();
    keys[event.key]();
  });
}
