import instantiate, * as bindings from "./backtrack.js";

export * from "./backtrack.js";

export const HOST = 255;

let loading;

/** Otherwise `using` throws for an object that is already freed. */
function allowSecondFree({ prototype }) {
  const free = prototype?.free;
  if (!free) return;
  prototype.free = function () {
    if (this.__wbg_ptr) free.call(this);
  };
  if (Symbol.dispose) prototype[Symbol.dispose] = prototype.free;
}

export function init(source = new URL("./backtrack_bg.wasm", import.meta.url)) {
  // A second instance would have a memory of its own, in which no object of the first exists.
  loading ??= instantiate({ module_or_path: source }).then(
    ({ memory }) => {
      Object.values(bindings).forEach(allowSecondFree);
      return { memory };
    },
    (error) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}
