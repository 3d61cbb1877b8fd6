import assert from "node:assert/strict";
import test from "node:test";
import {
  Car,
  GameSession,
  init,
  Link,
  Race,
  RaceSession,
  Recording,
  Track,
  verifyMatch,
  World,
} from "backtrack-physics";
import { circleCsv, run } from "./support.js";

await init();

/** Plays to the end over a bad link, and returns each peer's ticks. `meddle` may change the peers before a tick. */
function play(sessions, input, meddle = () => {}) {
  const link = new Link({ latencyMs: 60, jitterMs: 20, loss: 0.1 }, 7);
  const ticks = sessions.map(() => []);
  for (let count = 0; !ticks.every((own) => own.at(-1)?.anchor); count++) {
    assert.ok(count < 3000, "the match never ends");
    meddle(count);
    const nowMs = (count * 1000) / 60;
    for (const [me, session] of sessions.entries()) {
      for (const { from, bytes } of link.receive(nowMs, me)) session.receive(from, bytes);
      ticks[me].push(session.tick(nowMs, input));
      link.send(nowMs, me, ticks[me].at(-1).datagrams);
    }
  }
  return ticks;
}

const all = (ticks, field) => ticks.flatMap((tick) => tick[field]);
const recorded = (ticks) => Buffer.concat(ticks.map((tick) => tick.recording));
const hashes = (ticks) => new Set(ticks.map((own) => own.at(-1).anchor.hash));

/** Each press drops a ball. It counts them apart from the world, and ends at 30. */
function rain() {
  const world = new World();
  world.addCollider(world.addBody({ kind: "fixed" }), { shape: { cuboid: { sizeM: [50, 1, 50] } } });
  const game = {
    dropped: 0,
    step(inputs) {
      for (const [player, [press]] of inputs.entries()) {
        if (!press) continue;
        const ball = world.addBody({ kind: "dynamic", position: [player, 2, this.dropped++] });
        world.addCollider(ball, { shape: { ball: { radiusM: 0.2 } } });
      }
      world.step();
      return { dropped: this.dropped };
    },
    save: () => Uint8Array.of(game.dropped),
    load([dropped]) {
      this.dropped = dropped;
    },
    isOver: () => game.dropped >= 30,
  };
  return { world, game };
}

const press = (frame, player) => new Uint8Array(frame % 50 === 10 * player ? [1] : []);
const joinRain = ({ world, game }, me, players = 3) => new GameSession(world, game, { players }, me);

test("peers race to the hash of an offline race of the same inputs, and record it", () => {
  const race = new Race(Track.fromCsv(circleCsv()), Array(3).fill(Car.light()));
  const sessions = [0, 1].map(
    (me) => new RaceSession(race, { players: 3, machines: [0, 1, 1], frames: 200 }, me),
  );
  sessions[0].record();
  const ticks = play(sessions, (frame, player) => (frame % 30 === 7 * player + 3 ? ["boost"] : []));

  const [settled, offline] = [all(ticks[0], "settled"), sessions[0].race()];
  offline.loadState(race.toBytes());
  for (const { inputs, output } of settled) assert.deepEqual(offline.step(inputs), output);
  assert.deepEqual(settled[17].inputs, [[], [], ["boost"]]);
  assert.deepEqual(hashes(ticks), new Set([offline.exactHash()]));
  assert.equal(Recording.ofMatch(recorded(ticks[0]), race).lastHash, offline.exactHash());

  const { rollbacks } = sessions[0].stats();
  assert.ok(rollbacks > 0);
  assert.equal(ticks[0].filter((tick) => tick.rolledBackTo !== undefined).length, rollbacks);
  assert.equal(all(ticks[0], "predicted").length - all(ticks[0], "cancelled").length, 200);
});

