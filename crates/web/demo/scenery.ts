// Turns the package's meshes into those of three.js.

import type { Model, TrackMeshes, Mesh as Triangles, Vec3 } from "backtrack-physics";
import * as THREE from "three";
import { materialColour, partColour } from "./palette";

/** Of the squares on the ground, which show how fast it goes by. */
const TILE_M = 0.5;
const FINISH_TILE_M = 0.08;
/** It ends in the fog. */
const LAWN_M = 100;

function solid({ positions, indices }: Triangles, look: THREE.MeshLambertMaterialParameters) {
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setIndex(new THREE.BufferAttribute(indices, 1));
  return new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ flatShading: true, ...look }));
}

/** White and another colour, one square of each to a unit. */
function chequer(colour: string) {
  const size = 128;
  const context = new OffscreenCanvas(2 * size, 2 * size).getContext("2d");
  if (!context) throw new Error("This browser cannot draw");
  for (const square of [0, 1, 2, 3]) {
    context.fillStyle = square % 3 ? colour : "white";
    context.fillRect((square % 2) * size, (square >> 1) * size, size, size);
  }
  const texture = new THREE.CanvasTexture(context.canvas);
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.anisotropy = 4;
  return texture;
}

/** The texture is laid on from above. */
function tiled(triangles: Triangles, color: string, map: THREE.Texture) {
  const mesh = solid(triangles, { color, map, side: THREE.DoubleSide });
  const plan = triangles.positions
    .filter((_, at) => at % 3 !== 1)
    .map((metres) => metres / (2 * TILE_M) + 0.1);
  mesh.geometry.setAttribute("uv", new THREE.BufferAttribute(plan, 2));
  mesh.receiveShadow = true;
  return mesh;
}

function finishLine([left, right]: [Vec3, Vec3]) {
  const [from, to] = [new THREE.Vector3(...left), new THREE.Vector3(...right)];
  const map = chequer("black");
  map.repeat.set(2, from.distanceTo(to) / (2 * FINISH_TILE_M));
  const geometry = new THREE.PlaneGeometry(4 * FINISH_TILE_M, from.distanceTo(to)).rotateX(-Math.PI / 2);
  const line = new THREE.Mesh(geometry.translate(0, 0.002, 0), new THREE.MeshLambertMaterial({ map }));
  line.position.lerpVectors(from, to, 0.5);
  line.lookAt(to);
  line.receiveShadow = true;
  return line;
}

/** Something to see under a track that has no land of its own. It is only drawn. */
function lawn(ground: THREE.Mesh[]) {
  const bounds = ground.reduce((all, mesh) => all.expandByObject(mesh), new THREE.Box3());
  const size = bounds.getSize(new THREE.Vector3());
  const geometry = new THREE.PlaneGeometry(size.x + 2 * LAWN_M, size.z + 2 * LAWN_M).rotateX(-Math.PI / 2);
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: materialColour("grass") }));
  bounds.getCenter(mesh.position).setY(bounds.min.y - 0.1);
  return mesh;
}

export function trackScenery({ ground, walls, fluids, finish }: TrackMeshes) {
  const [tiles, stripes] = [chequer("#e6e6e6"), chequer("#e0404a")];
  const land = ground.map((mesh) => tiled(mesh, materialColour(mesh.material), tiles));
  return [
    ...land,
    ...(land.length ? [lawn(land)] : []),
    ...walls.map((mesh) => tiled(mesh, "white", stripes)),
    ...fluids.map((mesh) =>
      solid(mesh, { color: materialColour(mesh.material), transparent: true, opacity: 0.6 }),
    ),
    ...(finish ? [finishLine(finish)] : []),
  ];
}

export function modelGroup({ owner, partKind, meshes }: Model) {
  const group = new THREE.Group();
  for (const mesh of meshes) {
    const color =
      owner.kind === "car" ? partColour(owner.slot, partKind, mesh.material) : materialColour(mesh.material);
    group.add(Object.assign(solid(mesh, { color }), { castShadow: true }));
  }
  return group;
}

/** Room for this many flat discs of radius 1. */
export function discs(most: number, color: string) {
  const geometry = new THREE.CircleGeometry(1, 24).rotateX(-Math.PI / 2).translate(0, 0.002, 0);
  const material = new THREE.MeshLambertMaterial({
    color,
    transparent: true,
    opacity: 0.6,
    depthWrite: false,
  });
  return Object.assign(new THREE.InstancedMesh(geometry, material, most), { count: 0, frustumCulled: false });
}

/** Frees what the graphics card holds of an object and all under it. */
export function dispose(root: THREE.Object3D) {
  root.traverse((object) => {
    if (object instanceof THREE.InstancedMesh) object.dispose();
    if (object instanceof THREE.Mesh && object.material instanceof THREE.MeshLambertMaterial) {
      object.geometry.dispose();
      object.material.map?.dispose();
      object.material.dispose();
    }
  });
}
