// A match as a list of steps, any of which can be shown at once.

/** Applies one operation of a JSON Patch to a copy, which shares all that is unchanged. */
function patched(value, path, operation) {
  const [key, ...rest] = path;
  if (key === undefined) return operation.value;
  const copy = Array.isArray(value) ? [...value] : { ...value };
  if (rest.length > 0 || operation.op === "replace") copy[key] = patched(value[key], rest, operation);
  else if (Array.isArray(copy)) copy.splice(+key, ...(operation.op === "add" ? [0, operation.value] : [1]));
  else if (operation.op === "add") copy[key] = operation.value;
  else delete copy[key];
  return copy;
}

function applied(picture, operation) {
  const keys = operation.path.split("/").slice(1);
  const unescaped = keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return patched(picture, unescaped, operation);
}

/** Whether `sight`, which is `all`, `spectator` or a seat, takes in a note. */
const sees = (sight, note) => sight === "all" || !note.only || [note.only].flat().includes(sight);

export class Timeline {
  /** Each has its `turn`, its `picture`, and in `end` the number of notes up to its last. */
  steps = [];
  /** Events, talk, thoughts, faults and calls, each with its `step`. */
  notes = [];
  /** The last step of each turn. */
  turnEnds = [];

  constructor(programme) {
    this.programme = programme;
    this.names = Object.fromEntries(programme.names.map((name, seat) => [`p${seat}`, name]));
  }

  get last() {
    return this.steps.length - 1;
  }

  extend(steps) {
    for (const { turn, patch, notes } of steps) {
      const [step, before] = [this.steps.length, this.steps.at(-1)];
      this.notes.push(...notes.map((note) => ({ ...note, step, turn })));
      this.steps.push({ turn, picture: patch.reduce(applied, before?.picture ?? {}), end: this.notes.length });
      if (before?.turn === turn) this.turnEnds.pop();
      this.turnEnds.push(step);
    }
  }

  /** The first step of `turn`, or -1 while it is still to come. */
  startOf(turn) {
    return this.steps.findIndex((step) => step.turn >= turn);
  }

  /** Newest first, the notes up to step `at` that `sight` takes in, for as long as `goesOn`. */
  *back(at, sight, goesOn = (_note) => true) {
    for (let index = this.steps[at].end - 1; index >= 0 && goesOn(this.notes[index]); index--) {
      if (sees(sight, this.notes[index])) yield this.notes[index];
    }
  }

  /** @returns {import("./kit.js").Scene} */
  scene(at, sight) {
    const { turn, picture } = this.steps[at];
    const notes = [...this.back(at, sight, (note) => note.turn === turn)].reverse();
    const events = notes.filter((note) => note.kind === "event");
    const talk = notes.filter((note) => note.kind === "talk").map((note) => [note.player, note.text]);
    const secrets = Object.entries(picture.secrets ?? {}).filter(([seat]) => sees(sight, { only: seat }));
    return {
      state: picture.state && { ...picture.state, ...picture.secrets[sight] },
      secrets: Object.fromEntries(secrets),
      events,
      latest: events.filter((event) => event.step === at),
      talk: Object.fromEntries(talk),
      names: this.names,
      toAct: picture.to_act ?? [],
      viewer: sight in this.names ? sight : null,
      turn,
      config: this.programme.config,
    };
  }
}
