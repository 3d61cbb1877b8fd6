// Draws a race from behind one of its cars.

import type { Model, Party, Race, RenderFrame } from "backtrack-physics";
import * as THREE from "three";
import { SKY } from "./palette";
import { discs, dispose, modelGroup, trackScenery } from "./scenery";

/** In a render frame, a pose is a position and then a rotation. A disc has a radius too. */
export const POSE = 7;
const DISC = POSE + 1;
/** Eight for each car, and fifty patches of weather. */
const MAX_DISCS = 64;

const CAMERA = { behindM: 0.46, aboveM: 0.3, looksAheadM: 0.45, turnsInS: 0.15 };
const SUN = new THREE.Vector3(1.5, 4, 1);
/** Shadows fall only this near to the car. */
const SHADOW_M = 2;
const GRAVITY_MPS2 = 9.81;

/** What of a render frame is drawn. */
export type Picture = Pick<
  RenderFrame,
  "frame" | "poses" | "isPresent" | "carPoses" | "puddles" | "patches" | "fragments"
>;

export function setPose(object: THREE.Object3D, poses: Float32Array, offset: number) {
  object.position.fromArray(poses, offset);
  object.quaternion.fromArray(poses, offset + 3);
  return object;
}

function placeDiscs(mesh: THREE.InstancedMesh, numbers: Float32Array) {
  const disc = new THREE.Object3D();
  mesh.count = Math.min(numbers.length / DISC, MAX_DISCS);
  for (let at = 0; at < mesh.count; at++) {
    const radius = numbers[at * DISC + POSE] ?? 0;
    setPose(disc, numbers, at * DISC).scale.set(radius, 1, radius);
    disc.updateMatrix();
    mesh.setMatrixAt(at, disc.matrix);
  }
  mesh.instanceMatrix.needsUpdate = true;
}

const isSame = (a: Party, b: Party) => JSON.stringify(a) === JSON.stringify(b);

export class RaceView {
  private readonly renderer: THREE.WebGLRenderer;
  private readonly scene = new THREE.Scene();
  private readonly camera = new THREE.PerspectiveCamera(60, 1, 0.03, 80);
  private readonly sun = new THREE.DirectionalLight("white", 1.9);
  private readonly puddles = discs(MAX_DISCS, "#1b1428");
  private readonly patches = discs(MAX_DISCS, "#9cc4e8");
  /** All that belongs to the present race. */
  private readonly content = new THREE.Group();
  private models: { model: Model; group: THREE.Group }[] = [];
  /** The way that the camera faces, which lags behind the car's. */
  private heading?: THREE.Vector3;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.shadowMap.enabled = true;
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(1024, 1024);
    Object.assign(this.sun.shadow.camera, {
      left: -SHADOW_M,
      right: SHADOW_M,
      top: SHADOW_M,
      bottom: -SHADOW_M,
      far: 10,
    });
    this.scene.background = new THREE.Color(SKY);
    this.scene.fog = new THREE.Fog(SKY, 8, this.camera.far);
    const sky = new THREE.HemisphereLight("white", "#707888", 1.6);
    this.scene.add(sky, this.sun, this.sun.target, this.puddles, this.patches, this.content);
  }

  show(race: Race) {
    dispose(this.content);
    const track = race.track();
    this.models = race.models().map((model) => ({ model, group: modelGroup(model) }));
    this.content.clear().add(...trackScenery(track.meshes()), ...this.models.map(({ group }) => group));
    this.heading = undefined;
    track.free();
  }

  draw(picture: Picture, followed: number, elapsedS: number) {
    this.models.forEach(({ group }, at) => {
      setPose(group, picture.poses, at * POSE).visible = picture.isPresent[at] === 1;
    });
    this.throwFragments(picture);
    placeDiscs(this.puddles, picture.puddles);
    placeDiscs(this.patches, picture.patches);
    this.chase(setPose(new THREE.Object3D(), picture.carPoses, followed * POSE), elapsedS);
    this.fitCanvas();
    this.renderer.render(this.scene, this.camera);
  }

  /** What has broken flies off in one piece. */
  private throwFragments({ fragments, frame: now }: Picture) {
    for (const { owner, frame, position, rotation, velocityMps } of fragments) {
      const group = this.models.find(({ model }) => isSame(model.owner, owner))?.group;
      if (!group) continue;
      const seconds = (now - frame) / 60;
      group.position.set(...position).addScaledVector(new THREE.Vector3(...velocityMps), seconds);
      group.position.y += seconds * (2 - (GRAVITY_MPS2 / 2) * seconds);
      group.quaternion.set(...rotation);
      group.rotateX(9 * seconds).visible = true;
    }
  }

  private chase({ position, quaternion }: THREE.Object3D, elapsedS: number) {
    const forward = new THREE.Vector3(0, 0, -1).applyQuaternion(quaternion);
    // The camera stays level through a tumble or a loop.
    this.heading ??= forward.clone();
    this.heading
      .lerp(forward, 1 - Math.exp(-elapsedS / CAMERA.turnsInS))
      .setY(0)
      .normalize();
    // A narrow screen sees as far to each side from further back.
    const zoom = Math.max(1, 1.2 / this.camera.aspect);
    this.camera.position.copy(position).addScaledVector(this.heading, -CAMERA.behindM * zoom);
    this.camera.position.y += CAMERA.aboveM * zoom;
    this.camera.lookAt(position.clone().addScaledVector(this.heading, CAMERA.looksAheadM));
    this.sun.target.position.copy(position);
    this.sun.position.addVectors(position, SUN);
  }

  private fitCanvas() {
    const density = Math.min(devicePixelRatio, 2);
    const width = Math.round(this.canvas.clientWidth * density);
    const height = Math.round(this.canvas.clientHeight * density);
    if (!width || !height || (width === this.canvas.width && height === this.canvas.height)) return;
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }
}
