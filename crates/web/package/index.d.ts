/// <reference lib="dom" />
/// <reference lib="es2020" />
/// <reference lib="esnext.disposable" />

export * from "./backtrack.js";

/** In a hosted match, the peer that all datagrams are to and from. */
export const HOST: 255;

/**
 * Loads the WebAssembly module. Await it before anything else: later calls do nothing more.
 *
 * @param source Where the module is, if not beside this file.
 * @returns The module's memory, which grows to the most that was ever in use at once.
 */
export function init(
  source?: string | URL | Response | Promise<Response> | BufferSource | WebAssembly.Module,
): Promise<{ readonly memory: WebAssembly.Memory }>;