test("a game in JavaScript is rolled back with its world, and a player who restarts catches up", () => {
  const games = [rain(), rain(), rain()];
  const sessions = games.map((game, me) => joinRain(game, me));
  sessions[0].record();
  const ticks = play(sessions, press, (count) => {
    if (count !== 200) return;
    games[2] = rain();
    sessions[2] = joinRain(games[2], 2);
  });
  assert.equal(hashes(ticks).size, 1);
  assert.ok(all(ticks[2], "events").some(({ kind }) => kind === "caught_up"));

  const again = rain();
  const file = recorded(ticks[0]);
  const verify = (bytes, { world, game }) => verifyMatch(bytes, world, game);
  assert.deepEqual(verify(file, again), { ...ticks[0].at(-1).anchor, isWhole: true });
  assert.equal(verify(file.subarray(0, file.length / 2), rain()).isWhole, false);
  assert.throws(() => verify(file, again), /starts from another state/);
  for (const { world, game } of [...games, again]) {
    assert.deepEqual(
      [game.dropped, world.renderFrame().bodies.length, world.exactHash()],
      [30, 31, again.world.exactHash()],
    );
  }
  assert.equal(sessions[0].previousFrame().frame, again.world.frame - 1);
  const other = rain();
  other.game.step = () => other.world.step();
  assert.throws(() => verify(file, other), /frame 10 is the first/);
  assert.equal(other.world.frame, 0);
});

test("a game that differs is told where, and mended", () => {
  const games = [rain(), rain(), rain()];
  const { world, game } = games[1];
  const { step } = game;
  game.step = (inputs) => {
    if (world.frame === 70) world.applyImpulse(1, [0.01, 0, 0]);
    return step.call(game, inputs);
  };
  const ticks = play(
    games.map((own, me) => joinRain(own, me)),
    press,
  );
  assert.match(all(ticks[1], "events").find(({ kind }) => kind === "report").text, /frame 70.*body 1/s);
  assert.equal(hashes(ticks).size, 1);
});

test("an exception in a step ends the match with its message, and spares the world", () => {
  const games = [rain(), rain()];
  const sessions = games.map(({ world }, me) =>
    joinRain({ world, game: { step: () => sessions[me].stats() } }, me, 2),
  );
  assert.throws(() => play(sessions, press), /game.step threw: .*inside its own tick/);
  assert.throws(() => joinRain(games[0], 0), /another session/);
  sessions[0].leave();
  assert.throws(() => sessions[0].tick(0, press), /has left/);
  assert.equal(joinRain(games[0], 0).currentFrame, 0);
});

test("an exception in an input is passed on, and no frame is lost", () => {
  const [broken, caught] = [new Error("no pad"), []];
  const sessions = [0, 1].map((me) => joinRain(rain(), me, 2));
  const patient = (session) => ({
    receive: (from, bytes) => session.receive(from, bytes),
    tick(nowMs, input) {
      try {
        return session.tick(nowMs, input);
      } catch (error) {
        caught.push(error);
        return session.tick(nowMs, input);
      }
    },
  });
  const ticks = play(sessions.map(patient), (frame, player) => {
    if (frame === 33 && player === 0) throw broken;
    return frame === 44 && player === 0 ? new Uint8Array(128) : press(frame, player);
  });
  assert.equal(caught[0], broken);
  assert.match(caught[1].message, /128 bytes.*127/);
  assert.ok(all(ticks[0], "settled").every(({ frame }, at) => frame === at));
  assert.equal(hashes(ticks).size, 1);
});

test("each fresh process draws another incarnation, unless it is given one", () => {
  const program = (nonce) => `
    import { GameSession, init, World } from "backtrack-physics";
    await init();
    const peers = [0, 1].map((me) => new GameSession(new World(), { step() {} }, { players: 2, nonce: ${nonce} }, me));
    for (const me of [0, 1, 0, 1]) {
      for (const { to, bytes } of peers[me].tick(0, () => new Uint8Array()).datagrams) {
        peers[to].receive(me, bytes);
        console.log(bytes.join());
      }
    }`;
  const firstWords = (nonce) =>
    run(import.meta.dirname, "node", "--input-type=module", "--eval", program(nonce));
  assert.equal(new Set([undefined, undefined, undefined].map(firstWords)).size, 3);
  assert.equal(new Set([7, 7, 7].map(firstWords)).size, 1);
});
