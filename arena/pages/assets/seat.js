// A person's seat. It is an agent like any other: requests come, and actions go, over /api/ws.

import { player, send, sleep } from "./api.js";
import { controls } from "./controls.js";
import { h, render } from "./dom.js";

/** Close codes after which connecting again would not help. */
const REPLACED = 4409;
const WRONG_KEY = 1008;

export class Seat {
  /** @type {WebSocket | undefined} */
  #socket;
  /** The open `action_request`, with its `deadline`. */
  #request = /** @type {any} */ (null);
  /** The last step that there was when the person last moved. */
  #movedAt = -1;
  /** The step for which the controls were made. */
  #shownAt = -1;
  #isOver = false;

  #prompt = h("h2");
  #clock = h("span.muted.clock");
  #problem = h("p.problem", { role: "alert" });
  #controls = h("fieldset");
  #say = h("input", { maxlength: 280, placeholder: "Say something with your move", "aria-label": "Table talk" });

  /**
   * @param {import("./theatre.js").Theatre} theatre
   * @param {string} sessionId The id by which the protocol knows this seat's match.
   * @param {boolean} mayLeave
   */
  constructor(theatre, sessionId, mayLeave) {
    this.theatre = theatre;
    this.sessionId = sessionId;
    const leave = mayLeave && h("button.link", { onclick: () => this.#leave() }, "Leave the match");
    const foot = h("div.foot", this.#say, leave);
    theatre.seat.append(h("div.head", this.#prompt, this.#clock), this.#problem, this.#controls, foot);
    theatre.seat.hidden = false;
    theatre.onShow = () => this.#update();
    setInterval(() => this.#update(), 1000);
    this.#connect();
  }

  close() {
    this.#isOver = this.theatre.seat.hidden = true;
    this.#socket?.close();
  }

  #connect() {
    // A browser cannot set a WebSocket's headers, so the key goes as a subprotocol.
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/ws`, ["arena", player.get().api_key]);
    this.#socket = socket;
    socket.onopen = () => render(this.#problem);
    socket.onmessage = (message) => this.#hear(JSON.parse(message.data));
    socket.onclose = async ({ code }) => {
      this.#request = null;
      this.#movedAt = -1;
      if (this.#isOver) return;
      if (code === REPLACED || code === WRONG_KEY) {
        const again = h("button.link", { onclick: () => this.#connect() }, "Play here");
        return render(this.#problem, "This seat is now played from somewhere else. ", again);
      }
      await sleep(1000);
      this.#connect();
    };
  }

  #hear({ type, data }) {
    if (type === "action_request" && data.match_id === this.sessionId) {
      this.#request = { ...data, deadline: Date.now() + data.timeout_ms };
      if (data.retry) this.#movedAt = -1;
    }
    if (type === "error") render(this.#problem, data.message.replace(/^.* was refused: /, "That is not allowed: "));
    if (type === "action_stale") render(this.#problem, "That move came too late, so one was made for you.");
    this.#update();
  }

  #play(action) {
    if (!this.#request) return;
    const { match_id, request_id } = this.#request;
    const say = this.#say.value.trim() || undefined;
    this.#socket?.send(JSON.stringify({ type: "action", match_id, request_id, data: action, say }));
    [this.#request, this.#movedAt, this.#say.value] = [null, this.theatre.timeline.last, ""];
    render(this.#problem);
    this.theatre.playback.follow();
    this.#update();
  }

  async #leave() {
    if (!confirm("Leave? The match ends, and counts for nobody.")) return;
    const leaving = send("DELETE", `/api/agents/me/matches/${this.theatre.timeline.programme.match_id}`);
    await leaving.then(() => location.assign("/")).catch((error) => render(this.#problem, error.words));
  }

  #update() {
    const { timeline, playback, drawing } = this.theatre;
    if (this.#isOver || playback.at > timeline.last) return;
    const { scene } = this.theatre;
    const left = Math.ceil((this.#request?.deadline - Date.now()) / 1000);
    // The request outruns the drawing, and nobody should move before they have seen what led here.
    const isCurrent = playback.at === timeline.last && playback.at > this.#movedAt;
    const isDue = left > 0 && isCurrent && scene.toAct.includes(scene.viewer ?? "");
    const hadFocus = this.#controls.contains(document.activeElement) || document.activeElement === document.body;

    const absence = this.#socket?.readyState !== WebSocket.OPEN && "Not connected";
    const waiting = playback.isFollowing || isCurrent ? "Waiting for the others…" : "You are looking back: press Live";
    render(this.#prompt, isDue ? "Your move" : absence || waiting);
    render(this.#clock, left > 0 && `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`);
    this.theatre.seat.classList.toggle("due", isDue);
    this.#controls.disabled = !isDue;
    // After a refusal or a reconnection the forms stay as they were filled in.
    if (isDue && this.#shownAt !== playback.at) {
      this.#shownAt = playback.at;
      this.#controls.replaceChildren(
        controls(this.#request.legal_actions, scene, drawing, (action) => this.#play(action)),
      );
      // Not on a button, where a second press of a key would play it.
      if (hadFocus) Object.assign(this.#prompt, { tabIndex: -1 }).focus({ preventScroll: true });
    }
  }
}
