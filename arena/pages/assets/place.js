// A viewer's place in a match, as the end of the address keeps it.

/** Browsers limit how often the address may change. */
const WRITING_MS = 400;

/** @typedef {import("./theatre.js").Theatre} Theatre */

/**
 * A link to the moment that is shown, from the seat that it is seen from.
 * @param {Theatre} theatre
 */
export function momentLink({ playback, sight, timeline }) {
  return `#step=${playback.at}${sight === timeline.programme.sight ? "" : `&seat=${sight}`}`;
}

/**
 * Returns the function that keeps the address such that a reload goes on as before.
 * @param {Theatre} theatre
 */
export function placeKeeper(theatre) {
  let timer = 0;
  function write() {
    const { speed, isFollowing, isPlaying } = theatre.playback;
    const motion = isFollowing ? "&live" : isPlaying ? "&play" : "";
    history.replaceState(null, "", momentLink(theatre) + (speed === 1 ? "" : `&speed=${speed}`) + motion);
    timer = 0;
  }
  return () => (timer ||= setTimeout(write, WRITING_MS));
}
