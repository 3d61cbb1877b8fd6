// No test here yields to the event loop, so no finaliser runs, and only `free` gives memory back.

import assert from "node:assert/strict";
import test from "node:test";
import { Car, init, Link, Race, RaceSession, Track, World } from "backtrack-physics";
import { circleCsv, repeat } from "./support.js";

const { memory } = await init();
const cars = Array(8).fill(Car.light());
const ballast = [];

/** In bytes, over this many more times, once the work has all the room that it needs. */
function growth(warmUps, times, work) {
  // Room that earlier tests have freed would hide a leak.
  for (const size = memory.buffer.byteLength; memory.buffer.byteLength === size; ) ballast.push(new World());
  repeat(warmUps, work);
  const bytes = memory.buffer.byteLength;
  repeat(times, work);
  return memory.buffer.byteLength - bytes;
}

function makeRace() {
  const track = Track.fromCsv(circleCsv());
  const race = new Race(track, cars);
  track.free();
  repeat(5, () => race.step());
  race.models();
  return race;
}

test("a hundred races that are made and freed leave it flat", () => {
  assert.equal(
    growth(10, 100, () => makeRace().free()),
    0,
  );
});

test("ten thousand frames of a race, each saved and drawn, leave it flat", () => {
  const race = makeRace();
  const frame = () => {
    const saved = race.saveState();
    race.step(cars.map((_, slot) => race.driverInput(slot)));
    race.renderFrameFrom(saved, 0.5);
    saved.free();
  };
  assert.equal(growth(1000, 10_000, frame), 0);
});

test("so do ten thousand frames of two peers that roll back", () => {
  const race = new Race(Track.fromCsv(circleCsv(), { lanes: 2, scale: 5 }), cars.slice(0, 2), { laps: 10 });
  const sessions = [0, 1].map((me) => new RaceSession(race, { players: 2 }, me));
  const link = new Link({ latencyMs: 50, loss: 0.05 });
  let nowMs = 0;
  const frame = () => {
    nowMs += 1000 / 60;
    for (const [me, session] of sessions.entries()) {
      for (const { from, bytes } of link.receive(nowMs, me)) session.receive(from, bytes);
      link.send(nowMs, me, session.tick(nowMs, (at) => (at % 40 ? [] : ["brake"])).datagrams);
      session.renderFrame(0.5);
    }
  };
  assert.equal(growth(4000, 10_000, frame), 0);
  assert.ok(sessions[0].settledFrame > 13_000 && sessions[0].stats().rollbacks > 100);
});

test("races that are not freed do show", () => {
  assert.ok(growth(10, 20, makeRace) > 0);
});
