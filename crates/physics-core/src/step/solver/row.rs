//! The three rows of one point of contact, and the speeds that they read and change.
//!
//! For a direction `d`, at a point `p` of a body with centre `c`, on a wheel with hub `h` and axle `a`:
//!
//! ```text
//! spin       k = a · ((p − h) × d)            0 if it is on no wheel
//! angular    j = (p − c) × d − k a
//! speed      d · v + j · ω + k s
//! 1 / mass   1/M + j · I⁻¹ j + k² / J
//! ```
//!
//! The rows lie side by side in SIMD lanes: the normal's, and then the two along the surface. A body's
//! `ω` and its wheel's `s` share four lanes too.

use glam::Vec2;

use super::bodies::{Bodies, End};
use super::friction::Lightness;
use super::unknowns::{BodyIndex, Unknowns, WheelIndex};
use crate::Vec3;
use crate::lanes::{Vec3x4, extend, f32x4};

/// The rows' hold on one of their two bodies.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Levers {
    angular: Vec3x4,
    spin: f32x4,
    /// By row: `I⁻¹ j` and `k / J`.
    responses: [f32x4; 3],
}

impl Levers {
    /// `arm` is from the body's centre to the point, and `spoke` from the wheel's axle.
    #[inline(always)]
    pub(super) fn new(bodies: &Bodies, end: End, arm: Vec3, spoke: Vec3, ways: &Vec3x4) -> Self {
        let (wheel, inverse) =
            (&bodies.wheels[end.wheel.0], &bodies.rigids[end.body.0].inverse_inertia);
        let spin = ways.project(wheel.axle.cross(spoke));
        let angular = Vec3x4::splat(arm).cross(ways) - Vec3x4::splat(wheel.axle) * spin;
        // The inertia is symmetric, so its columns serve as its rows.
        let [normal, first, second, _] = f32x4::transpose([
            angular.project(inverse.x_axis),
            angular.project(inverse.y_axis),
            angular.project(inverse.z_axis),
            spin * wheel.inverse_inertia,
        ]);
        Self { angular, spin, responses: [normal, first, second] }
    }

    /// How far the point rises for each radian that its wheel turns.
    pub(super) fn rise_per_rad(&self) -> f32 {
        self.spin.as_array()[0]
    }

    /// Each row's speed, for this `ω` and `s`.
    #[inline(always)]
    fn speeds(&self, turning: f32x4) -> f32x4 {
        let [x, y, z, spin] = turning.to_array();
        self.angular.project(Vec3::new(x, y, z)) + self.spin * spin
    }
}

/// An impulse acts along a row on the first body, and against it on the second.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rows {
    pub(super) a: Levers,
    pub(super) b: Levers,
}

impl Rows {
    /// One over the mass that they show along the normal, and along the surface.
    #[inline(always)]
    pub(super) fn lightness(&self, ends: &Ends) -> (f32, Lightness) {
        let coupling = |row: usize| {
            let own = self.a.speeds(self.a.responses[row]);
            if ends.is_on_ground() { own } else { own + self.b.speeds(self.b.responses[row]) }
                .to_array()
        };
        let ([normal, ..], [_, first, mixed, _], [_, _, second, _]) =
            (coupling(0), coupling(1), coupling(2));
        let linear = ends.inverse_mass();
        (linear + normal, Lightness { first: linear + first, second: linear + second, mixed })
    }
}

/// The two bodies of a manifold, and the directions of its rows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ends {
    pub(super) a: End,
    pub(super) b: End,
    pub(super) inverse_mass_a: f32,
    pub(super) inverse_mass_b: f32,
    pub(super) ways: Vec3x4,
}

/// Their velocities, while the manifold's rows work on them.
pub(super) struct Speeds<'a> {
    ends: &'a Ends,
    /// By row: the first body's less the second's, before any impulse.
    linear: f32x4,
    impulse: f32x4,
    turning_a: f32x4,
    turning_b: f32x4,
}

