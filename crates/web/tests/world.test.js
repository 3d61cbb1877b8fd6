import assert from "node:assert/strict";
import test from "node:test";
import { init, Track, World } from "backtrack-physics";
import { repeat } from "./support.js";

await init();

const G_MPS2 = 9.81;
const BALL = { shape: { ball: { radiusM: 0.1 } }, massKg: 2 };

const near = (found, expected, within) =>
  assert.ok(Math.abs(found - expected) <= within, `${found} is not ${expected}`);

function add(world, body, collider = BALL) {
  const id = world.addBody({ kind: "dynamic", ...body });
  world.addCollider(id, collider);
  return id;
}

/** Its top is at 0. */
function withFloor(shape = { cuboid: { sizeM: [200, 2, 200] } }, y = -1) {
  const world = new World();
  return [world, add(world, { kind: "fixed", position: [0, y, 0] }, { shape, friction: 1 })];
}

test("a ball falls by g t² / 2, and a render frame has its pose", () => {
  const world = new World({ framesPerSecond: 120 });
  const ball = add(world, { position: [1, 0, 2] });
  repeat(120, () => world.step());
  const { position, rotation, linearMps } = world.body(ball);
  near(position[1], -G_MPS2 / 2, 0.05);
  near(linearMps[1], -G_MPS2, 1e-3);
  assert.deepEqual(world.renderFrame(), {
    frame: 120,
    bodies: [ball],
    poses: Float32Array.of(...position, ...rotation),
  });
});

test("impulses, forces and torques act as Newton says", () => {
  const world = new World({ gravityMps2: [0, 0, 0] });
  const ball = add(world, {});
  const inertia = 0.4 * 2 * 0.1 ** 2;
  world.applyImpulse(ball, [4, 0, 0]);
  world.applyImpulse(ball, [0, 0.08, 0], [0.1, 0, 0]);
  world.addForce(ball, [0, 0, 120]);
  world.addTorque(ball, [0.48, 0, 0]);
  world.step();
  const { linearMps, angularRadS } = world.body(ball);
  const expected = [2, 0.04, 1, 0.008 / inertia, 0, 0.008 / inertia];
  for (const [at, found] of [...linearMps, ...angularRadS].entries()) near(found, expected[at], 1e-3);
});

test("each shape rests at its own height, on each kind of ground", () => {
  const square = [-9, 0, -9, -9, 0, 9, 9, 0, 9, 9, 0, -9];
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((at) => [1, 2, 4].map((bit) => (at & bit ? 0.4 : -0.4)));
  const grounds = [
    { mesh: { positions: Float32Array.from(square), indices: Uint32Array.of(0, 1, 2, 0, 2, 3) } },
    { heightField: { heightsM: new Float32Array(9), columns: 3, spacingM: 9 } },
  ];
  const shapes = [
    [{ cuboid: { sizeM: [1, 0.4, 1] } }, 0.2],
    [{ cylinder: { radiusM: 0.5, lengthM: 0.6 } }, 0.3],
    [{ capsule: { radiusM: 0.2, lengthM: 0.6 } }, 0.5],
    [{ hull: { positions: corners } }, 0.4],
  ];
  for (const [world, floor] of grounds.map((ground) => withFloor(ground, 0))) {
    for (const [at, [shape, heightM]] of shapes.entries()) {
      const body = add(world, { position: [2 * at, 1, 1], lockedRotation: [true, true, true] }, { shape });
      const events = Array.from({ length: 60 }, () => world.step()).flat();
      assert.equal(events[0].kind, "contact_started");
      near(world.body(body).position[1], heightM, 0.005);
      near(world.castRay([2 * at, 5, 1], [2 * at, -5, 1]).point[1], 2 * heightM, 0.005);
      assert.equal(world.castRay([2 * at, 5, 1], [2 * at, -5, 1], body).body, floor);
    }
    assert.equal(world.castRay([0, 5, 0], [0, 6, 0]), undefined);
  }
});

test("a spring sags by m g / k, and a joint breaks at its load", () => {
  const world = new World();
  const hook = world.addBody({ kind: "fixed" });
  const [hung, heavy] = [add(world, { maySleep: false }), add(world, { position: [1, 0, 0] })];
  const upright = { rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2] };
  world.addJoint({
    kind: "prismatic",
    bodies: [hook, hung],
    frames: [upright, upright],
    spring: { stiffness: 200, damping: 40 },
  });
  const weak = {
    kind: "fixed",
    bodies: [hook, heavy],
    frames: [{ position: [1, 0, 0] }, {}],
    strength: { forceN: 19, torqueNm: 99 },
  };
  const joint = world.addJoint(weak);
  assert.deepEqual(world.step(), [{ kind: "joint_broken", joint }]);
  repeat(180, () => world.step());
  near(world.body(hung).position[1], (-2 * G_MPS2) / 200, 1e-3);
});

test("a car on motorised wheels rolls at ω r, and a character walks as fast as it is told", () => {
  const [world] = withFloor();
  const car = add(
    world,
    { position: [0, 0.6, 0] },
    { shape: { cuboid: { sizeM: [1, 0.2, 2] } }, massKg: 400 },
  );
  const suspension = { travelM: 0.2, stiffnessNM: 20_000, dampingNsM: 2000 };
  for (const position of [-0.7, 0.7].flatMap((x) => [-0.8, 0.8].map((z) => [x, -0.2, z]))) {
    const { axle } = world.addWheel(car, {
      radiusM: 0.3,
      widthM: 0.2,
      position,
      massKg: 10,
      friction: 1,
      suspension,
    });
    world.setMotor(axle, { targetSpeed: -10, maxEffort: 200 });
  }
  const walker = add(
    world,
    { kind: "kinematic", position: [5, 0.52, 0] },
    { shape: { capsule: { radiusM: 0.2, lengthM: 0.6 } } },
  );
  let moved;
  repeat(180, () => {
    moved = world.moveCharacter(walker, [2, -1, 0], { stepHeightM: 0.2 });
    world.step();
  });
  near(world.body(car).linearMps[2], -3, 0.05);
  near(moved.position[0], 11, 0.01);
  assert.notEqual(moved.footing, undefined);
});

test("bytes carry a world, with its track, into an empty one that goes on bit for bit", () => {
  const [ours, theirs] = [new World({ lengthUnitM: 0.1 }), new World({ lengthUnitM: 0.1 })];
  const track = Track.fixture("loop");
  ours.addTrack(track);
  const [x, y, z] = track.meshes().finish[0];
  add(ours, { position: [x, y + 1, z], linearMps: [1, 0, 1] });
  repeat(20, () => ours.step());
  theirs.loadState(ours.toBytes());
  for (const world of [ours, theirs]) repeat(40, () => world.step());
  assert.equal(theirs.exactHash(), ours.exactHash());
  assert.throws(() => new World().loadState(ours.toBytes()), /settings/);
});
