//! Spatial vectors and inertias, for four bodies at once. Each is about some origin, in world axes.

use std::ops::{Add, Mul, Sub};

use crate::lanes::{Each, Real, Vec3x4, f32x4};

/// A motion, which is a velocity and a spin, or an impulse, which is a push and a twist.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::step::solver) struct Screw<R = f32x4> {
    pub(super) linear: Vec3x4<R>,
    pub(super) angular: Vec3x4<R>,
}

impl Screw {
    #[inline(always)]
    pub(super) fn widened<R: Real>(self) -> Screw<R> {
        self.map(Vec3x4::widened)
    }
}

impl<R: Real> Screw<R> {
    #[inline(always)]
    pub(super) fn map<S>(self, convert: impl Fn(Vec3x4<R>) -> Vec3x4<S>) -> Screw<S> {
        Screw { linear: convert(self.linear), angular: convert(self.angular) }
    }

    /// The same motion, at the end of an arm.
    #[inline(always)]
    pub(super) fn motion_at(self, arm: Vec3x4<R>) -> Self {
        Self { linear: self.linear + self.angular.cross(&arm), ..self }
    }

    /// The same impulse, about the start of the arm at whose end it acts.
    #[inline(always)]
    pub(super) fn impulse_on(self, arm: Vec3x4<R>) -> Self {
        Self { angular: self.angular + arm.cross(&self.linear), ..self }
    }

    /// Of a motion and an impulse.
    #[inline(always)]
    pub(super) fn dot(&self, other: &Self) -> R {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }
}

impl<R: Real> Add for Screw<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl<R: Real> Sub for Screw<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

impl<R: Real> Mul<R> for Screw<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// A unit motion that either slides along a way or turns about it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Direction<R = f32x4> {
    pub(super) slides: bool,
    pub(super) way: Vec3x4<R>,
}

impl<R: Real> Direction<R> {
    /// How much of a screw lies along it.
    #[inline(always)]
    pub(super) fn part_of(&self, screw: &Screw<R>) -> R {
        self.way.dot(if self.slides { screw.linear } else { screw.angular })
    }

    #[inline(always)]
    pub(super) fn add_to(&self, screw: &mut Screw<R>, amount: R) {
        if self.slides {
            screw.linear += self.way * amount;
        } else {
            screw.angular += self.way * amount;
        }
    }
}

/// A symmetric matrix.
#[derive(Clone, Copy, Default)]
struct Symmetric<R> {
    /// xx, yy and zz.
    diagonal: Vec3x4<R>,
    /// xy, yz and zx.
    mixed: Vec3x4<R>,
}

impl<R: Real> Symmetric<R> {
    /// `a bᵀ`, of two vectors that lie along each other.
    #[inline(always)]
    fn outer(a: Vec3x4<R>, b: Vec3x4<R>) -> Self {
        Self { diagonal: a.scaled(b), mixed: a.scaled(Vec3x4 { x: b.y, y: b.z, z: b.x }) }
    }

    #[inline(always)]
    fn columns(&self) -> [Vec3x4<R>; 3] {
        let Self { diagonal: d, mixed: m } = *self;
        [[d.x, m.x, m.z], [m.x, d.y, m.y], [m.z, m.y, d.z]].each(|[x, y, z]| Vec3x4 { x, y, z })
    }

    #[inline(always)]
    fn times(&self, vector: Vec3x4<R>) -> Vec3x4<R> {
        vector.along(&self.columns())
    }

    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.diagonal += other.diagonal;
        self.mixed += other.mixed;
    }

    #[inline(always)]
    fn subtract(&mut self, other: Self) {
        self.diagonal -= other.diagonal;
        self.mixed -= other.mixed;
    }
}

/// The momentum that each motion takes:
///
/// ```text
/// angular = J ω + H v      linear = Hᵀ ω + M v
/// ```
#[derive(Clone, Copy, Default)]
pub(super) struct Inertia<R> {
    /// `J`, the columns of `H`, and `M`.
    moments: Symmetric<R>,
    coupling: [Vec3x4<R>; 3],
    masses: Symmetric<R>,
}

