// Talking to the server, and what the browser keeps for that.

/** The server's words are for programs, and some would mean nothing to a reader of these pages. */
const FOR_PEOPLE = {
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

/** The agent that this browser plays as: `{ id, name, api_key }`, or null. */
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
  player.set({ id: agent_id, name, api_key });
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
export const get = (path) => send("GET", path);
export const getText = async (path) => (await request("GET", path)).text().catch(outage);

/** Saves what `path` gives as the file `name`. A plain link could not carry a key. */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request("GET", path)).blob().catch(outage));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** The server's keep-alives come every 15 s, so a stream that is silent for this long is dead. */
const SILENCE_MS = 40_000;

/** The server-sent events of `path`. `EventSource` cannot send a key. */
export async function* events(path) {
  const abort = new AbortController();
  const response = await request("GET", path, { signal: abort.signal });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let text = ""; ;) {
    const silence = setTimeout(() => abort.abort(), SILENCE_MS);
    const { done, value } = await reader
      .read()
      .catch(outage)
      .finally(() => clearTimeout(silence));
    if (done) return;
    const messages = (text + value).split("\n\n");
    text = messages.pop() ?? "";
    for (const message of messages) {
      const [, name, data] = /^event: (.*?)\ndata: (.*)$/s.exec(message) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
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
