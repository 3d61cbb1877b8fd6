// Node's `fetch` reads no file.
import { readFile } from "node:fs/promises";
import { init as initFrom } from "./index.js";

export * from "./index.js";

export async function init(source = new URL("./backtrack_bg.wasm", import.meta.url)) {
  const isFile =
    (typeof source === "string" || source instanceof URL) && !/^(https?|data|blob):/.test(source);
  return initFrom(isFile ? await readFile(/^file:/.test(source) ? new URL(source) : source) : source);
}
