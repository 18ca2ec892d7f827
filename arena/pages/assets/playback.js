// Which step is shown, and when the next one is due.

/** Following a live match, it plays faster the more steps it is behind than this. */
const EASY_LAG = 12;
/** Further behind than this, it jumps. */
const LONGEST_LAG = 300;
const SHORTEST_FRAME_MS = 30;

export class Playback {
  at = 0;
  speed = 1;
  isPlaying = false;
  isFollowing = false;
  #due = 0;
  #timer = 0;

  /**
   * @param {{ last(): number, duration(step: number): number, mayHurry(step: number): boolean, show(): void }} stage
   */
  constructor(stage) {
    this.stage = stage;
  }

  seek(step) {
    this.at = Math.max(0, Math.min(step, this.stage.last()));
    this.isFollowing = false;
    this.#restart();
  }

  play() {
    this.isPlaying = true;
    this.#restart();
  }

  pause() {
    this.isPlaying = this.isFollowing = false;
    this.#restart();
  }

  /** Goes to the end, and keeps up with it. */
  follow() {
    this.at = Math.max(0, this.stage.last());
    this.isPlaying = this.isFollowing = true;
    this.#restart(0);
  }

  setSpeed(speed) {
    this.speed = speed;
    this.#restart();
  }

  /** To be called when steps have been added. */
  grew() {
    if (this.#lag() > LONGEST_LAG) return this.follow();
    this.#due = Math.max(this.#due, performance.now());
    this.#tick();
  }

  /** How many steps there are to catch up on. */
  #lag() {
    return this.isFollowing && this.stage.mayHurry(this.at) ? this.stage.last() - this.at : 0;
  }

  #duration() {
    return this.stage.duration(this.at) / this.speed / Math.max(1, this.#lag() / EASY_LAG);
  }

  #restart(wait = this.#duration()) {
    this.#due = performance.now() + wait;
    this.#tick();
  }

  #tick() {
    clearTimeout(this.#timer);
    const hasMore = () => this.isPlaying && this.at < this.stage.last();
    while (hasMore() && this.#due <= performance.now()) {
      this.at++;
      this.#due += this.#duration();
    }
    if (hasMore()) {
      this.#timer = setTimeout(() => this.#tick(), Math.max(SHORTEST_FRAME_MS, this.#due - performance.now()));
    }
    this.stage.show();
  }
}
