// Decides what is on the stage. A choice or a file that fails leaves what was there.

import { type Car, Race, Track, type Warning } from "backtrack-physics";
import { Duel } from "./duel";
import { runJob, type TrackSource } from "./jobs";
import { Pad } from "./pad";
import { element, messageOf, say, showError, showProgress, textNode } from "./page";
import { Playback } from "./playback";
import type { Show } from "./show";
import { RaceView } from "./view";

const MAX_WARNINGS_SHOWN = 30;

/** All that decides a race. */
export interface Choice {
  track: { name: string; source: TrackSource };
  scale: number;
  hasLanes: boolean;
  /** Yours, and then its rivals. */
  cars: Car[];
}

function showWarnings(warnings: Warning[]) {
  const lines = warnings.slice(0, MAX_WARNINGS_SHOWN).map(({ message }) => message);
  if (warnings.length > lines.length) lines.push(`and ${warnings.length - lines.length} more`);
  element("warnings", HTMLElement).replaceChildren(...lines.map((line) => textNode("li", line)));
}

export class Demo {
  show?: Show;
  /** Starts it again. */
  restart = () => {};

  private readonly pad = new Pad();
  private readonly views: [RaceView, RaceView] = [
    new RaceView(element("view", HTMLCanvasElement)),
    new RaceView(element("remote-view", HTMLCanvasElement)),
  ];
  /** On its grid, for each restart. */
  private grid?: Race;
  private loading = new AbortController();
  private verifying = new AbortController();

  constructor(private readonly module: WebAssembly.Module) {}

  /** Returns whether the race has started. */
  race({ track: { name, source }, scale, hasLanes, cars }: Choice) {
    return this.load(name, async (signal) => {
      const options = {
        scale: source.kind === "fixture" ? undefined : scale,
        lanes: hasLanes && source.kind !== "gltf" ? cars.length : undefined,
      };
      const { manifest, id, warnings } = await runJob(this.module, "import", { source, options }, { signal });
      // Now, as they may say why no race can start.
      showWarnings(warnings);
      const track = Track.admit(manifest, id);
      try {
        this.duel(new Race(track, cars), cars);
      } finally {
        track.free();
      }
    });
  }

  watch(name: string, bytes: ArrayBuffer) {
    return this.load(name, async (signal) => {
      // So that the progress bar is drawn first.
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      signal.throwIfAborted();
      const playback = new Playback(bytes, this.views[0]);
      this.stage(playback);
      this.restart = () => playback.rewind();
      this.pad.offer([]);
      showWarnings([]);
      void this.verify(playback, bytes);
    });
  }

  /** A later load takes an earlier one's place. */
  private async load(name: string, work: (signal: AbortSignal) => Promise<void>) {
    this.loading.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    say("error");
    showProgress(`Loading ${name}`);
    try {
      await work(signal);
      showProgress();
      return true;
    } catch (error) {
      if (!signal.aborted) showError(`${name}: ${messageOf(error)}`);
      return false;
    }
  }

  private duel(grid: Race, cars: Car[]) {
    const names = cars.map((car, slot) => (slot === 0 ? `${car.name} (you)` : car.name));
    const slider = (id: string) => element(id, HTMLInputElement).valueAsNumber;
    const conditions = () => ({
      latencyMs: slider("latency"),
      jitterMs: slider("latency") / 5,
      loss: slider("loss") / 100,
    });
    this.grid?.free();
    this.grid = grid;
    this.restart = () => {
      this.stage(new Duel(grid, names, this.pad, this.views, conditions));
      this.pad.offer(cars[0]?.skills ?? []);
    };
    this.restart();
  }

  private stage(show: Show) {
    this.verifying.abort();
    this.show?.close();
    this.show = show;
    element("netplay", HTMLElement).hidden = show instanceof Playback;
    element("playback", HTMLElement).hidden = !(show instanceof Playback);
  }

  private async verify(playback: Playback, bytes: ArrayBuffer) {
    this.verifying = new AbortController();
    const { signal } = this.verifying;
    const onProgress = (share: number) => say("verdict", `Verifying: ${Math.floor(100 * share)}%`);
    onProgress(0);
    try {
      const { lastHash } = await runJob(this.module, "verify", bytes, { signal, onProgress });
      say("verdict", `Verified: its inputs give every frame, up to hash ${lastHash.slice(0, 8)}.`);
    } catch (error) {
      if (signal.aborted) return;
      say("verdict", `Shown from its stored poses, as ${messageOf(error)}.`);
      playback.usePoses();
    }
  }
}
