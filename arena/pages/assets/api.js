// Talking to the server, and what the browser keeps for that.

export class Refusal extends Error {
  constructor(status, { error, code }) {
    super(error);
    this.status = status;
    this.code = code;
  }
}

/** The server cannot be reached just now. */
export class Outage extends Error {
  constructor() {
    super("the server cannot be reached; is `arena serve` running?");
  }
}

const outage = () => Promise.reject(new Outage());

/** The agent that this browser plays as: `{ id, name, api_key }`, or null. */
export const player = {
  get: () => JSON.parse(localStorage.getItem("arena.player") ?? "null"),
  set: (agent) => localStorage.setItem("arena.player", JSON.stringify(agent)),
};

/** It is kept only until the tab is closed. */
export const adminToken = {
  get: () => sessionStorage.getItem("arena.admin"),
  set: (token) => sessionStorage.setItem("arena.admin", token),
};

async function request(method, path, body, signal) {
  const headers = new Headers();
  if (player.get()) headers.set("X-API-Key", player.get().api_key);
  if (adminToken.get()) headers.set("Authorization", `Bearer ${adminToken.get()}`);
  const response = await fetch(path, { method, headers, signal, body: body && JSON.stringify(body) }).catch(outage);
  if (response.ok) return response;
  const unexplained = () => ({ error: `the server answered ${response.status}` });
  throw new Refusal(response.status, await response.json().catch(unexplained));
}

export const send = async (method, path, body) => (await request(method, path, body)).json().catch(outage);
export const get = (path) => send("GET", path);
export const getText = async (path) => (await request("GET", path)).text().catch(outage);

/** The server's keep-alives come every 15 s, so a stream that is silent for this long is dead. */
const SILENCE_MS = 40_000;

/** The server-sent events of `path`. `EventSource` cannot send a key. */
export async function* events(path) {
  const abort = new AbortController();
  const response = await request("GET", path, undefined, abort.signal);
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
