//! Geometry, as the typed arrays that a renderer takes. Each is a copy, so it stays good.

use js_sys::{Float32Array, Uint32Array};
use physics_core::{Pose, Vec3};
use serde::Serialize;
use serde_wasm_bindgen::preserve;
use track_collision::Prop;
use tsify::Tsify;

/// Triangles of one material.
#[derive(Serialize, Tsify)]
pub(crate) struct Mesh {
    material: String,
    /// x, y and z for each vertex, in metres.
    #[serde(with = "preserve")]
    positions: Float32Array,
    /// Three for each triangle, counter-clockwise from outside.
    #[serde(with = "preserve")]
    indices: Uint32Array,
}

impl Mesh {
    pub(crate) fn new(
        material: &str,
        vertices: impl Iterator<Item = Vec3>,
        triangles: &[[u32; 3]],
    ) -> Self {
        Self {
            material: material.into(),
            positions: floats(vertices.flat_map(|vertex| vertex.to_array())),
            indices: triangles.as_flattened().into(),
        }
    }

    pub(crate) fn of_prop(prop: &Prop) -> Self {
        Self::new(&prop.material, prop.vertices.iter().copied(), &prop.triangles)
    }
}

pub(crate) fn floats(numbers: impl Iterator<Item = f32>) -> Float32Array {
    Vec::from_iter(numbers)[..].into()
}

/// A position, and then a rotation.
pub(crate) fn seven(Pose { translation: at, rotation: turn, .. }: Pose) -> [f32; 7] {
    [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]
}
