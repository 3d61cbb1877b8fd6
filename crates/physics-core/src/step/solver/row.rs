//! The three rows of a point of contact, and the speeds that they read and change.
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
//! The normal's row comes first, and then the two along the surface. Each SIMD lane holds a point of
//! another manifold.

use std::marker::PhantomData;

use super::bodies::{Bodies, End};
use super::friction::{Along, Lightness};
use super::guides::Guides;
use super::unknowns::{ByLane, Triple, Unknowns};
use crate::lanes::{Each, LANES, Vec3x4, f32x4};

/// What is known of the first bodies of four manifolds, or of their second ones.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Side {
    pub(super) ends: ByLane<End>,
    pub(super) inverse_mass: f32x4,
    /// Whether any is other than the ground, and whether any is a wheel. If not, that work is spared.
    pub(super) moves: bool,
    pub(super) has_wheel: bool,
}

/// The two sides of four manifolds, and the directions of their rows.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Ends {
    pub(super) a: Side,
    pub(super) b: Side,
    pub(super) ways: [Vec3x4; 3],
    /// None unless one of its bodies has a locked translation, or one of its wheels a strut.
    pub(super) guides: Option<Guides>,
}

/// A row's hold on a body: `j`, and `I⁻¹ j`.
#[derive(Debug, Clone, Copy, Default)]
struct Lever {
    angular: Vec3x4,
    response: Vec3x4,
}

/// The rows' hold on one of their two sides.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Levers {
    turns: [Lever; 3],
    /// By row: `k`, and `k / J`. Unless the manifolds have a wheel, it is left from other ones, and must not be read.
    spins: [[f32x4; 2]; 3],
}

/// An impulse acts along a row on the first body, and against it on the second.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rows {
    pub(super) a: Levers,
    pub(super) b: Levers,
}

/// What resists the turning of a side.
pub(super) struct Inertia {
    inverse: [Vec3x4; 3],
    /// The wheels' axles, and one over their inertia about them. None if the rows' kind has no spins.
    wheels: Option<(Vec3x4, f32x4)>,
}

impl Inertia {
    #[inline(always)]
    pub(super) fn of(bodies: &Bodies, side: &Side, has_spins: bool) -> Self {
        let wheels = has_spins.then(|| {
            let wheels = side.ends.each(|end| &bodies.wheels[end.wheel.0]);
            (
                Vec3x4::new(wheels.each(|wheel| wheel.axle)),
                wheels.each(|wheel| wheel.inverse_inertia).into(),
            )
        });
        Self { inverse: bodies.inverse_inertias(side.ends.each(|end| end.body)), wheels }
    }
}

impl Levers {
    /// `arm` is from the body's centre to the point, and `spoke` from the wheel's axle. It returns
    /// what they add to one over the mass: along the normal, and along the surface.
    #[inline(always)]
    pub(super) fn set(
        &mut self,
        inertia: &Inertia,
        arm: Vec3x4,
        spoke: Vec3x4,
        ways: &[Vec3x4; 3],
    ) -> [f32x4; 4] {
        for (row, way) in ways.iter().enumerate() {
            let mut angular = arm.cross(way);
            if let Some((axle, inverse_inertia)) = inertia.wheels {
                let spin = way.dot(axle.cross(&spoke));
                angular -= axle * spin;
                self.spins[row] = [spin, spin * inverse_inertia];
            }
            self.turns[row] = Lever { angular, response: angular.along(&inertia.inverse) };
        }
        let coupling = |row: usize, other: usize| {
            let own = self.turns[row].angular.dot(self.turns[other].response);
            if inertia.wheels.is_some() {
                own + self.spins[row][0] * self.spins[other][1]
            } else {
                own
            }
        };
        [coupling(0, 0), coupling(1, 1), coupling(2, 2), coupling(1, 2)]
    }

    /// What moving load from another point of its manifold to this one adds to the difference of their speeds.
    #[inline(always)]
    pub(super) fn lightness_against(&self, other: &Self) -> f32x4 {
        let (own, theirs) = (&self.turns[0], &other.turns[0]);
        let [spin, response] = [0, 1].each(|at| self.spins[0][at] - other.spins[0][at]);
        (own.angular - theirs.angular).dot(own.response - theirs.response) + spin * response
    }

    /// How far the point rises for each radian that its wheel turns.
    #[inline(always)]
    pub(super) fn rise_per_rad(&self) -> f32x4 {
        self.spins[0][0]
    }
}

