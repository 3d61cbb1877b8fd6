// A race between two peers in this page, across a simulated link. You are one, and the other drives all the rivals.

import { type Input, Link, type LinkConditions, type Race, RaceSession } from "backtrack-physics";
import type { Pad } from "./pad";
import { element, say, showRace, showResult, showTable } from "./page";
import { FRAME_MS, type Show } from "./show";
import type { RaceView } from "./view";

const YOU = 0;
const OTHER = 1;
/** Hashes are shown for one frame in this many, so that they can be read. */
const SHOWN_FRAMES = 30;
/** It covers the worst latency that the slider offers. */
const WINDOW_FRAMES = 14;

class Peer {
  readonly session: RaceSession;
  /** Of settled frames, until the other peer has them too. */
  readonly hashes = new Map<number, string>();
  /** When its next tick is due. One that has run ahead waits a little longer. */
  private dueMs = 0;
  private hasAdvanced = false;

  constructor(
    readonly id: number,
    race: Race,
    players: number,
  ) {
    const machines = Array.from({ length: players }, (_, slot) => (slot === YOU ? YOU : OTHER));
    this.session = new RaceSession(race, { players, machines, rollbackWindow: WINDOW_FRAMES }, id);
  }

  tick(nowMs: number, link: Link, input: (slot: number) => Input) {
    this.hasAdvanced = false;
    if (nowMs + FRAME_MS / 2 < this.dueMs) return;
    for (const { from, bytes } of link.receive(nowMs, this.id)) this.session.receive(from, bytes);
    const tick = this.session.tick(nowMs, (_frame, slot) => input(slot));
    link.send(nowMs, this.id, tick.datagrams);
    this.dueMs += tick.waitMs;
    this.hasAdvanced = tick.phase === "playing";
    for (const { frame, hash } of tick.settled) {
      if (frame % SHOWN_FRAMES === 0) this.hashes.set(frame, hash);
    }
  }

  /** While it waits it stands still, and does not go through its last frame again. */
  renderFrame(share: number) {
    return this.session.renderFrame(this.hasAdvanced ? share : 1);
  }
}

export class Duel implements Show {
  private readonly link = new Link({});
  private readonly peers: [Peer, Peer];
  /** It counts frames, so that a pause or a slow machine is no time-out. */
  private nowMs = 0;
  private compared?: { frame: number; hashes: [string, string] };

  constructor(
    race: Race,
    private readonly names: string[],
    private readonly pad: Pad,
    private readonly views: [RaceView, RaceView],
    private readonly conditions: () => LinkConditions,
  ) {
    this.peers = [new Peer(YOU, race, names.length), new Peer(OTHER, race, names.length)];
    for (const view of views) view.show(race);
  }

  step() {
    const [you, other] = this.peers;
    this.link.setConditions(this.conditions());
    you.tick(this.nowMs, this.link, () => this.pad.read());
    // A press counts once, even if the tick asks for several frames.
    const drivers = new Map(this.names.map((_, slot) => [slot, other.session.driverInput(slot)]));
    other.tick(this.nowMs, this.link, (slot) => {
      const input = drivers.get(slot) ?? [];
      drivers.delete(slot);
      return input;
    });
    this.nowMs += FRAME_MS;

    for (const [frame, ours] of you.hashes) {
      const theirs = other.hashes.get(frame);
      if (!theirs) break;
      this.compared = { frame, hashes: [ours, theirs] };
      for (const peer of this.peers) peer.hashes.delete(frame);
    }
  }

  draw(share: number, elapsedS: number) {
    const [you, other] = this.peers;
    const frame = you.renderFrame(share);
    this.views[0].draw(frame, YOU, elapsedS);
    this.views[1].draw(other.renderFrame(share), YOU, elapsedS);
    showRace(frame, this.names, YOU);
    showResult(frame, YOU);
    this.showPeers();
  }

  close() {
    this.link.free();
    for (const peer of this.peers) peer.session.free();
  }

  private showPeers() {
    const stats = this.peers.map((peer) => peer.session.stats());
    const [ours, theirs] = this.compared?.hashes ?? ["", ""];
    showTable([
      ["Frame", ...this.peers.map((peer) => peer.session.currentFrame)],
      ["Rollbacks", ...stats.map((own) => own.rollbacks)],
      ["Frames replayed", ...stats.map((own) => own.replayedFrames)],
      ["Hash", ours.slice(0, 8), theirs.slice(0, 8)],
    ]);
    const verdict = ours === theirs ? "Every bit agrees" : "The peers differ";
    say("agreement", this.compared ? `${verdict} after frame ${this.compared.frame}` : "Connecting");
    element("agreement", HTMLElement).classList.toggle("differs", ours !== theirs);
  }
}
