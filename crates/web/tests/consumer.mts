import { Car, GameSession, HOST, init, Race, RaceSession, type Skill, Track, World } from "backtrack-physics";

await init();

const world = new World({ gravityMps2: [0, -1.6, 0] });
const body = world.addBody({ kind: "dynamic", position: [0, 1, 0] });
world.addCollider(body, { shape: { hull: { positions: new Float32Array(12) } }, massKg: 2 });
const height: number = world.body(body).position[1];
for (const event of world.step()) {
  if (event.kind === "joint_broken") world.removeJoint(event.joint);
}

using race = new Race(Track.fixture("oval"), [Car.light()], { laps: 1 });
const poses: Float32Array = race.renderFrame().poses;
const skills: Skill[] = Car.light().skills;
const session = new RaceSession(race, { players: 2 }, 0, new Uint8Array(32));
const tick = session.tick(0, () => skills);
for (const { bytes } of tick.datagrams) session.receive(HOST, bytes);
const energies: number[] = tick.settled.flatMap(({ output }) =>
  output.collisions.map((hit) => hit.impactEnergyJ),
);

new GameSession(world, { step: (inputs) => inputs.length }, { players: 2 }, 1).tick(0, () =>
  Uint8Array.of(1),
);
console.log(height, poses, energies, new Blob([race.toBytes()]));

// @ts-expect-error: there is no such skill
race.step([["fly"]]);
// @ts-expect-error: a position has three numbers
world.addBody({ kind: "fixed", position: [0, 1] });
// @ts-expect-error: a misspelt setting
new World({ gravity: [0, 0, 0] });
// @ts-expect-error: there may be no anchor yet
console.log(tick.anchor.hash);