impl Ends {
    /// One over the mass that a point shows along the normal and along the surface, from what each side's
    /// levers add.
    #[inline(always)]
    pub(super) fn lightness(&self, a: [f32x4; 4], b: [f32x4; 4]) -> (f32x4, Lightness) {
        let (linear, [mut normal, mut first, mut second, mut mixed]) =
            (self.inverse_mass(), [0, 1, 2, 3].each(|at| a[at] + b[at]));
        if let Some(Guides { lightness, padding: [across, along], .. }) = &self.guides {
            normal += lightness[0][0] + *across;
            first += lightness[1][1] + *along;
            second += lightness[2][2] + *along;
            mixed += lightness[1][2];
        }
        (linear + normal, Lightness { first: linear + first, second: linear + second, mixed })
    }

    /// Whether its rows have terms for the spins of wheels.
    #[inline(always)]
    pub(super) fn has_spins(&self) -> bool {
        self.a.has_wheel | self.b.has_wheel | self.guides.is_some()
    }

    #[inline(always)]
    fn inverse_mass(&self) -> f32x4 {
        self.a.inverse_mass + self.b.inverse_mass
    }

    #[inline(always)]
    pub(super) fn guides<K: Kind>(&self) -> Option<&Guides> {
        if K::IS_GUIDED { self.guides.as_ref() } else { None }
    }

    /// From its part along each row.
    #[inline(always)]
    pub(super) fn compose(&self, parts: Triple) -> Vec3x4 {
        self.ways[0] * parts[0] + self.ways[1] * parts[1] + self.ways[2] * parts[2]
    }

    /// A vector's two parts along the surface.
    #[inline(always)]
    pub(super) fn along(&self, vector: Vec3x4) -> Along {
        [self.ways[1].dot(vector), self.ways[2].dot(vector)]
    }

    #[inline(always)]
    pub(super) fn load<K: Kind>(&self, now: &Unknowns) -> Speeds<'_, K> {
        let (a, b) = (
            Turning::of::<K>(&self.a, now),
            if K::B_MOVES { Turning::of::<K>(&self.b, now) } else { Turning::default() },
        );
        let apart = if K::B_MOVES { a.linear - b.linear } else { a.linear };
        let mut linear =
            [self.ways[0].dot(apart), self.ways[1].dot(apart), self.ways[2].dot(apart)];
        if let Some(guides) = self.guides::<K>() {
            let (a, b) = (guides.a.speeds(now), guides.b.speeds(now));
            linear = [0, 1, 2].each(|row| linear[row] + (a[row] - b[row]));
        }
        Speeds {
            ends: self,
            inverse_mass: self.inverse_mass(),
            linear,
            impulse: Triple::default(),
            a,
            b,
            kind: PhantomData,
        }
    }
}

/// Which terms a bundle's rows have. The hot loops are compiled for each kind, without those that it lacks.
pub(super) trait Kind {
    const B_MOVES: bool;
    const HAS_WHEEL: bool;
    const IS_GUIDED: bool;
}

pub(super) struct Has<const B_MOVES: bool, const HAS_WHEEL: bool, const IS_GUIDED: bool = false>;

impl<const B_MOVES: bool, const HAS_WHEEL: bool, const IS_GUIDED: bool> Kind
    for Has<B_MOVES, HAS_WHEEL, IS_GUIDED>
{
    const B_MOVES: bool = B_MOVES;
    const HAS_WHEEL: bool = HAS_WHEEL;
    const IS_GUIDED: bool = IS_GUIDED;
}

/// Calls a generic function for the kind of these ends.
macro_rules! for_kind {
    ($ends:expr, $function:ident($($argument:expr),*)) => {
        match ($ends.b.moves, $ends.has_spins(), $ends.guides.is_some()) {
            (false, false, false) => $function::<Has<false, false>>($($argument),*),
            (false, true, false) => $function::<Has<false, true>>($($argument),*),
            (true, false, false) => $function::<Has<true, false>>($($argument),*),
            (true, true, false) => $function::<Has<true, true>>($($argument),*),
            (false, _, true) => $function::<Has<false, true, true>>($($argument),*),
            (true, _, true) => $function::<Has<true, true, true>>($($argument),*),
        }
    };
}
pub(super) use for_kind;

/// One side's velocities.
#[derive(Default)]
struct Turning {
    /// Before any impulse.
    linear: Vec3x4,
    angular: Vec3x4,
    spin: f32x4,
}

