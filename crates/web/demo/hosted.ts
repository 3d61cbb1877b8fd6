// A page that plays through `examples/web_host`, which prints its address. It only draws: hosted-player.ts plays.

import { Car, type SessionEvent } from "backtrack-physics";
import type { Controls, Report, Ticket } from "./hosted-player";
import { hostedRace, SEAT } from "./hosted-race";
import { isHeld, Pad } from "./pad";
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
import { RaceView } from "./view";

const NAMES = ["you", "native player"];

/** A matchmaker would hand this out. What follows the # outlasts a reload, and is sent to no server. */
function readTicket(): Omit<Ticket, "module"> {
  const fields = new URLSearchParams(location.hash.slice(1));
  const secret = fields.get("secret")?.match(/../g);
  if (!secret)
    throw new Error("Run `cargo run --release --example web_host`, and open the address that it prints.");
  return {
    address: `ws://${location.hostname}:${Number(fields.get("port"))}`,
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

function show({ frame, phase, events, stats, roundTripMs, anchor }: Report) {
  showProgress({ starting: "Waiting for the host", catching_up: "Catching up" }[phase as string]);
  showRace(frame, NAMES, SEAT);
  showResult(frame, SEAT);
  showTable([
    ["Frame", frame.frame],
    ["Round trip", `${roundTripMs?.toFixed(0) ?? "–"} ms`],
    ["Rollbacks", stats.rollbacks],
    ["Late inputs", stats.lateInputs],
  ]);
  element("events", HTMLElement).append(...events.map((event) => textNode("li", describe(event))));
  say("anchor", anchor && `Finished in frame ${anchor.frame}, with hash ${anchor.hash}`);
}

try {
  const ticket = readTicket();
  // Another ticket is another match.
  addEventListener("hashchange", () => location.reload());
  const module = await loadPhysics();
  const player = new Worker(new URL("./hosted-player.ts", import.meta.url), { type: "module" });
  player.postMessage({ ...ticket, module } satisfies Ticket);

  const [view, pad] = [new RaceView(element("view", HTMLCanvasElement)), new Pad()];
  view.show(hostedRace(ticket.laps));
  pad.offer(Car.light().skills);

  // A hidden page draws nothing, and a key that was down would stay so.
  addEventListener("blur", () => player.postMessage("let go"));
  let lastMs = performance.now();
  player.onmessage = ({ data: report }: MessageEvent<Report>) => {
    show(report);
    requestAnimationFrame((nowMs) => {
      const pressed = pad.read();
      player.postMessage({ pressed, held: pressed.filter(isHeld) } satisfies Controls);
      view.draw(report.frame, SEAT, Math.max(nowMs - lastMs, 0) / 1000);
      lastMs = nowMs;
    });
  };
  player.onerror = (event) => {
    event.preventDefault();
    player.onmessage = null;
    showError(event.message?.replace(/^Uncaught \w+: /, "") ?? "The player did not start.");
  };
} catch (error) {
  showError(error);
}
