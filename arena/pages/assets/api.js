// Talking to the server, and what the browser keeps for that.

/** The server's words are for programs, and some would mean nothing to a reader of these pages. */
const FOR_PEOPLE = {
  unknown_match: "There is no such match.",
  admin_only: "That needs the server's admin token.",
  wrong_token: "That is not this server's admin token.",
  wrong_key: "No agent of this server has that key.",
  invitation_needed: "This server takes players by invitation. Enter your code.",
  match_limit: "You are in a match already. Go back to it from the home page, and finish or leave it.",
};

/** A message of the server's as a sentence, without the JSON path that it may start with. */
export const sentence = (message) =>
  message
    .replace(/^\/\S*: /, "")
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/(?<![.?])$/, ".");

export class Refusal extends Error {
  constructor(status, { error, code }) {
    super(error);
    this.status = status;
    this.code = code;
    this.needsToken = ["admin_only", "wrong_token"].includes(code);
    this.words = FOR_PEOPLE[code] ?? sentence(error);
  }
}

/** The server cannot be reached just now. */
export class Outage extends Error {
  constructor() {
    super("the server cannot be reached");
    this.words = "The server cannot be reached.";
  }
}

const outage = () => Promise.reject(new Outage());

/** A header cannot hold other characters, so no key or token has them. */
const isSendable = (secret) => /^[ -~]+$/.test(secret ?? "");

/** The agent that this browser plays as: `{ id, name, api_key }` with `is_signed_in` unless it registered here, or null. */
export const player = {
  get: () => JSON.parse(localStorage.getItem("arena.player") ?? "null"),
  set: (agent) => localStorage.setItem("arena.player", JSON.stringify(agent)),
};

/** It is kept only until the tab is closed. */
export const adminToken = {
  get: () => sessionStorage.getItem("arena.admin"),
  set: (token) => sessionStorage.setItem("arena.admin", token.trim()),
};

/** Makes the agent with this key the one that the browser plays as. */
export async function signIn(api_key) {
  if (!isSendable(api_key)) throw new Refusal(401, { error: "", code: "wrong_key" });
  const { agent_id, name } = await (await request("GET", "/api/agents/me/status", { key: api_key })).json();
  player.set({ id: agent_id, name, api_key, is_signed_in: true });
}

/**
 * @param {string} method
 * @param {string} path
 * @param {{ body?: any, signal?: AbortSignal, key?: string }} options
 */
async function request(method, path, { body, signal, key = player.get()?.api_key } = {}) {
  const headers = new Headers();
  const token = adminToken.get();
  if (key) headers.set("X-API-Key", key);
  if (isSendable(token)) headers.set("Authorization", `Bearer ${token}`);
  const content = body instanceof Blob ? body : body && JSON.stringify(body);
  const response = await fetch(path, { method, headers, signal, body: content }).catch(outage);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  if (refusal.code === "admin_only" && token) {
    adminToken.set("");
    refusal.code = "wrong_token";
  }
  throw new Refusal(response.status, refusal);
}

export const send = async (method, path, body) => (await request(method, path, { body })).json().catch(outage);

/** A connection may have died without a word, and a browser would wait on it for minutes. */
const READING_MS = 30_000;
const read = (path) => request("GET", path, { signal: AbortSignal.timeout(READING_MS) });
export const get = async (path) => (await read(path)).json().catch(outage);
export const getText = async (path) => (await read(path)).text().catch(outage);

/** Saves what `path` gives as the file `name`. A plain link could not carry a key. */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request("GET", path)).blob().catch(outage));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** A browser cannot set a WebSocket's headers, so the key goes as a subprotocol. */
export const openSocket = (path) =>
  new WebSocket(location.origin.replace("http", "ws") + path, ["arena", player.get()?.api_key].filter(Boolean));

/** The server's heartbeats come every 4 s, so a socket that is silent for this long is dead. */
const SILENCE_MS = 10_000;

/** The messages of the WebSocket at `path`, until it closes, falls silent or `signal` aborts. */
export async function* messages(path, signal) {
  const socket = openSocket(path);
  const arrived = [];
  let isOpen = true;
  let wake = (_) => {};
  const end = () => wake((isOpen = false));
  socket.onmessage = ({ data }) => wake(arrived.push(JSON.parse(data)));
  socket.onclose = signal.onabort = end;
  try {
    while (isOpen) {
      const silence = setTimeout(end, SILENCE_MS);
      await new Promise((resolve) => (wake = resolve));
      clearTimeout(silence);
      while (arrived.length > 0) yield arrived.shift();
    }
  } finally {
    socket.close();
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const isPassing = (error) => error instanceof Outage || error.status === 429 || error.status > 500;

/** Shows or hides the notice that the server is away. */
export const setOffline = (isOffline) => document.body.classList.toggle("offline", isOffline);

/** Tries `work` until it succeeds or is refused for good. */
export async function persist(work) {
  for (let wait = 500; ; wait = Math.min(2 * wait, 4000)) {
    try {
      const result = await work();
      setOffline(false);
      return result;
    } catch (error) {
      setOffline(isPassing(error));
      if (!isPassing(error)) throw error;
      await sleep(wait);
    }
  }
}

/** Runs `refresh` every `ms` while the page is visible, until it returns false. */
export async function keepFresh(ms, refresh) {
  while ((await persist(refresh)) !== false) {
    do await sleep(ms);
    while (document.hidden);
  }
}
