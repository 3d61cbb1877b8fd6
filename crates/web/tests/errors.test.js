import assert from "node:assert/strict";
import test from "node:test";
import { Car, GameSession, init, Link, Race, RaceSession, Recording, Track, World } from "backtrack-physics";
import { circleCsv, fixture, repeat } from "./support.js";

const { memory } = await init();

const [world, track, car] = [new World(), Track.fromCsv(circleCsv()), Car.light()];
const race = new Race(track, [car, car]);
const session = new RaceSession(race, { players: 2 }, 0);
const link = new Link({});
const body = world.addBody({ kind: "kinematic" });
const [junk, cyclic, freed] = [Buffer.from("neither this nor that"), {}, race.saveState()];
cyclic.self = cyclic;
freed.free();

const MISTAKES = [
  [() => new World({ gravity: [0, 0, 0] }), /settings.*unknown field `gravity`.*`gravityMps2`/],
  [() => new World({ subSteps: 1.5 }), /settings\.subSteps.*1\.5/],
  [() => new World([null]), /settings.*sequence, expected struct/],
  [
    () =>
      world.addBody({
        get kind() {
          throw new Error("no kind");
        },
      }),
    /body: no kind/,
  ],
  [() => world.addBody({ kind: "fixed", position: [1, 2, 3, 4] }), /body\.position.*too many/],
  [() => world.addBody(new (class Crate {})()), /Crate.*plain/],
  [
    () => world.addCollider(body, { shape: { ball: { radiusM: 1, friction: 1 } } }),
    /unknown field `friction`/,
  ],
  [() => link.send(0, 0, [{ to: 1, bytes: "text" }]), /datagram\.bytes/],
  [() => new RaceSession(race, { players: 3 }, 0), /players.*2 cars/],
  [() => world.addBody(), /body.*expected/],
  [() => world.addBody({ kind: "solid" }), /body\.kind.*solid/],
  [() => world.addBody({ kind: "fixed", mesh: cyclic }), /body.*circular/],
  [() => world.addBody({ kind: "fixed", position: [0, Number.NaN, 0] }), /finite|NaN/],
  [() => world.addBody({ kind: "fixed", position: { x: 0, y: 0, z: 0 } }), /body\.position/],
  [() => world.addCollider(body, { shape: { ball: { radiusM: -1 } } }), /radius/],
  [() => world.addCollider(body, { shape: { hull: { positions: [1, 2] } } }), /threes/],
  [() => world.addCollider(body, { shape: { mesh: { positions: [0, 0, 0], indices: [0, 1, 9] } } }), /vert/],
  [
    () => world.addJoint({ kind: "fixed", bodies: [body, body], frames: [{ positon: [0, 0, 0] }, {}] }),
    /frames\[0\].*positon/,
  ],
  [() => world.removeBody(-1), /body.*-1/],
  [() => world.removeBody("0"), /body.*string/],
  [() => world.body(7), /body 7/],
  [() => world.loadState(junk), /state/],
  [() => world.addTrack(car), /Track/],
  [() => Track.fixture("monza"), /no fixture "monza"/],
  [() => Track.fromGltf(junk), /glTF/],
  [() => Track.fromGltf("level.glb"), /Uint8Array/],
  [() => Track.fromGltf(fixture("tracks/example.gltf"), { lanes: 2 }), /lanes/],
  [() => Track.fromCsv(junk), /x_m|column/],
  [() => Car.fromJson(fixture("cars/refused/false_areas.json")), /area/],
  [() => Recording.fromBytes(junk), /recording/],
  [() => new Race(track, []), /0/],
  [() => new Race(track, [car, null]), /cars\[1\].*not a Car/],
  [() => new Race(track, [car, track]), /cars\[1\].*not a Car/],
  [() => new Race(track, Array(20).fill(car)), /cars.*20/],
  [() => new Race(track, [car], { laps: 11 }), /11/],
  [() => race.step([["fly"]]), /inputs\[0\]\[0\].*fly/],
  [() => race.step(["boost"]), /inputs\[0\]/],
  [() => race.step([[], [], []]), /slot/],
  [() => race.loadOwnState(freed), /freed|moved/],
  [() => race.loadState(race.toBytes().subarray(0, 99)), /state/],
  [() => new RaceSession(race, { players: 9 }, 0), /players/],
  [() => new RaceSession(race, { players: 2 }, 0, junk), /secret.*32/],
  [() => new GameSession(world, { step() {}, save() {} }, { players: 2 }, 0), /save and load/],
  [() => session.tick(Number.NaN, () => []), /nowMs/],
  [() => session.tick(0), /input.*function/],
  [() => new Link({ loss: 10 }), /loss/],
];

test("each mistake is an Error that names its cause, and changes nothing", () => {
  const before = [world.exactHash(), race.exactHash()];
  for (const [mistake, cause] of MISTAKES) {
    assert.throws(mistake, (error) => error instanceof Error && cause.test(error.message), String(mistake));
  }
  assert.deepEqual([world.exactHash(), race.exactHash()], before);
});

test("thousands of mistakes use up no stack or memory, and leave every object usable", () => {
  const makeAll = () => {
    for (const [mistake] of MISTAKES)
      assert.throws(mistake, (error) => !(error instanceof WebAssembly.RuntimeError));
  };
  repeat(10, makeAll);
  const bytes = memory.buffer.byteLength;
  repeat(500, makeAll);
  assert.equal(memory.buffer.byteLength, bytes);
  assert.deepEqual([world.step(), race.step().frame, session.tick(0, () => []).phase], [[], 1, "starting"]);
});

test("a file past its limit is refused before it is copied in", () => {
  const bytes = memory.buffer.byteLength;
  assert.throws(() => Track.fromGltf(new ArrayBuffer(2 ** 30)), /limit/);
  session.receive(1, new ArrayBuffer(2 ** 30));
  assert.equal(memory.buffer.byteLength, bytes);
});

test("a second free does nothing, and a buffer that was transferred is an empty datagram", () => {
  freed.free();
  const bytes = new Uint8Array(9);
  structuredClone(bytes, { transfer: [bytes.buffer] });
  link.send(0, 0, [{ to: 1, bytes }]);
  assert.deepEqual(link.receive(0, 1), [{ from: 0, bytes: new Uint8Array() }]);
});

test("a second init keeps the objects of the first", async () => {
  assert.equal((await init()).memory, memory);
  assert.equal(car.name, "light");
});
