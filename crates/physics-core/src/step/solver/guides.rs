//! Contacts on bodies that do not yield alike in every direction: those with locked axes, and wheels on
//! [struts](super::struts). With `dᵣ` the direction of a row, `M⁻¹` one over the mass along each world
//! axis, and `u` the way that a strut of mass `m` rises, each side adds to the rows' speeds
//!
//! ```text
//! dᵣ · v + (dᵣ · u) w      and so to their lightness      Kᵣₛ = dᵣ · M⁻¹ dₛ + (dᵣ · u) (dₛ · u) / m
//! ```

use super::bodies::Bodies;
use super::row::Side;
use super::unknowns::{ByLane, Triple, Unknowns};
use crate::Vec3;
use crate::lanes::{Each, Vec3x4, f32x4};

/// Of one over a locked body's mass. A row that it cannot yield to is solved as if it yielded this much,
/// along the normal and along the surface. That keeps its impulse finite.
const LEAST_LIGHTNESS: [f32; 2] = [1e-3, 1e-2];

/// One side of four manifolds.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Guide {
    /// By world axis: what the locks take away from one over its mass.
    locked: Vec3x4,
    struts: ByLane<Option<usize>>,
    /// By row: `d · u`.
    slants: Triple,
    inverse_strut_mass: f32x4,
}

impl Guide {
    fn of(bodies: &Bodies, side: &Side, ways: &[Vec3x4; 3]) -> Self {
        let rigids = side.ends.each(|end| &bodies.rigids[end.body.0]);
        let places = side.ends.each(|end| bodies.wheels[end.wheel.0].strut);
        let struts = places.each(|at| at.map(|at| &bodies.struts.0[at]));
        let up = Vec3x4::new(struts.each(|strut| strut.map_or(Vec3::ZERO, |strut| strut.up)));
        Self {
            locked: Vec3x4::new(
                rigids
                    .each(|rigid| (Vec3::ONE - rigid.locks.linear(Vec3::ONE)) * rigid.inverse_mass),
            ),
            struts: places,
            slants: ways.each_ref().each(|way| way.dot(up)),
            inverse_strut_mass: struts
                .each(|strut| strut.map_or(0.0, |strut| strut.inverse_mass))
                .into(),
        }
    }

    /// What its struts add to the speed along each row.
    #[inline(always)]
    pub(super) fn speeds(&self, now: &Unknowns) -> Triple {
        let slides = f32x4::from(self.struts.each(|at| at.map_or(0.0, |at| now.slides[at])));
        self.slants.each(|slant| slant * slides)
    }

    /// Gives its struts an impulse, by row.
    #[inline(always)]
    pub(super) fn push(&self, impulse: Triple, now: &mut Unknowns) {
        let [a, b, c] = [0, 1, 2].each(|row| self.slants[row] * impulse[row]);
        let gained = ((a + b + c) * self.inverse_strut_mass).to_array();
        for (strut, gained) in self.struts.into_iter().zip(gained) {
            strut.into_iter().for_each(|at| now.slides[at] += gained);
        }
    }

    /// The change of velocity that an impulse gives bodies of this inverse mass.
    #[inline(always)]
    pub(super) fn velocity_from(&self, impulse: Vec3x4, inverse_mass: f32x4) -> Vec3x4 {
        (Vec3x4 { x: inverse_mass, y: inverse_mass, z: inverse_mass } - self.locked).scaled(impulse)
    }

    /// How far its struts have moved the wheels in this sub-step.
    pub(super) fn shift(&self, bodies: &Bodies) -> Vec3x4 {
        let shift = |at: usize| bodies.struts.0[at].up * bodies.struts.0[at].risen_m;
        Vec3x4::new(self.struts.each(|at| at.map_or(Vec3::ZERO, shift)))
    }

    fn lightness(&self, ways: &[Vec3x4; 3], row: usize, other: usize) -> f32x4 {
        self.slants[row] * self.slants[other] * self.inverse_strut_mass
            - self.locked.scaled(ways[row]).dot(ways[other])
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Guides {
    pub(super) a: Guide,
    pub(super) b: Guide,
    /// `K` of both sides together, less what it would be for free bodies.
    pub(super) lightness: [Triple; 3],
    /// What each point's lightness gets, so that it is never 0: along the normal, and along the surface.
    pub(super) padding: [f32x4; 2],
}

impl Guides {
    /// A mask of the manifolds on a strut.
    #[inline(always)]
    pub(super) fn are_sprung(&self) -> f32x4 {
        (self.a.inverse_strut_mass + self.b.inverse_strut_mass).simd_gt(f32x4::ZERO)
    }

    pub(super) fn new(bodies: &Bodies, sides: [&Side; 2], ways: &[Vec3x4; 3]) -> Self {
        let [a, b] = sides.each(|side| Guide::of(bodies, side, ways));
        let lightness = [0, 1, 2].each(|row| {
            [0, 1, 2].each(|other| a.lightness(ways, row, other) + b.lightness(ways, row, other))
        });
        let Vec3x4 { x, y, z } = a.locked + b.locked;
        let locked = x.fast_max(y).fast_max(z);
        Self { a, b, lightness, padding: LEAST_LIGHTNESS.each(|share| locked * share) }
    }
}
