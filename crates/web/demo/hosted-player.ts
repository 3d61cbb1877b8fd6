// A player of a native host, over a WebSocket. It is a worker, as the host's clock waits for no slow screen.

import {
  type Anchor,
  HOST,
  type Input,
  init,
  type Phase,
  RaceSession,
  type RenderFrame,
  type SessionEvent,
  type Skill,
  type Stats,
} from "backtrack-physics";
import { hostedRace, SEAT, SETTINGS } from "./hosted-race";
import { FRAME_MS } from "./show";

/** The page's first message. */
export interface Ticket {
  module: WebAssembly.Module;
  address: string;
  laps: number;
  secret: Uint8Array;
}

/** Each later one, which a report answers. */
export interface Controls {
  pressed: Skill[];
  held: Skill[];
}

export interface Report {
  frame: RenderFrame;
  phase: Phase;
  /** Since the last report. */
  events: SessionEvent[];
  stats: Stats;
  roundTripMs?: number;
  anchor?: Anchor;
}

/** A socket that is this far behind loses datagrams, as UDP would, since later ones make up for them. */
const MAX_BUFFERED_BYTES = 16_384;

function play(session: RaceSession, socket: WebSocket) {
  const controls: Controls = { pressed: [], held: [] };
  const input = (): Input => [...new Set([...controls.pressed.splice(0), ...controls.held])];
  const news: Pick<Report, "phase" | "events" | "anchor"> = { phase: "starting", events: [] };
  let [dueMs, advancedAtMs] = [performance.now(), 0];

  function tick() {
    const nowMs = performance.now();
    const { phase, datagrams, events, waitMs, anchor } = session.tick(nowMs, input);
    for (const { bytes } of datagrams) {
      if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_BUFFERED_BYTES)
        socket.send(bytes);
    }
    Object.assign(news, { phase, anchor }).events.push(...events);
    if (phase === "playing") advancedAtMs = nowMs;
    if (anchor) return;
    if (socket.readyState === WebSocket.CLOSED && phase !== "closing") throw new Error("The host has gone.");
    dueMs = Math.max(dueMs + waitMs, nowMs);
    setTimeout(tick, dueMs - performance.now());
  }

  function report() {
    const frame = session.renderFrame((performance.now() - advancedAtMs) / FRAME_MS);
    postMessage({
      ...news,
      frame,
      stats: session.stats(),
      roundTripMs: session.roundTripMs(HOST),
    } satisfies Report);
    news.events = [];
  }

  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => session.receive(HOST, data);
  self.onmessage = ({ data }: MessageEvent<Controls | "let go">) => {
    controls.held = [];
    if (data === "let go") return;
    controls.pressed.push(...data.pressed.filter((skill) => !controls.pressed.includes(skill)));
    controls.held = data.held;
    report();
  };
  tick();
  report();
}

self.onmessage = ({ data: { module, address, laps, secret } }: MessageEvent<Ticket>) =>
  init(module)
    .then(() => play(new RaceSession(hostedRace(laps), SETTINGS, SEAT, secret), new WebSocket(address)))
    .catch(reportError);
