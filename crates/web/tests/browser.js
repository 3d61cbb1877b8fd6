// The demo's server, and headless Chromium.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { chromium } from "playwright-core";
import { ROOT, run } from "./support.js";

/** Pictures are drawn by the CPU, which may be slow and shared. */
const PATIENCE_MS = 120_000;

/** Starts `cargo`, and waits until it prints something. It is stopped after the tests. */
export async function start(words, pattern) {
  const child = spawn("cargo", words, { cwd: ROOT, stdio: ["pipe", "pipe", "inherit"] });
  after(() => child.kill());
  let printed = "";
  const ended = once(child, "close").then(() => printed);
  const found = await new Promise((resolve, reject) => {
    child.stdout.on("data", (text) => {
      printed += stripVTControlCharacters(String(text));
      if (pattern.test(printed)) resolve(printed.match(pattern)[0]);
    });
    ended.then(() => reject(new Error(`cargo ${words.join(" ")} ended: ${printed}`)));
  });
  return { found, ended };
}

/** Returns a function that opens a page of the demo. Its `faults` are what its console complains of. */
export async function openDemo() {
  const { found: origin } = await start(["xtask", "web"], /http:\/\/127\.0\.0\.1:\d+(?=\/)/);
  const executablePath = process.env.CHROMIUM ?? run(ROOT, "which", "chromium").trim();
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
  after(() => browser.close());
  return async (path, options) => {
    const page = await browser.newPage({ viewport: { width: 900, height: 600 }, ...options });
    const faults = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
    await page.goto(origin + path);
    const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
    const figure = async (row, column = 0) => {
      const cells = page.locator("#peers tr", { has: page.getByText(row, { exact: true }) }).locator("td");
      return Number(await cells.nth(column).textContent());
    };
    return { page, faults, shows, figure };
  };
}
