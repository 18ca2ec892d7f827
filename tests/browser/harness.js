// The built binary and a real Chromium. ARENA names the binary, and CHROMIUM the browser if it is
// not `chromium` on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const ARENA = process.env.ARENA ?? "target/debug/arena";
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** A data folder, and the commands and the server that use it, until the test ends. */
export class Arena {
  folder = mkdtempSync(join(tmpdir(), "arena-"));
  url = "http://127.0.0.1:0";

  constructor(test) {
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
    const words = ["serve", "--listen", new URL(this.url).host, "--config", join(this.folder, "server.toml")];
    this.server = spawn(ARENA, words, { env: this.env, stdio: ["ignore", "pipe", "ignore"] });
    const [greeting] = await once(createInterface(this.server.stdout), "line");
    this.url = greeting.split(" ").at(-1);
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
    const response = await fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) });
    assert.ok(response.ok, `${route}: ${await response.clone().text()}`);
    return response.json();
  }
}

/** A page that fails the test if it logs an error other than `expected`, or asks another host for anything. */
export async function open(test, url, { expected = /$^/, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  const [page, errors] = [await context.newPage(), []];
  page.setDefaultTimeout(90_000);
  page.on("console", (line) => line.type() === "error" && !expected.test(line.text()) && errors.push(line.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on(
    "request",
    (request) => /^(data:|file:|http:..127\.0\.0\.1:)/.test(request.url()) || errors.push(request.url()),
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
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
}
