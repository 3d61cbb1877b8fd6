// A page that plays through a native host, over a WebSocket. `examples/web_host` is the host, and prints its address.

import { Car, HOST, Race, RaceSession, type SessionEvent, Track } from "backtrack-physics";
import { Pad } from "./pad";
import {
  element,
  loadPhysics,
  say,
  showError,
  showProgress,
  showRace,
  showResult,
  showTable,
  textNode,
} from "./page";
import { FRAME_MS } from "./show";
import { RaceView } from "./view";

/** These, and the race, are as the host has them. It would say what differs. */
const SETTINGS = { players: 2, minPlayers: 2, patienceMs: 600_000, rollbackWindow: 20 };
const SEAT = 0;
const NAMES = ["you", "native peer"];
/** A socket that is this far behind loses datagrams, as UDP would, since later ones make up for them. */
const MAX_BUFFERED_BYTES = 16_384;

/** A matchmaker would hand this out. What follows the # outlasts a reload, and is sent to no server. */
function ticket() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const secret = fields.get("secret")?.match(/../g);
  if (!secret)
    throw new Error("Run `cargo run --release --example web_host`, and open the address that it prints.");
  return {
    port: Number(fields.get("port")),
    laps: Number(fields.get("laps")),
    secret: Uint8Array.from(secret, (digits) => Number.parseInt(digits, 16)),
  };
}

function describe(event: SessionEvent) {
  switch (event.kind) {
    case "caught_up":
      return `Caught up from the checkpoint of frame ${event.checkpoint}`;
    case "dropped":
      return `Absent from frame ${event.from}: ${NAMES[event.peer]}`;
    case "rejoined":
      return `Back from frame ${event.from}: ${NAMES[event.peer]}`;
    default:
      return event.kind === "report" ? event.text : JSON.stringify(event);
  }
}

/** Ticks on a timer, and not for each picture: the host's clock does not wait for a slow screen. */
function play(session: RaceSession, port: number, pad: Pad) {
  const socket = new WebSocket(`ws://${location.hostname}:${port}`);
  const clock = { dueMs: performance.now(), advancedAtMs: 0 };
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => session.receive(HOST, data);

  const tick = () => {
    const nowMs = performance.now();
    const { phase, datagrams, events, waitMs, anchor } = session.tick(nowMs, () => pad.read());
    for (const { bytes } of datagrams) {
      if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_BUFFERED_BYTES)
        socket.send(bytes);
    }
    element("events", HTMLElement).append(...events.map((event) => textNode("li", describe(event))));
    showProgress({ starting: "Waiting for the host", catching_up: "Catching up" }[phase as string]);
    if (phase === "playing") clock.advancedAtMs = nowMs;
    if (anchor) return say("anchor", `Finished in frame ${anchor.frame}, with hash ${anchor.hash}`);
    if (socket.readyState === WebSocket.CLOSED && phase !== "closing")
      throw new Error("The host has gone. Reload to try again.");
    clock.dueMs = Math.max(clock.dueMs + waitMs, nowMs);
    setTimeout(tickOrStop, clock.dueMs - performance.now());
  };
  const tickOrStop = () => {
    try {
      tick();
    } catch (error) {
      showError(error);
    }
  };
  tickOrStop();
  return clock;
}

try {
  const { port, laps, secret } = ticket();
  await loadPhysics();
  const car = Car.light();
  const race = new Race(Track.fixture("oval", { lanes: 2 }), [car, car], { laps });
  const session = new RaceSession(race, SETTINGS, SEAT, secret);
  const [view, pad] = [new RaceView(element("view", HTMLCanvasElement)), new Pad()];
  view.show(race);
  pad.offer(car.skills);
  const clock = play(session, port, pad);

  let lastMs = performance.now();
  requestAnimationFrame(function paint() {
    requestAnimationFrame(paint);
    const nowMs = performance.now();
    const frame = session.renderFrame((nowMs - clock.advancedAtMs) / FRAME_MS);
    view.draw(frame, SEAT, (nowMs - lastMs) / 1000);
    lastMs = nowMs;
    showRace(frame, NAMES, SEAT);
    showResult(frame, SEAT);
    const { rollbacks, lateInputs } = session.stats();
    showTable([
      ["Frame", session.currentFrame],
      ["Round trip", `${session.roundTripMs(HOST)?.toFixed(0) ?? "–"} ms`],
      ["Rollbacks", rollbacks],
      ["Late inputs", lateInputs],
    ]);
  });
} catch (error) {
  showError(error);
}
