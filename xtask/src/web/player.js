// For each line `[first, last]`, plays those frames of scene.race, and answers with their time and the hash.
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { init, Recording } from "./node.js";

await init();
const recording = Recording.fromBytes(await readFile("scene.race"));
const race = recording.start();
const start = race.saveState();

for await (const line of createInterface({ input: process.stdin })) {
  const [first, last] = JSON.parse(line);
  if (first === 0) race.loadOwnState(start);
  const inputs = Array.from({ length: last - first }, (_, at) => recording.inputs(first + at));
  const began = performance.now();
  for (const row of inputs) race.step(row);
  console.log(JSON.stringify({ ms: performance.now() - began, hash: race.exactHash() }));
}
