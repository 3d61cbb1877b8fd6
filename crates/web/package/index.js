import instantiate from "./backtrack.js";

export * from "./backtrack.js";

export const HOST = 255;

let loading;

export function init(source = new URL("./backtrack_bg.wasm", import.meta.url)) {
  // A second instance would have a memory of its own, in which no object of the first exists.
  loading ??= instantiate({ module_or_path: source }).then(
    ({ memory }) => ({ memory }),
    (error) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}
