// Long work runs in a worker, so that the page goes on drawing. Each job has its own, whose memory goes with it.

import type { Fixture, TrackId, TrackOptions, Warning } from "backtrack-physics";

export type TrackSource = { kind: "fixture"; name: Fixture } | { kind: "gltf" | "csv"; bytes: ArrayBuffer };

export interface Jobs {
  import: {
    takes: { source: TrackSource; options: TrackOptions };
    gives: { manifest: Uint8Array; id: TrackId; warnings: Warning[] };
  };
  verify: { takes: ArrayBuffer; gives: { lastHash: string } };
}

export type Request = {
  [K in keyof Jobs]: { module: WebAssembly.Module; job: K; input: Jobs[K]["takes"] };
}[keyof Jobs];
export type Reply<T = unknown> = { share: number } | { result: T } | { error: string };

export interface Watch {
  signal: AbortSignal;
  onProgress?: (share: number) => void;
}

export function runJob<K extends keyof Jobs>(
  module: WebAssembly.Module,
  job: K,
  input: Jobs[K]["takes"],
  { signal, onProgress }: Watch,
) {
  signal.throwIfAborted();
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  return new Promise<Jobs[K]["gives"]>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = (event) => reject(new Error(event.message ?? "The worker did not start"));
    worker.onmessage = ({ data }: MessageEvent<Reply<Jobs[K]["gives"]>>) => {
      if ("share" in data) onProgress?.(data.share);
      else if ("result" in data) resolve(data.result);
      else reject(new Error(data.error));
    };
    worker.postMessage({ module, job, input });
  }).finally(() => worker.terminate());
}
