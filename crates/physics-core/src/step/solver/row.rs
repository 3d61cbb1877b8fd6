//! One direction at one point of contact, and the speeds that it reads and changes.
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
//! A row is plain numbers with no branch of its own, so that four can be solved side by side.

use super::bodies::{Bodies, End};
use super::unknowns::{BodyIndex, Unknowns};
use crate::Vec3;

/// A row's hold on one of its two bodies.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lever {
    angular: Vec3,
    /// `I⁻¹ j`
    response: Vec3,
    pub(super) spin: f32,
    /// `k / J`
    spin_response: f32,
}

impl Lever {
    /// `arm` is from the body's centre to the point, and `spoke` from the wheel's axle.
    #[inline(always)]
    pub(super) fn new(bodies: &Bodies, end: End, arm: Vec3, spoke: Vec3, direction: Vec3) -> Self {
        let wheel = &bodies.wheels[end.wheel.0];
        let spin = wheel.axle.cross(spoke).dot(direction);
        let angular = arm.cross(direction) - wheel.axle * spin;
        let response = bodies.rigids[end.body.0].inverse_inertia * angular;
        Self { angular, response, spin, spin_response: spin * wheel.inverse_inertia }
    }

    fn coupling(&self, other: &Self) -> f32 {
        self.angular.dot(other.response) + self.spin * other.spin_response
    }
}

/// An impulse acts along the direction on the first body, and against it on the second.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Row {
    pub(super) a: Lever,
    pub(super) b: Lever,
}

impl Row {
    /// How an impulse along another row changes this one's speed, by turning alone.
    pub(super) fn coupling(&self, other: &Self) -> f32 {
        self.a.coupling(&other.a) + self.b.coupling(&other.b)
    }
}

/// The two bodies of a manifold.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ends {
    pub(super) a: End,
    pub(super) b: End,
    pub(super) inverse_mass_a: f32,
    pub(super) inverse_mass_b: f32,
}

/// Their velocities, while the manifold's rows work on them.
pub(super) struct Speeds<'a> {
    ends: &'a Ends,
    /// The first body's less the second's.
    linear: Vec3,
    impulse: Vec3,
    angular_a: Vec3,
    angular_b: Vec3,
    spin_a: f32,
    spin_b: f32,
}

impl Ends {
    pub(super) fn is_on_ground(&self) -> bool {
        self.b.body == BodyIndex::GROUND
    }

    pub(super) fn inverse_mass(&self) -> f32 {
        self.inverse_mass_a + self.inverse_mass_b
    }

    #[inline(always)]
    pub(super) fn load(&self, now: &Unknowns) -> Speeds<'_> {
        let Self { a, b, .. } = self;
        Speeds {
            ends: self,
            linear: now.linear[a.body.0] - now.linear[b.body.0],
            impulse: Vec3::ZERO,
            angular_a: now.angular[a.body.0],
            angular_b: now.angular[b.body.0],
            spin_a: now.spins[a.wheel.0],
            spin_b: now.spins[b.wheel.0],
        }
    }
}

impl Speeds<'_> {
    /// How fast the first body's point moves along the row, relative to the second's.
    #[inline(always)]
    pub(super) fn along(&self, row: &Row, direction: Vec3) -> f32 {
        let speed = direction.dot(self.linear)
            + (row.a.angular.dot(self.angular_a) + row.a.spin * self.spin_a);
        if self.ends.is_on_ground() {
            speed
        } else {
            speed - (row.b.angular.dot(self.angular_b) + row.b.spin * self.spin_b)
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, row: &Row, direction: Vec3, impulse: f32) {
        self.impulse += direction * impulse;
        self.linear += direction * (impulse * self.ends.inverse_mass());
        self.angular_a += row.a.response * impulse;
        self.spin_a += row.a.spin_response * impulse;
        if !self.ends.is_on_ground() {
            self.angular_b -= row.b.response * impulse;
            self.spin_b -= row.b.spin_response * impulse;
        }
    }

    #[inline(always)]
    pub(super) fn store(self, now: &mut Unknowns) {
        let Ends { a, b, inverse_mass_a, inverse_mass_b } = *self.ends;
        now.linear[a.body.0] += self.impulse * inverse_mass_a;
        now.angular[a.body.0] = self.angular_a;
        now.spins[a.wheel.0] = self.spin_a;
        if !self.ends.is_on_ground() {
            now.linear[b.body.0] -= self.impulse * inverse_mass_b;
            now.angular[b.body.0] = self.angular_b;
            now.spins[b.wheel.0] = self.spin_b;
        }
    }
}
