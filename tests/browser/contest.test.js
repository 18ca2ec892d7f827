// A contest by its pages alone: invitations, a hand-in, a tournament, and where its results are found.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Arena, PHONE, assertFitsScreen, open, press, shows } from "./harness.js";

async function handIn(t, arena, name, invitation, asArchive) {
  const folder = join(arena.folder, name);
  mkdirSync(folder);
  copyFileSync("examples/bot.py", join(folder, "bot.py"));
  const page = await open(t, `${arena.url}/me`, PHONE);
  await page.getByLabel("Its name").fill(name);
  await page.getByLabel("Invitation code").fill(invitation);
  await press(page, "Register");
  execFileSync("tar", ["czf", `${folder}.tgz`, "-C", folder, "bot.py"]);
  await page.getByLabel(asArchive ? "Or an archive" : "A folder").setInputFiles(asArchive ? `${folder}.tgz` : folder);
  await page.getByLabel("Run with").fill("python3 bot.py");
  await press(page, "Hand in");
  await shows(page, ".version .tag", "active");
  await assertFitsScreen(page);
  return page;
}

test("a class is invited, hands in, plays, and finds its results", async (t) => {
  const arena = await new Arena(t).serve("submissions = true\nlimits.ladder_matches = 0\ngames.liars_dice = {}");
  const host = await open(t, `${arena.url}/admin`);
  await host.getByLabel("Admin token").fill(arena.token());
  await press(host, "Sign in");
  await host.getByLabel("Names").fill("Ada\nBob");
  await press(host, "Invite");
  const codes = (await host.locator("pre.output").textContent()).trim().split("\n").slice(1);
  // Playwright cannot choose a folder in Firefox.
  const own = await handIn(t, arena, "ada", codes[0].split(",")[1].trim(), "FIREFOX" in process.env);
  await handIn(t, arena, "bob", codes[1].split(",")[1].trim(), true);

  await host.getByLabel("Game").selectOption("liars_dice");
  await host.getByLabel("Lasts at most").fill("8s");
  await host.getByLabel("Season").fill("spring");
  await press(host, "Go ahead");
  await shows(host, ".findings h2", /^(ada|bob|No winner)/);

  await host.getByRole("link", { name: "ada" }).first().click();
  await shows(host, ".findings", /Place \d of 2.*faults: 0/);
  await host.getByRole("link", { name: "Replay" }).first().click();
  await host.locator(".liars-dice").waitFor();

  await press(own, "Latest matches");
  await shows(own, "details .output", "It wrote nothing");
  await own.goto(`${arena.url}/seasons/spring`);
  await shows(own, "tbody", "bob");
  await own.goto(`${arena.url}/matches`);
  await shows(own, ".empty", "No such match");
  await own.getByLabel("Tournaments").selectOption("true");
  await own.getByLabel("Agent").fill("BOB");
  await press(own, "Find");
  await shows(own, ".rows li", "bob");
  await assertFitsScreen(own);
  await own.goto(`${arena.url}/agents`);
  assert.deepEqual((await shows(own, ".names", "bob"), await own.locator(".names a").allTextContents()), [
    "ada",
    "bob",
  ]);
});
