// The recording, at any frame. Lengths are in millimetres.
const [race, marks] = JSON.parse(document.getElementById("data").textContent);
const [firstFrame, lastFrame] = [race.frames[0], race.frames.at(-1)];
const CAR_COLOURS = ["#4cc2ff", "#ff9a3d", "#6fe08a", "#f57ad1", "#f5ef6b", "#a894ff", "#46e0d4", "#f2f4f8"];
const [HIT_COLOUR, BREAK_COLOUR] = ["#ffd24d", "#ff5f52"];
// Further than this between two samples is a teleport, which is not drawn as a journey.
const TELEPORT_MM = 2000;

// How many items at the start of a sorted list pass a test.
function countWhile(list, passes) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = passes(list[middle]) ? [middle + 1, high] : [low, middle];
  }
  return low;
}

function carsAt(frame) {
  const at = countWhile(race.frames, (sampled) => sampled <= frame) - 1;
  const next = Math.min(at + 1, race.frames.length - 1);
  return race.cars.map((car, slot) => {
    const [dx, dz] = [car.x[next] - car.x[at], car.z[next] - car.z[at]];
    const glides = next > at && Math.hypot(dx, dz) < TELEPORT_MM;
    const share = glides ? (frame - race.frames[at]) / (race.frames[next] - race.frames[at]) : 0;
    const turn = ((car.heading[next] - car.heading[at] + 540) % 360) - 180;
    return {
      slot,
      x: car.x[at] + dx * share,
      z: car.z[at] + dz * share,
      heading: ((car.heading[at] + turn * share) * Math.PI) / 180,
      speed: car.speed[at],
      place: car.place[at],
      laps: car.laps[at],
      isPenalised: car.penalised[at] === 1,
    };
  });
}

// The marks after one frame, up to and with another.
function marksBetween(from, to) {
  const [start, end] = [from, to].map((frame) => countWhile(marks, (mark) => mark.frame <= frame));
  return marks.slice(start, end);
}

// Fits a canvas to its box on the page, which also clears it.
function fresh(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

function drawMark(pen, mark, x, y, size) {
  pen.strokeStyle = mark.isBreak ? BREAK_COLOUR : HIT_COLOUR;
  pen.beginPath();
  if (mark.isBreak) {
    for (const side of [-size, size]) {
      pen.moveTo(x - size, y - side);
      pen.lineTo(x + size, y + side);
    }
  } else {
    pen.arc(x, y, size, 0, 2 * Math.PI);
  }
  pen.stroke();
}

