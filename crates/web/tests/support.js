import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

export const ROOT = join(import.meta.dirname, "../../..");

export const fixture = (path) => readFileSync(join(ROOT, "fixtures", path));

/** Returns what it prints. */
export const run = (cwd, program, ...words) => execFileSync(program, words, { cwd, encoding: "utf8" });

export const xtask = (...words) => JSON.parse(run(ROOT, "cargo", "xtask", ...words, "--json"));

export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "backtrack-"));
  after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function repeat(times, work) {
  for (let at = 0; at < times; at++) work(at);
}

/** A centre line of 5 m radius. */
export function circleCsv(header = "x_m,y_m,w_tr_right_m,w_tr_left_m") {
  const rows = Array.from({ length: 48 }, (_, at) => {
    const angle = (at * Math.PI) / 24;
    const all = [5 * Math.cos(angle), 5 * Math.sin(angle), 1, 1, 0];
    return all.slice(0, header.split(",").length).map((number) => number.toFixed(4));
  });
  return Buffer.from([header, ...rows].join("\n"));
}
