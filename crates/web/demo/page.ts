// What both pages show. All text goes in as `textContent`, since names and messages come from users' files.

import { init, type RenderFrame, type Standing } from "backtrack-physics";
import moduleUrl from "backtrack-physics/module.wasm?url";
import { carColour } from "./palette";

const FRAMES_PER_SECOND = 60;

export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} called ${id}`);
  return found;
}

export function textNode<K extends keyof HTMLElementTagNameMap>(tag: K, text: string | number) {
  return Object.assign(document.createElement(tag), { textContent: String(text) });
}

/** With no text, it hides. */
export function say(id: string, text = "") {
  const node = element(id, HTMLElement);
  if (node.textContent !== text) node.textContent = text;
  node.hidden = !text;
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** With no share, the bar only shows that work goes on. With no text, it hides. */
export function showProgress(text = "", share?: number) {
  const box = element("loading", HTMLLabelElement);
  const bar = element("loaded", HTMLProgressElement);
  if (share === undefined) bar.removeAttribute("value");
  else bar.value = share;
  box.hidden = !text;
  say("loading-what", text);
}

export function showError(error: unknown) {
  showProgress();
  say("error", messageOf(error));
  element("error", HTMLElement).scrollIntoView({ block: "nearest" });
}

/** Starts the package. It returns the compiled module, for workers to share. */
export async function loadPhysics(): Promise<WebAssembly.Module> {
  const response = await fetch(moduleUrl);
  if (!response.ok || !response.body) throw new Error(`The physics did not load: ${response.statusText}`);
  const length = Number(response.headers.get("content-length"));
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      loaded += chunk.length;
      showProgress("Loading the physics", length ? loaded / length : undefined);
      next.enqueue(chunk);
    },
  });
  const module = await WebAssembly.compileStreaming(
    new Response(response.body.pipeThrough(counter), response),
  );
  await init(module);
  return module;
}

export function showTable(rows: [heading: string, ...cells: (string | number)[]][]) {
  const lines = rows.map(([heading, ...cells]) => {
    const line = document.createElement("tr");
    line.append(
      Object.assign(textNode("th", heading), { scope: "row" }),
      ...cells.map((cell) => textNode("td", cell)),
    );
    return line;
  });
  element("peers", HTMLElement).replaceChildren(...lines);
}

export function showStandings(standings: Standing[], names: string[], followed: number) {
  const lines = standings
    .toSorted((a, b) => a.place - b.place)
    .map(({ place, slot, status, finishedAt }) => {
      const time = finishedAt === undefined ? status : `${(finishedAt / FRAMES_PER_SECOND).toFixed(2)} s`;
      const line = textNode("li", `${place} ${names[slot]}${status === "racing" ? "" : ` · ${time}`}`);
      line.style.setProperty("--colour", carColour(slot));
      line.ariaCurrent = String(slot === followed);
      return line;
    });
  element("standings", HTMLElement).replaceChildren(...lines);
}

export function showRace({ cars }: RenderFrame, names: string[], followed: number) {
  showStandings(
    cars.map((car) => car.standing),
    names,
    followed,
  );
  const car = cars[followed];
  if (!car) return;
  const { status, laps } = car.standing;
  const lines = [
    `${car.speedMps.toFixed(1)} m/s`,
    status === "racing" ? `lap ${laps + 1}` : status,
    `battery ${car.chargePct.toFixed(0)}%`,
    `damage ${(100 * Math.max(...car.fatigue)).toFixed(0)}%`,
    car.penalty ? `put back: ${car.penalty.cause.replace("_", " ")}` : "",
  ];
  say("gauges", lines.join("\n").trim());
}

export function showResult({ cars, end }: RenderFrame, slot: number) {
  say("banner", end && `The race is over. You came ${cars[slot]?.standing.place} of ${cars.length}.`);
}
