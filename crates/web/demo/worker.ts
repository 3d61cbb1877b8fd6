// The other side of jobs.ts. It frees nothing, as it is ended after one job.

import { init, Recording, Track } from "backtrack-physics";
import type { Jobs, Reply, Request } from "./jobs";

const FRAMES_PER_REPORT = 60;

const reply = (message: Reply) => postMessage(message);

function importTrack({ source, options }: Jobs["import"]["takes"]): Jobs["import"]["gives"] {
  const track =
    source.kind === "fixture"
      ? Track.fixture(source.name, options)
      : (source.kind === "gltf" ? Track.fromGltf : Track.fromCsv)(source.bytes, options);
  return { manifest: track.toBytes(), id: track.id, warnings: track.warnings };
}

function verify(bytes: ArrayBuffer): Jobs["verify"]["gives"] {
  const recording = Recording.fromBytes(bytes);
  const { firstFrame, lastFrame, lastHash } = recording;
  recording.verify(recording.start(), (frame) => {
    if (frame % FRAMES_PER_REPORT === 0) reply({ share: (frame - firstFrame) / (lastFrame - firstFrame) });
  });
  return { lastHash };
}

self.onmessage = async ({ data }: MessageEvent<Request>) => {
  try {
    await init(data.module);
    reply({ result: data.job === "import" ? importTrack(data.input) : verify(data.input) });
  } catch (error) {
    reply({ error: error instanceof Error ? error.message : String(error) });
  }
};
