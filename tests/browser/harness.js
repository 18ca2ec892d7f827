// The built binary and a real browser. ARENA names the binary. The browser is `chromium` on the PATH, or what
// CHROMIUM or FIREFOX names. With THROUGH_TLS, the pages come through a proxy that speaks TLS.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium, firefox } from "playwright-core";
import { Proxy } from "./proxy.js";

export const ARENA = process.env.ARENA ?? "target/debug/arena";
export const PHONE = { viewport: { width: 390, height: 720 } };
export const PHONE_ON_ITS_SIDE = { viewport: { width: 720, height: 390 } };

const { CHROMIUM = "chromium", FIREFOX, THROUGH_TLS } = process.env;
const executablePath = execFileSync("which", [FIREFOX ?? CHROMIUM], { encoding: "utf8" }).trim();
// This channel drives a stock Firefox, by WebDriver BiDi. Later versions of Playwright need commands that its ESR lacks.
const browser = await (FIREFOX
  ? firefox.launch({ executablePath, channel: "moz-firefox" })
  : chromium.launch({ executablePath }));
after(() => browser.close());

/** A data folder, and the commands and the server that use it, until the test ends. */
export class Arena {
  folder = mkdtempSync(join(tmpdir(), "arena-"));
  /** The server's own address. Pages come from `url`, which is the proxy's. */
  direct = "http://127.0.0.1:0";

  constructor(test) {
    this.test = test;
    this.env = { PATH: process.env.PATH, ARENA_DATA: this.folder };
    test.after(async () => {
      await Promise.all(browser.contexts().map((context) => context.close()));
      await this.kill();
      rmSync(this.folder, { recursive: true });
    });
  }

  run(...words) {
    return execFileSync(ARENA, words, { env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  /** After `kill`, it comes back on the same port. */
  async serve(config = "") {
    writeFileSync(join(this.folder, "server.toml"), config);
    const words = ["serve", "--listen", new URL(this.direct).host, "--config", join(this.folder, "server.toml")];
    this.server = spawn(ARENA, words, { env: this.env, stdio: ["ignore", "pipe", "ignore"] });
    const { value: greeting } = await createInterface(this.server.stdout)[Symbol.asyncIterator]().next();
    assert.ok(greeting, "the server did not start");
    this.direct = greeting.split(" ").at(-1);
    this.proxy ??= await Proxy.start(this.test, () => new URL(this.direct).port, Boolean(THROUGH_TLS));
    this.url = this.proxy.url;
    return this;
  }

  token() {
    return readFileSync(join(this.folder, "admin-token"), "utf8").trim();
  }

  async kill() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  async call(route, body, key) {
    const [method, path] = route.split(" ");
    const headers = key ? { "X-API-Key": key } : {};
    const response = await fetch(this.direct + path, { method, headers, body: body && JSON.stringify(body) });
    assert.ok(response.ok, `${route}: ${await response.clone().text()}`);
    return response.json();
  }
}

/** A page that fails the test if it logs an error other than `expected`, or asks another host for anything. */
export async function open(test, url, { expected = /$^/, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    ignoreHTTPSErrors: true,
    ...options,
  });
  const [page, errors] = [await context.newPage(), []];
  page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 90_000));
  page.on("console", (line) => line.type() === "error" && !expected.test(line.text()) && errors.push(line.text()));
  page.on("pageerror", (error) => expected.test(error.stack) || errors.push(error.stack));
  page.on(
    "request",
    (request) => /^(data:|file:|https?:..127\.0\.0\.1:)/.test(request.url()) || errors.push(request.url()),
  );
  test.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}

export const press = (page, name) =>
  page
    .getByRole("button", { name, exact: typeof name === "string" })
    .first()
    .click();

/** Waits until something that matches `selector` shows `text`. */
export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

export async function assertFitsScreen(page) {
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= page.viewportSize().width);
}

/** Takes a seat from the home page, and returns the id of the match. */
export async function sitDown(page, game, opponent, speed = "64") {
  await press(page, "Take a seat");
  const dialog = page.locator("dialog[open]");
  await dialog.getByLabel("Your name").fill("Ada");
  await dialog.getByLabel("Game").selectOption({ label: game });
  await dialog.getByLabel("Seat 2").selectOption(opponent);
  await press(page, "Play");
  await page.waitForURL(/matches/);
  await page.locator(".theatre:not([inert])").getByLabel("Speed").selectOption(speed);
  return new URL(page.url()).pathname.split("/").at(-1);
}

export const myMove = (page) => page.locator(".seat.due").waitFor();
