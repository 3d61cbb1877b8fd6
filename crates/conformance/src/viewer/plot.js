// Each car's speed through the race, with the marks above it.
const topSpeed = race.cars.flatMap((car) => car.speed).reduce((a, b) => Math.max(a, b), 1000);
// Half of the scrub bar's handle, so that the two line up.
const PLOT_MARGIN = 8;
const MARK_ROW = 16;
let plotted = { key: null, image: null };

const plotX = (frame, width) =>
  PLOT_MARGIN + ((frame - firstFrame) / Math.max(1, lastFrame - firstFrame)) * (width - 2 * PLOT_MARGIN);
const frameAtX = (x, width) =>
  firstFrame + ((x - PLOT_MARGIN) / (width - 2 * PLOT_MARGIN)) * (lastFrame - firstFrame);

function drawSpeeds(pen, width, height, followed) {
  const y = (speed) => height - 2 - (speed / topSpeed) * (height - MARK_ROW - 4);
  const isShown = (slot) => followed === null || slot === followed;
  race.cars.forEach((car, slot) => {
    [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [CAR_COLOURS[slot], isShown(slot) ? 1 : 0.25, 1.25];
    pen.beginPath();
    car.speed.forEach((speed, at) => pen.lineTo(plotX(race.frames[at], width), y(speed)));
    pen.stroke();
  });
  for (const mark of marks) {
    pen.globalAlpha = isShown(mark.slot ?? followed) ? 1 : 0.25;
    drawMark(pen, mark, plotX(mark.frame, width), MARK_ROW / 2, mark.isBreak ? 5 : 3);
  }
  [pen.globalAlpha, pen.font] = [1, "11px system-ui, sans-serif"];
  const step = 2 * Math.ceil(topSpeed / 9000);
  for (let mps = step; 1000 * mps <= topSpeed; mps += step) {
    pen.fillStyle = "#ffffff20";
    pen.fillRect(0, y(1000 * mps), width, 1);
    pen.fillStyle = "#b8c0cc";
    pen.fillText(`${mps} m/s`, 0, y(1000 * mps) + 12);
  }
}

// The curves change seldom and may be long, so they are drawn once and kept.
function drawPlot(canvas, frame, followed) {
  const { pen, width, height } = fresh(canvas);
  const key = `${canvas.width} ${canvas.height} ${followed}`;
  if (key === plotted.key) {
    pen.putImageData(plotted.image, 0, 0);
  } else {
    drawSpeeds(pen, width, height, followed);
    plotted = { key, image: pen.getImageData(0, 0, canvas.width || 1, canvas.height || 1) };
  }
  pen.fillStyle = "#fff";
  pen.fillRect(plotX(frame, width), 0, 1, height);
}

