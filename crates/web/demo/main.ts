// The demo's controls, and its clock.

import { Car, type Fixture } from "backtrack-physics";
import { type Choice, Demo } from "./demo";
import { FIRST_CHOICE, openGarage } from "./garage";
import { isTaken } from "./pad";
import { element, loadPhysics, messageOf, showError } from "./page";
import { FRAME_MS } from "./show";

const FIXTURES: Fixture[] = ["oval", "urban", "jungle", "snowy", "loop"];
/** That of a recording, which is the largest. */
const MAX_FILE_BYTES = 128 << 20;
/** A machine that needs more for one picture plays in slow motion. */
const MAX_STEPS_PER_PICTURE = 6;

/** A list to choose from, whose last entry may be a file that was dropped. */
class Menu<T extends { name: string }> {
  private readonly builtIn: number;
  readonly select: HTMLSelectElement;

  constructor(
    id: string,
    private readonly entries: T[],
    first: string,
  ) {
    this.builtIn = entries.length;
    this.select = element(id, HTMLSelectElement);
    this.select.append(...entries.map(({ name }) => new Option(name, name, name === first, name === first)));
  }

  get chosen() {
    return this.entries[this.select.selectedIndex] as T;
  }

  chooseDropped(entry: T) {
    this.entries[this.builtIn] = entry;
    this.select.options[this.builtIn] = new Option(entry.name);
    this.select.selectedIndex = this.builtIn;
  }
}

function offerChoices(demo: Demo) {
  const { cars: garage, rivals } = openGarage();
  const fixtures = FIXTURES.map((name): Choice["track"] => ({ name, source: { kind: "fixture", name } }));
  const [tracks, cars] = [new Menu("track", fixtures, "oval"), new Menu("car", garage, FIRST_CHOICE)];
  const input = (id: string) => element(id, HTMLInputElement);
  const [count, scale, lanes] = [input("cars"), input("scale"), input("lanes")];

  /** One that failed, until another scale mends it or another track is chosen. */
  let unmended: Choice["track"] | undefined;
  const race = async (car = cars.chosen, track = tracks.chosen) => {
    if (!count.reportValidity() || !scale.reportValidity()) return false;
    const field = [car, ...rivals].slice(0, count.valueAsNumber);
    return demo.race({
      track,
      scale: scale.valueAsNumber,
      hasLanes: lanes.checked,
      cars: field,
    });
  };
  const raceDropped = async (track: Choice["track"]) => {
    unmended = track;
    if (!(await race(cars.chosen, track))) return;
    tracks.chooseDropped(track);
    unmended = undefined;
  };
  for (const control of [cars.select, count, lanes]) control.onchange = () => race();
  scale.onchange = () => (unmended ? raceDropped(unmended) : race());
  tracks.select.onchange = () => {
    unmended = undefined;
    race();
  };
  element("back", HTMLButtonElement).onclick = () => race();

  const open = async (file: File) => {
    if (file.size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES} bytes`);
    const [{ name }, bytes] = [file, await file.arrayBuffer()];
    const kind = /\.gl(b|tf)$/i.test(name) ? "gltf" : /\.(csv|tsv|txt)$/i.test(name) ? "csv" : undefined;
    if (kind) {
      await raceDropped({ name, source: { kind, bytes } });
    } else if (/\.json$/i.test(name)) {
      const car = Car.fromJson(bytes);
      if (await race(car)) cars.chooseDropped(car);
    } else {
      await demo.watch(name, bytes);
    }
  };
  acceptFiles((file) => open(file).catch((error) => showError(`${file.name}: ${messageOf(error)}`)));
  return race();
}

function acceptFiles(open: (file: File) => void) {
  const picker = element("file", HTMLInputElement);
  const take = (files?: FileList | null) => files?.[0] && open(files[0]);
  element("open", HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    take(picker.files);
    picker.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("is-dragged-over", type === "dragover");
      if (type === "drop") take(event.dataTransfer?.files);
    });
  }
}

function labelSliders() {
  for (const [id, unit] of Object.entries({ latency: " ms", loss: "%" })) {
    const slider = element(id, HTMLInputElement);
    const label = () => slider.nextElementSibling?.replaceChildren(slider.value + unit);
    slider.oninput = label;
    label();
  }
}

function runClock(demo: Demo) {
  const [pause, restart] = [element("pause", HTMLButtonElement), element("restart", HTMLButtonElement)];
  const isPaused = () => pause.ariaPressed === "true";
  const setPaused = (paused: boolean) => pause.setAttribute("aria-pressed", String(paused));
  pause.onclick = () => setPaused(!isPaused());
  restart.onclick = () => {
    demo.restart();
    setPaused(false);
  };
  addEventListener("keydown", (event) => {
    if (!event.repeat && !isTaken(event)) ({ KeyP: pause, KeyR: restart })[event.code]?.click();
  });

  let [lastMs, owedMs] = [performance.now(), 0];
  requestAnimationFrame(function paint(nowMs) {
    requestAnimationFrame(paint);
    const elapsedMs = Math.min(Math.max(nowMs - lastMs, 0), MAX_STEPS_PER_PICTURE * FRAME_MS);
    lastMs = nowMs;
    try {
      if (!isPaused()) owedMs += elapsedMs;
      for (; owedMs >= FRAME_MS; owedMs -= FRAME_MS) demo.show?.step();
      demo.show?.draw(owedMs / FRAME_MS, elapsedMs / 1000);
    } catch (error) {
      owedMs = 0;
      setPaused(true);
      showError(error);
    }
  });
}

/** After a click or a choice, the keys drive the car again. Those who use only the keyboard keep their place. */
function returnKeys() {
  let usedPointer = false;
  addEventListener("pointerdown", () => (usedPointer = true));
  addEventListener("keydown", () => (usedPointer = false));
  addEventListener("change", ({ target }) => usedPointer && target instanceof HTMLElement && target.blur());
  addEventListener(
    "click",
    ({ target }) => usedPointer && target instanceof Element && target.closest("button")?.blur(),
  );
}

try {
  labelSliders();
  returnKeys();
  const demo = new Demo(await loadPhysics());
  runClock(demo);
  await offerChoices(demo);
} catch (error) {
  showError(error);
}
