// The tarball, as a new user meets it.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import test from "node:test";

import { emptyFolder, run, xtask } from "./support.js";

const project = emptyFolder();
const { tarball } = xtask("web", "--pack", emptyFolder());
run(project, "npm", "install", "--prefix", ".", "--offline", "--no-audit", "--no-fund", tarball);
const installed = (name) => readFileSync(join(project, "node_modules/backtrack-physics", name));

test("each program in the README runs", () => {
  const blocks = [...String(installed("README.md")).matchAll(/^```js\n(.*?)^```/gms)];
  const printed = blocks.map(([, program]) => {
    writeFileSync(join(project, "program.mjs"), program);
    return run(project, "node", "program.mjs");
  });
  assert.equal(printed.length, 3);
  assert.match(printed[0], /^[0-9a-f]{64}\n$/);
  assert.match(printed[1], /slot 0 wins/);
  assert.match(printed[2], /agree: true/);
});

test("a strict TypeScript consumer compiles, and its mistakes do not", () => {
  copyFileSync(join(import.meta.dirname, "consumer.mts"), join(project, "consumer.mts"));
  const tsc = join(import.meta.dirname, "../node_modules/.bin/tsc");
  for (const module of ["nodenext", "preserve"]) {
    assert.equal(run(project, tsc, "--strict", "--noEmit", "--module", module, "consumer.mts"), "");
  }
  assert.doesNotMatch(String(installed("backtrack.d.ts")).split("export type InitInput")[0], /: any\b/);
});

test("the module does not name its builder's home", () => {
  assert.ok(!installed("backtrack_bg.wasm").includes(`${homedir()}/.cargo`));
});