impl<R: Real> Inertia<R> {
    /// Of a body, about its centre, from its masses along the world's axes and its moments about its own.
    #[inline(always)]
    pub(super) fn of_body(masses: Vec3x4, axes: [Vec3x4; 3], moments: Vec3x4) -> Self {
        let mut body = Self::default();
        body.masses.diagonal = masses.widened();
        for (axis, moment) in
            axes.each(Vec3x4::widened).into_iter().zip([moments.x, moments.y, moments.z])
        {
            body.moments.add(Symmetric::outer(axis, axis * R::of(moment)));
        }
        body
    }

    /// Adds moments about the world's axes.
    pub(super) fn stiffen(&mut self, moments: Vec3x4) {
        self.moments.diagonal += moments.widened();
    }

    #[inline(always)]
    pub(super) fn times(&self, Screw { linear, angular }: Screw<R>) -> Screw<R> {
        Screw {
            linear: angular.onto(&self.coupling) + self.masses.times(linear),
            angular: self.moments.times(angular) + linear.along(&self.coupling),
        }
    }

    /// The same, for the inertia of a point.
    #[inline(always)]
    pub(super) fn point_times(&self, motion: Screw<R>) -> Screw<R> {
        Screw { linear: self.masses.times(motion.linear), angular: Vec3x4::default() }
    }

    /// Leaves only what a point has.
    #[inline(always)]
    pub(super) fn shrink_to_point(&mut self) {
        *self = Self { masses: self.masses, ..Self::default() };
    }

    /// The momentum of a unit motion.
    #[inline(always)]
    pub(super) fn along(&self, &Direction { slides, way }: &Direction<R>) -> Screw<R> {
        if slides {
            Screw { linear: self.masses.times(way), angular: way.along(&self.coupling) }
        } else {
            Screw { linear: way.onto(&self.coupling), angular: self.moments.times(way) }
        }
    }

    /// Takes away `a bᵀ`, of two screws that lie along each other.
    #[inline(always)]
    pub(super) fn subtract_outer(&mut self, a: &Screw<R>, b: &Screw<R>) {
        self.moments.subtract(Symmetric::outer(a.angular, b.angular));
        self.masses.subtract(Symmetric::outer(a.linear, b.linear));
        for (column, part) in self.coupling.iter_mut().zip([b.linear.x, b.linear.y, b.linear.z]) {
            *column -= a.angular * part;
        }
    }

    /// The same inertia, about the start of the arm at whose end it lies. With `R` the arm's cross product:
    ///
    /// ```text
    /// H′ = H + R M      J′ = J + R Hᵀ + (R H′ᵀ)ᵀ
    /// ```
    #[inline(always)]
    pub(super) fn on_arm(&self, arm: Vec3x4<R>) -> Self {
        let masses = self.masses.columns();
        let coupling = [0, 1, 2].each(|at| self.coupling[at] + arm.cross(&masses[at]));
        let ([a, b, c], [p, q, r]) =
            (crossed_rows(arm, self.coupling), crossed_rows(arm, coupling));
        let mut moments = self.moments;
        moments.add(Symmetric {
            diagonal: Vec3x4 { x: a.x + p.x, y: b.y + q.y, z: c.z + r.z },
            mixed: Vec3x4 { x: b.x + p.y, y: c.y + q.z, z: a.z + r.x },
        });
        Self { moments, coupling, masses: self.masses }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: &Self) {
        self.moments.add(other.moments);
        self.masses.add(other.masses);
        self.coupling = [0, 1, 2].each(|at| self.coupling[at] + other.coupling[at]);
    }
}

/// The cross product of an arm with each row of a matrix.
#[inline(always)]
fn crossed_rows<R: Real>(arm: Vec3x4<R>, [a, b, c]: [Vec3x4<R>; 3]) -> [Vec3x4<R>; 3] {
    [[a.x, b.x, c.x], [a.y, b.y, c.y], [a.z, b.z, c.z]]
        .each(|[x, y, z]| arm.cross(&Vec3x4 { x, y, z }))
}
