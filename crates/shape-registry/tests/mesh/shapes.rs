//! Shapes whose measures are known, and ways to disguise them.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use shape_registry::Mesh;

#[derive(Clone)]
pub(crate) struct Shape {
    pub(crate) vertices: Vec<[f64; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// Two triangles for each face, in the order +X, -X, +Y, -Y, +Z, -Z.
    pub(crate) fn cuboid(low: [f64; 3], high: [f64; 3]) -> Self {
        let corner = |bits: usize| [0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]);
        let quads =
            [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
        let triangles = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self { vertices: (0..8).map(corner).collect(), triangles }
    }

    pub(crate) fn cube(low: f64, high: f64) -> Self {
        Self::cuboid([low; 3], [high; 3])
    }

    /// A unit square that faces +X.
    pub(crate) fn sheet() -> Self {
        Self::cube(0.0, 1.0).without(2..12)
    }

    /// Of radius 1, with `2 * bands` meridians. Its poles are rings of equal vertices.
    pub(crate) fn sphere(bands: u32) -> Self {
        let around = 2 * bands;
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for ring in 0..=bands {
            let (radius, y) = libm::sincos(PI * f64::from(ring) / f64::from(bands));
            let radius = if ring == bands { 0.0 } else { radius };
            for step in 0..around {
                let (sin, cos) = libm::sincos(TAU * f64::from(step) / f64::from(around));
                vertices.push([radius * cos, y, radius * sin]);
                let (a, b) = (ring * around + step, ring * around + (step + 1) % around);
                if ring < bands {
                    triangles.extend([[a, b, b + around], [a, b + around, a + around]]);
                }
            }
        }
        Self { vertices, triangles }
    }

    /// Of radius 1, from -1 to 1 along X. All its triangles are long and thin.
    pub(crate) fn cylinder(sides: u32) -> Self {
        let (mut vertices, mut triangles) = (vec![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], Vec::new());
        for side in 0..sides {
            let (z, y) = libm::sincos(TAU * f64::from(side) / f64::from(sides));
            vertices.extend([[-1.0, y, z], [1.0, y, z]]);
            let (a, b) = (2 + 2 * side, 2 + 2 * ((side + 1) % sides));
            triangles.extend([[0, b, a], [1, a + 1, b + 1], [a, b, b + 1], [a, b + 1, a + 1]]);
        }
        Self { vertices, triangles }
    }

    /// A box of about 3 × 2 × 1 with every corner moved, which has no symmetry.
    pub(crate) fn lump(rng: &mut Rng) -> Self {
        Self::cuboid([0.0; 3], [3.0, 2.0, 1.0]).mapped(|at| at.map(|x| x + 0.4 * rng.f64()))
    }

    pub(crate) fn mesh(&self) -> Mesh {
        Mesh::new(self.vertices.clone(), self.triangles.clone()).unwrap()
    }

    pub(crate) fn mapped(&self, change: impl FnMut([f64; 3]) -> [f64; 3]) -> Self {
        Self { vertices: self.vertices.iter().copied().map(change).collect(), ..self.clone() }
    }

    pub(crate) fn scaled(&self, factor: f64) -> Self {
        self.mapped(|at| at.map(|x| x * factor))
    }

    pub(crate) fn moved(&self, by: [f64; 3]) -> Self {
        self.mapped(|at| [0, 1, 2].map(|axis| at[axis] + by[axis]))
    }

    /// Turned about the origin, by a rotation that `seed` picks.
    pub(crate) fn rotated(&self, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        (0..3).fold(self.clone(), |shape, _| {
            let (sin, cos) = libm::sincos(TAU * rng.f64());
            shape.mapped(|[x, y, z]| [z, cos * x - sin * y, sin * x + cos * y])
        })
    }

    /// With the winding left as it was, and so inside out.
    pub(crate) fn mirrored(&self) -> Self {
        self.mapped(|[x, y, z]| [x, -y, z])
    }

    pub(crate) fn rewound(&self) -> Self {
        Self {
            triangles: self.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect(),
            ..self.clone()
        }
    }

    /// As a glTF file would hold it.
    pub(crate) fn rounded(&self) -> Self {
        self.mapped(|at| at.map(|x| f64::from(x as f32)))
    }

    pub(crate) fn without(mut self, triangles: std::ops::Range<usize>) -> Self {
        self.triangles.drain(triangles);
        self
    }

    /// The same surface in another order, with three vertices for each triangle.
    pub(crate) fn shuffled(&self, rng: &mut Rng) -> Self {
        let mut triangles = self.triangles.clone();
        rng.shuffle(&mut triangles);
        triangles.iter_mut().for_each(|triangle| triangle.rotate_left(rng.usize(..3)));
        let vertices = triangles.iter().flatten().map(|&at| self.vertices[at as usize]).collect();
        let triangles = (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|k| 3 * at + k));
        Self { vertices, triangles: triangles.collect() }
    }
}