impl Turning {
    #[inline(always)]
    fn of<K: Kind>(Side { ends, .. }: &Side, now: &Unknowns) -> Self {
        let (linear, angular) = (&now.linear[..], &now.angular[..now.linear.len()]);
        Self {
            linear: Vec3x4::gather(ends.each(|end| linear[end.body.0])),
            angular: Vec3x4::gather(ends.each(|end| angular[end.body.0])),
            spin: if K::HAS_WHEEL {
                ends.each(|end| now.spins[end.wheel.0]).into()
            } else {
                f32x4::ZERO
            },
        }
    }

    #[inline(always)]
    fn speed<K: Kind>(&self, levers: &Levers, row: usize) -> f32x4 {
        let speed = levers.turns[row].angular.dot(self.angular);
        if K::HAS_WHEEL { speed + levers.spins[row][0] * self.spin } else { speed }
    }

    #[inline(always)]
    fn push<K: Kind>(&mut self, levers: &Levers, row: usize, impulse: f32x4) {
        self.angular += levers.turns[row].response * impulse;
        if K::HAS_WHEEL {
            self.spin += levers.spins[row][1] * impulse;
        }
    }

    #[inline(always)]
    fn pull<K: Kind>(&mut self, levers: &Levers, row: usize, impulse: f32x4) {
        self.angular -= levers.turns[row].response * impulse;
        if K::HAS_WHEEL {
            self.spin -= levers.spins[row][1] * impulse;
        }
    }

    #[inline(always)]
    fn store<K: Kind>(&self, side: &Side, linear: Vec3x4, now: &mut Unknowns) {
        let count = now.linear.len();
        let (linears, angulars) = (&mut now.linear[..], &mut now.angular[..count]);
        let (linear, angular) = (linear.scatter(), self.angular.scatter());
        for lane in 0..LANES {
            let End { body, wheel } = side.ends[lane];
            (linears[body.0], angulars[body.0]) = (linear[lane], angular[lane]);
            if K::HAS_WHEEL {
                now.spins[wheel.0] = self.spin.as_array()[lane];
            }
        }
    }
}

/// The velocities of both sides, while the rows work on them.
pub(super) struct Speeds<'a, K> {
    ends: &'a Ends,
    inverse_mass: f32x4,
    /// By row: the first body's less the second's.
    linear: Triple,
    impulse: Triple,
    a: Turning,
    b: Turning,
    kind: PhantomData<K>,
}

impl<K: Kind> Speeds<'_, K> {
    /// How fast the first body's point moves along a row, relative to the second's.
    #[inline(always)]
    pub(super) fn along(&self, rows: &Rows, row: usize) -> f32x4 {
        self.linear[row] + self.turning(rows, row)
    }

    /// How far that falls short of a speed. Each row waits for the last one's push, and this order of sums has
    /// the shortest wait.
    #[inline(always)]
    pub(super) fn lack(&self, rows: &Rows, row: usize, speed: f32x4) -> f32x4 {
        (speed - self.linear[row]) - self.turning(rows, row)
    }

    #[inline(always)]
    fn turning(&self, rows: &Rows, row: usize) -> f32x4 {
        let own = self.a.speed::<K>(&rows.a, row);
        if K::B_MOVES { own - self.b.speed::<K>(&rows.b, row) } else { own }
    }

    /// Applies an impulse along a row.
    #[inline(always)]
    pub(super) fn push(&mut self, rows: &Rows, row: usize, impulse: f32x4) {
        self.impulse[row] += impulse;
        self.linear[row] += impulse * self.inverse_mass;
        if let Some(guides) = self.ends.guides::<K>() {
            self.linear =
                [0, 1, 2].each(|other| self.linear[other] + guides.lightness[row][other] * impulse);
        }
        self.a.push::<K>(&rows.a, row, impulse);
        if K::B_MOVES {
            self.b.pull::<K>(&rows.b, row, impulse);
        }
    }

    /// No dynamic body is in two lanes, and any other gets back what it had.
    #[inline(always)]
    pub(super) fn store(self, now: &mut Unknowns) {
        let (Ends { a, b, .. }, impulse) = (self.ends, self.ends.compose(self.impulse));
        let (mut gained, mut lost) = (impulse * a.inverse_mass, impulse * b.inverse_mass);
        if let Some(guides) = self.ends.guides::<K>() {
            gained = guides.a.velocity_from(impulse, a.inverse_mass);
            lost = guides.b.velocity_from(impulse, b.inverse_mass);
            guides.a.push(self.impulse, now);
            guides.b.push(self.impulse.each(|part| -part), now);
        }
        self.a.store::<K>(a, self.a.linear + gained, now);
        if K::B_MOVES {
            self.b.store::<K>(b, self.b.linear - lost, now);
        }
    }
}
