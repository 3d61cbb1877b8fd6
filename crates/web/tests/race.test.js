import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { Car, init, Race, Recorder, Recording, Track } from "backtrack-physics";
import { circleCsv, emptyFolder, fixture, repeat, xtask } from "./support.js";

await init();

const folder = emptyFolder();
const fleet = JSON.parse(fixture("cars/mixed.json")).map((name) => Car.fromJson(fixture(`cars/${name}`)));
const drive = (race) => race.step(fleet.map((_, slot) => race.driverInput(slot)));

test("a race of drivers has the bits, the bytes and the recording that it has in Rust", () => {
  const [state, file] = [join(folder, "state"), join(folder, "native.race")];
  const native = xtask(
    "race",
    "jungle",
    "--fleet",
    "mixed",
    "--drivers",
    "--frames",
    "400",
    "--save",
    state,
    "--record",
    file,
  );
  const race = new Race(Track.fixture("jungle"), fleet, { timeLimitS: 60 });
  const [grid, recording] = [race.saveState(), Recording.fromBytes(readFileSync(file))];

  const watched = [];
  recording.verify(race, (frame) => watched.push(frame));
  assert.deepEqual([watched.length, watched.at(-1), recording.lastHash], [400, 400, native.exact_hash]);

  repeat(400, () => drive(race));
  assert.equal(race.exactHash(), native.exact_hash);
  assert.ok(readFileSync(state).equals(race.toBytes()));
  assert.deepEqual(race.standings(), recording.standings());

  race.loadOwnState(grid);
  assert.equal(race.frame, 0);
  race.loadState(readFileSync(state));
  assert.equal(race.exactHash(), native.exact_hash);
});

test("Rust verifies a recording that is made here, and a recording of another race is refused", () => {
  const track = Track.fromGltf(fixture("tracks/example.gltf"));
  const recorder = new Recorder(new Race(track, [Car.light()]));
  repeat(60, (frame) => recorder.step([frame === 30 ? ["boost", "leave"] : []]));
  const [recording, file] = [recorder.finish(), join(folder, "ours.race")];
  writeFileSync(file, recording.toBytes());
  assert.equal(xtask("replay", file).exact_hash, recording.lastHash);
  assert.deepEqual(recording.inputs(30), [["boost", "leave"]]);
  assert.throws(() => recording.verify(new Race(track, [Car.heavy()])), /another race/);
});

test("what the last release stored opens", () => {
  const recording = Recording.fromBytes(fixture("formats/gltfpack-recording-v1.race"));
  const race = recording.start();
  assert.throws(() => recording.verify(race), /not re-verified/);
  const { frames, carPoses } = recording.samples();
  assert.deepEqual(
    [frames.at(-1), carPoses.length],
    [recording.lastFrame, 7 * frames.length * race.cars().length],
  );
  race.migrateState(fixture("formats/gltfpack-state-v1.cbor"));
  assert.ok(race.frame > 0);
  assert.ok(Car.fromJson(fixture("formats/car-v1.json")).name);
});

test("a track has the digest and the warnings that it has in Rust, and is admitted again from its bytes", () => {
  const csv = join(folder, "circle.csv");
  writeFileSync(csv, circleCsv("x_m,y_m,w_tr_right_m,w_tr_left_m,bankng_rad"));
  const glb = "tracks/exports/invisible.glb";
  const cases = [
    [Track.fromCsv(readFileSync(csv), { scale: 2 }), xtask("track", csv, "--scale", "2")],
    [Track.fromGltf(Uint8Array.from(fixture(glb)).buffer), xtask("track", `fixtures/${glb}`)],
  ];
  for (const [track, { digest, warnings }] of cases) {
    assert.equal(track.id.digest, digest);
    assert.ok(warnings.length > 0);
    assert.deepEqual(
      track.warnings.map(({ message }) => message.split(":")[0]),
      warnings.map(({ code }) => code),
    );
    assert.deepEqual(Track.admit(track.toBytes(), track.id).meshes(), track.meshes());
  }
  assert.throws(() => Track.admit(cases[0][0].toBytes(), cases[1][0].id), /digest/);
});

test("a car takes its meshes from bytes, as it does from its folder in Rust", () => {
  const json = fixture("cars/wheels/mesh_wheels.json");
  const meshes = Object.fromEntries(
    ["tyre32.glb", "roller32.glb"].map((name) => [name, fixture(`cars/wheels/${name}`)]),
  );
  const car = Car.fromJson(Car.fromJson(json, meshes).toJson());
  const race = new Race(Track.fixture("loop"), [car], { timeLimitS: 60 });
  repeat(30, () => race.step());
  const native = xtask(
    "race",
    "loop",
    "--cars",
    "1",
    "--frames",
    "30",
    "--fleet",
    "fixtures/cars/wheels/mesh_wheels.json",
  );
  assert.equal(race.exactHash(), native.exact_hash);
  assert.throws(() => Car.fromJson(json), /tyre32.glb.*not given/);
  assert.deepEqual(car.withChip({ weapon: 30, swerve_left: 20 }).skills, ["swerve_left", "weapon"]);
});

test("a render frame puts each model on its own car, and is blended between states", () => {
  const race = new Race(Track.fixture("urban", { lanes: 8 }), fleet);
  repeat(60, () => race.step());
  const [earlier, before] = [race.saveState(), race.renderFrame()];
  race.step();
  const [models, after] = [race.models(), race.renderFrame()];
  const place = (poses, index) => [...poses.subarray(7 * index, 7 * index + 3)];
  const distance = (a, b) => Math.hypot(...a.map((x, axis) => x - b[axis]));

  assert.deepEqual([after.poses.length, after.isPresent.length], [7 * models.length, models.length]);
  assert.ok(models.some(({ name, meshes }) => name === "dart 1" && meshes.length === 1));
  assert.ok(models.some(({ owner }) => owner.kind === "entity"));
  for (const [at, { owner }] of models.entries()) {
    if (owner.kind !== "car") continue;
    const distances = fleet.map((_, slot) => distance(place(after.poses, at), place(after.carPoses, slot)));
    assert.equal(distances.indexOf(Math.min(...distances)), owner.slot, models[at].name);
  }
  const [from, half, to] = [before, race.renderFrameFrom(earlier, 0.5), after].map(({ carPoses }) =>
    place(carPoses, 0),
  );
  assert.ok(Math.abs(distance(from, to) * 60 - after.cars[0].speedMps) < 0.1);
  assert.ok(
    distance(
      half,
      from.map((x, axis) => (x + to[axis]) / 2),
    ) < 1e-4,
  );
});