impl Ends {
    pub(super) fn is_on_ground(&self) -> bool {
        self.b.body == BodyIndex::GROUND
    }

    pub(super) fn has_wheel(&self) -> bool {
        self.a.wheel != WheelIndex::NONE || self.b.wheel != WheelIndex::NONE
    }

    fn inverse_mass(&self) -> f32 {
        self.inverse_mass_a + self.inverse_mass_b
    }

    /// From its part along each row.
    #[inline(always)]
    pub(super) fn compose(&self, parts: [f32; 3]) -> Vec3 {
        self.ways.lane(0) * parts[0] + self.ways.lane(1) * parts[1] + self.ways.lane(2) * parts[2]
    }

    /// A vector's two parts along the surface.
    pub(super) fn along(&self, vector: Vec3) -> Vec2 {
        let [_, first, second, _] = self.ways.project(vector).to_array();
        Vec2::new(first, second)
    }

    #[inline(always)]
    pub(super) fn load(&self, now: &Unknowns) -> Speeds<'_> {
        let turning = |end: End| extend(now.angular[end.body.0], now.spins[end.wheel.0]);
        let (linear, turning_b) = match now.linear[self.a.body.0] {
            linear if self.is_on_ground() => (linear, f32x4::ZERO),
            linear => (linear - now.linear[self.b.body.0], turning(self.b)),
        };
        let linear = self.ways.project(linear);
        Speeds { ends: self, linear, impulse: f32x4::ZERO, turning_a: turning(self.a), turning_b }
    }
}

impl Speeds<'_> {
    /// How fast the first body's point moves along each row, relative to the second's.
    #[inline(always)]
    fn along(&self, rows: &Rows) -> [f32; 4] {
        let own =
            self.linear + self.impulse * self.ends.inverse_mass() + rows.a.speeds(self.turning_a);
        if self.ends.is_on_ground() { own } else { own - rows.b.speeds(self.turning_b) }.to_array()
    }

    #[inline(always)]
    pub(super) fn parting(&self, rows: &Rows) -> f32 {
        self.along(rows)[0]
    }

    #[inline(always)]
    pub(super) fn slip(&self, rows: &Rows) -> Vec2 {
        let [_, first, second, _] = self.along(rows);
        Vec2::new(first, second)
    }

    /// Applies an impulse along the normal.
    #[inline(always)]
    pub(super) fn press(&mut self, rows: &Rows, impulse: f32) {
        self.impulse += f32x4::from_array([impulse, 0.0, 0.0, 0.0]);
        self.turning_a += rows.a.responses[0] * impulse;
        if !self.ends.is_on_ground() {
            self.turning_b -= rows.b.responses[0] * impulse;
        }
    }

    /// Applies one along the surface.
    #[inline(always)]
    pub(super) fn rub(&mut self, rows: &Rows, Vec2 { x, y }: Vec2) {
        self.impulse += f32x4::from_array([0.0, x, y, 0.0]);
        self.turning_a += rows.a.responses[1] * x + rows.a.responses[2] * y;
        if !self.ends.is_on_ground() {
            self.turning_b -= rows.b.responses[1] * x + rows.b.responses[2] * y;
        }
    }

    #[inline(always)]
    pub(super) fn store(self, now: &mut Unknowns) {
        let (ends, [normal, first, second, _]) = (self.ends, self.impulse.to_array());
        let impulse = ends.compose([normal, first, second]);
        let mut store = |end: End, inverse_mass: f32, turning: f32x4| {
            let [x, y, z, spin] = turning.to_array();
            now.linear[end.body.0] += impulse * inverse_mass;
            (now.angular[end.body.0], now.spins[end.wheel.0]) = (Vec3::new(x, y, z), spin);
        };
        store(ends.a, ends.inverse_mass_a, self.turning_a);
        if !ends.is_on_ground() {
            store(ends.b, -ends.inverse_mass_b, self.turning_b);
        }
    }
}
