// Plays a recording: by simulating its inputs or, if those do not give its race, from the poses that it holds.

import {
  engineVersion,
  type Model,
  type Race,
  Recording,
  type Samples,
  type SavedRace,
} from "backtrack-physics";
import { Matrix4, Object3D } from "three";
import { element, say, showRace, showStandings } from "./page";
import type { Show } from "./show";
import { type Picture, POSE, type RaceView, setPose } from "./view";

function matrixOf(poses: Float32Array, index: number) {
  const { position, quaternion, scale } = setPose(new Object3D(), poses, index * POSE);
  return new Matrix4().compose(position, quaternion, scale);
}

/** Each car goes as one piece, between the two samples that are nearest. */
function sampled(start: Picture, models: Model[], { frames, carPoses }: Samples, frame: number): Picture {
  const cars = start.carPoses.length / POSE;
  const before = Math.max(
    frames.findLastIndex((own) => own <= frame),
    0,
  );
  const after = Math.min(before + 1, frames.length - 1);
  const [from = 0, to = 0] = [frames[before], frames[after]];
  const share = to > from ? (frame - from) / (to - from) : 0;

  const picture = { ...start, poses: start.poses.slice(), carPoses: start.carPoses.slice() };
  const store = ({ position, quaternion }: Object3D, poses: Float32Array, index: number) =>
    poses.set([...position, ...quaternion], index * POSE);
  for (let slot = 0; slot < cars; slot++) {
    const car = setPose(new Object3D(), carPoses, (before * cars + slot) * POSE);
    const next = setPose(new Object3D(), carPoses, (after * cars + slot) * POSE);
    car.position.lerp(next.position, share);
    car.quaternion.slerp(next.quaternion, share);
    store(car, picture.carPoses, slot);
  }
  models.forEach(({ owner }, at) => {
    if (owner.kind !== "car") return;
    const part = setPose(new Object3D(), start.poses, at * POSE);
    part.applyMatrix4(
      matrixOf(picture.carPoses, owner.slot).multiply(matrixOf(start.carPoses, owner.slot).invert()),
    );
    store(part, picture.poses, at);
  });
  return picture;
}

export class Playback implements Show {
  private readonly follow = element("follow", HTMLSelectElement);
  private readonly recording: Recording;
  private readonly race: Race;
  private readonly names: string[];
  private readonly start: { state: SavedRace; picture: Picture };
  private previous: SavedRace;
  private frame: number;
  /** Once the simulation is known not to give the recording. */
  private poses?: { samples: Samples; models: Model[] };

  constructor(
    bytes: ArrayBuffer,
    private readonly view: RaceView,
  ) {
    const recording = Recording.fromBytes(bytes);
    try {
      this.race = recording.start();
    } catch (error) {
      recording.free();
      throw error;
    }
    this.recording = recording;
    this.frame = recording.firstFrame;
    this.previous = this.race.saveState();
    this.start = { state: this.race.saveState(), picture: this.race.renderFrame() };
    const cars = this.race.cars();
    this.names = cars.map((car) => car.name);
    for (const car of cars) car.free();
    this.follow.replaceChildren(...this.names.map((name, slot) => new Option(`${slot + 1} ${name}`)));
    view.show(this.race);
    if (recording.engineVersion !== engineVersion()) this.usePoses();
  }

  usePoses() {
    this.poses ??= { samples: this.recording.samples(), models: this.race.models() };
  }

  rewind() {
    this.frame = this.recording.firstFrame;
    this.race.loadOwnState(this.start.state);
    this.keepPrevious();
  }

  step() {
    this.keepPrevious();
    if (this.frame === this.recording.lastFrame) return;
    if (!this.poses) this.race.step(this.recording.inputs(this.frame));
    this.frame += 1;
  }

  draw(share: number, elapsedS: number) {
    const { firstFrame, lastFrame } = this.recording;
    const [followed, hasEnded] = [this.follow.selectedIndex, this.frame === lastFrame];
    if (this.poses) {
      const frame = hasEnded ? lastFrame : Math.max(this.frame - 1 + share, firstFrame);
      this.view.draw(
        sampled(this.start.picture, this.poses.models, this.poses.samples, frame),
        followed,
        elapsedS,
      );
      showStandings(hasEnded ? this.recording.standings() : [], this.names, followed);
      say("gauges");
    } else {
      const frame = this.race.renderFrameFrom(this.previous, share);
      this.view.draw(frame, followed, elapsedS);
      showRace(frame, this.names, followed);
    }
    element("position", HTMLProgressElement).value = hasEnded
      ? 1
      : (this.frame - firstFrame) / (lastFrame - firstFrame);
    say("banner", hasEnded ? "The recording has ended." : "");
  }

  close() {
    for (const owned of [this.recording, this.race, this.previous, this.start.state]) owned.free();
  }

  private keepPrevious() {
    this.previous.free();
    this.previous = this.race.saveState();
  }
}
