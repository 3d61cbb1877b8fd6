// The controls and the standings. The address may end in #frame=120&follow=3.
const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => [element.id, element]));
const EVENTS_SHOWN = 6;
const view = { frame: firstFrame, followed: null, isPlaying: false };

const seconds = (frame) => `${(frame / race.framesPerSecond).toFixed(2)} s`;
const label = (slot) => `${race.cars[slot].name} (${slot})`;

const rows = race.cars.map((car, slot) => {
  const row = ui.standings.insertRow();
  for (const text of ["", label(slot), "", ""]) row.insertCell().textContent = text;
  row.style.setProperty("--colour", CAR_COLOURS[slot]);
  row.onpointerdown = () => show({ followed: view.followed === slot ? null : slot });
  ui.follow.add(new Option(label(slot), slot));
  return row;
});

function stateOf(car) {
  const { finishedAt, status } = race.cars[car.slot];
  if (finishedAt !== null && view.frame >= finishedAt) return `⚑ ${seconds(finishedAt)}`;
  if (view.frame >= (race.end?.frame ?? lastFrame) && status !== "racing") return status;
  return car.isPenalised ? "penalty" : `${(car.speed / 1000).toFixed(1)} m/s`;
}

function showStandings(cars) {
  for (const car of [...cars].sort((a, b) => a.place - b.place)) {
    const row = rows[car.slot];
    [row.cells[0].textContent, row.cells[2].textContent, row.cells[3].textContent] = [car.place, car.laps, stateOf(car)];
    row.classList.toggle("followed", car.slot === view.followed);
    ui.standings.append(row);
  }
  const isOver = race.end !== null && view.frame >= race.end.frame;
  ui.end.textContent = isOver ? `Ended at ${seconds(race.end.frame)}: ${race.end.reason}` : "";
  ui.events.replaceChildren(...marksBetween(-1, view.frame).slice(-EVENTS_SHOWN).reverse().map((mark) => {
    const item = document.createElement("li");
    item.textContent = `${seconds(mark.frame)}: ${mark.slot === null ? "" : label(mark.slot)} ${mark.text}`;
    item.className = mark.isBreak ? "break" : "";
    return item;
  }));
}

function show(changes) {
  Object.assign(view, changes);
  view.frame = Math.min(lastFrame, Math.max(firstFrame, view.frame));
  view.isPlaying &&= view.frame < lastFrame;
  const cars = carsAt(view.frame);
  drawMap(ui.map, view.frame, cars, view.followed, ui.zoom.valueAsNumber);
  drawPlot(ui.plot, view.frame, view.followed);
  showStandings(cars);
  ui.scrub.value = view.frame;
  ui.follow.value = view.followed ?? "";
  ui.zoom.disabled = view.followed === null;
  ui.play.textContent = view.isPlaying ? "Pause" : "Play";
  ui.clock.textContent = `${seconds(view.frame)}, frame ${Math.floor(view.frame)}`;
}

let animation = null;

function togglePlay() {
  show({ isPlaying: !view.isPlaying, frame: view.frame < lastFrame ? view.frame : firstFrame });
  cancelAnimationFrame(animation);
  let before = null;
  const tick = (now) => {
    if (!view.isPlaying) return;
    show({ frame: view.frame + ((now - (before ?? now)) / 1000) * race.framesPerSecond * ui.rate.value });
    before = now;
    animation = requestAnimationFrame(tick);
  };
  animation = requestAnimationFrame(tick);
}

ui.verdict.textContent = race.fault === null ? "Verified: its inputs give this race, bit for bit." : `Not verified: ${race.fault}`;
if (!race.startsOnGrid) ui.verdict.append(" It starts from a saved state, not from the grid.");
ui.verdict.className = race.fault === null ? "" : "fault";
[ui.scrub.min, ui.scrub.max] = [firstFrame, lastFrame];
ui.play.onclick = togglePlay;
ui.scrub.oninput = () => show({ frame: ui.scrub.valueAsNumber });
ui.plot.onclick = (event) => show({ frame: Math.round(frameAtX(event.offsetX, ui.plot.clientWidth)) });
ui.follow.onchange = () => show({ followed: ui.follow.value === "" ? null : Number(ui.follow.value) });
ui.zoom.oninput = window.onresize = () => show({});
document.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.target.matches("input, select")) show({ frame: Math.round(view.frame) + step, isPlaying: false });
  if (event.key === " " && !event.target.matches("button, select")) togglePlay();
};

function showAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const slot = race.cars.findIndex((_, slot) => String(slot) === asked.get("follow"));
  show({ frame: Number(asked.get("frame")) || firstFrame, followed: slot < 0 ? null : slot });
}
window.onhashchange = showAddress;
showAddress();
