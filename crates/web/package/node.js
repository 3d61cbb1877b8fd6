// Node's `fetch` reads no file.
import { readFile } from "node:fs/promises";
import { init as initFrom } from "./index.js";

export * from "./index.js";

export async function init(source) {
  return initFrom(source ?? (await readFile(new URL("./backtrack_bg.wasm", import.meta.url))));
}
