// The track from above, with +X to the right and -Z up.
const MATERIAL_COLOURS = new Map(Object.entries({
  asphalt: "#3d434d", concrete: "#5b616a", dirt: "#5e4a35", mud: "#463626", sand: "#8a7a55",
  gravel: "#66625b", grass: "#2f4f30", moss: "#27422f", snow: "#8793a3", ice_sheet: "#6c9bb3",
  wood: "#8a6a42", rubber: "#22252a", steel: "#77879a", water: "#2f7fd080", oil: "#100d18c0",
  lava: "#e8541c90", acid: "#9bd62a80", freezing_fluid: "#a8e6f580",
}));
const CAR_MM = [110, 160];
const MARK_FRAMES = 60;

function pathOf(outlines) {
  const path = new Path2D();
  for (const points of outlines) {
    path.moveTo(points[0], points[1]);
    for (let at = 2; at < points.length; at += 2) path.lineTo(points[at], points[at + 1]);
    path.closePath();
  }
  return path;
}

const shapeOf = ({ material, isWall, outlines }) => ({
  path: pathOf(outlines),
  colour: isWall ? "#aab3c2" : MATERIAL_COLOURS.get(material) ?? "#8b93a1",
});
const ground = [...race.plan.regions, ...race.plan.zones].map(shapeOf);
const entities = race.plan.entities.map((entity, index) => ({
  ...entity,
  shapes: entity.props.map(shapeOf),
  brokenAt: marks.find((mark) => mark.entity === index)?.frame ?? Infinity,
}));

// Around the route and all that the cars did, so that scenery does not shrink the race.
const bounds = [race.cars.map((car) => car.x), race.cars.map((car) => car.z)].map((lists, axis) => {
  const all = [...lists.flat(), ...race.plan.route.points.filter((_, at) => at % 2 === axis)];
  return [all.reduce((a, b) => Math.min(a, b)) - 1500, all.reduce((a, b) => Math.max(a, b)) + 1500];
});

// The whole track is turned on its side if it then fits better. Zoom runs from 0 to 1.
function cameraFor(width, height, followed, zoom) {
  const [across, along] = bounds.map(([low, high]) => high - low);
  const [upright, sideways] = [[across, along], [along, across]].map(([w, h]) => Math.min(width / w, height / h));
  const [fit, closest] = [Math.max(upright, sideways), Math.min(width, height) / 800];
  const scale = followed ? fit * (closest / fit) ** zoom : fit;
  const [x, z] = followed ? [followed.x, followed.z] : bounds.map(([low, high]) => (low + high) / 2);
  const view = new DOMMatrix().translate(width / 2, height / 2).rotate(sideways > upright ? 90 : 0);
  return { scale, view: view.scale(scale).translate(-x, -z) };
}

function drawShapes(pen, shapes) {
  for (const { path, colour } of shapes) {
    pen.fillStyle = colour;
    pen.fill(path);
    pen.stroke(path);
  }
}

function drawCourse(pen, frame, pixel) {
  [pen.strokeStyle, pen.lineWidth] = ["#ffffff30", pixel / 2];
  drawShapes(pen, ground);
  [pen.strokeStyle, pen.lineWidth] = ["#ffffffa0", pixel];
  for (const { period, phases, shapes } of entities.filter((entity) => frame < entity.brokenAt)) {
    pen.save();
    pen.transform(...phases[Math.floor(((frame % period) / period) * phases.length)]);
    drawShapes(pen, shapes);
    pen.restore();
  }
  pen.strokeStyle = "#7ddc9b90";
  pen.setLineDash([4 * pixel, 4 * pixel]);
  for (const [[x0, z0], [x1, z1]] of race.plan.checkpoints) pen.strokeRect(x0, z0, x1 - x0, z1 - z0);
  [pen.strokeStyle, pen.lineWidth] = ["#fff", Math.max(3 * pixel, 40)];
  pen.stroke(pathOf([race.plan.route.finish.flat()]));
  pen.setLineDash([]);
}

// To scale, but never too small to see.
function drawCar(pen, car, pixel) {
  const [halfWidth, halfLength] = CAR_MM.map((size) => (size / 2) * Math.max(1, (12 * pixel) / CAR_MM[1]));
  const nose = [-halfWidth, -halfLength / 3, 0, -halfLength, halfWidth, -halfLength / 3];
  pen.save();
  pen.translate(car.x, car.z);
  pen.rotate(car.heading);
  [pen.globalAlpha, pen.strokeStyle, pen.lineWidth] = [car.isPenalised ? 0.4 : 1, "#000", pixel];
  drawShapes(pen, [{ path: pathOf([[...nose, halfWidth, halfLength, -halfWidth, halfLength]]), colour: CAR_COLOURS[car.slot] }]);
  pen.restore();
}

function drawMap(canvas, frame, cars, followed, zoom) {
  const { pen, width, height } = fresh(canvas);
  const { scale, view } = cameraFor(width, height, cars[followed], zoom);
  const pixel = 1 / scale;
  pen.setTransform(pen.getTransform().multiply(view));
  drawCourse(pen, frame, pixel);
  cars.forEach((car) => drawCar(pen, car, pixel));
  pen.lineWidth = 2 * pixel;
  for (const mark of marksBetween(frame - MARK_FRAMES, frame)) {
    pen.globalAlpha = 1 - (frame - mark.frame) / MARK_FRAMES;
    drawMark(pen, mark, ...mark.at, 8 * pixel);
  }
}

