//! The suspension of balanced wheels. A *strut* gives its rig one more unknown: the speed `w` at which its
//! wheel rises on the carrier. With `x` its compression, and `P` the impulse of the wheel's contacts along it:
//!
//! ```text
//! (m + h (c + h k)) Δw = P − (k x + (c + h k) w) t + its stops' impulse      0 ≤ x ≤ travel
//! ```
//!
//! That is backward Euler, so it is stable at any stiffness `k` and damping `c`. The rig as a whole feels
//! the contacts too, as it would without struts. The mass matrix then stays block diagonal, and the only
//! error is that the wheels' mass `m` counts as sprung as well.

use super::passes::Change;
use super::unknowns::{ByLane, Lane, Unknowns};
use crate::{Suspension, Vec3};

pub(super) struct Strut {
    lane: Lane,
    /// Its stops' place among the impulses.
    pub(super) slot: usize,
    /// The way that it rises, in world axes: as the sub-step started, and when its rows were last made.
    pub(super) start_up: Vec3,
    pub(super) up: Vec3,
    pub(super) inverse_mass: f32,
    stiffness_n_m: f32,
    /// `c + h k`.
    damping_ns_m: f32,
    /// The caller's force on the wheel, along it.
    pub(super) force_n: f32,
    travel_m: f32,
    /// Its compression as the sub-step started, and what has been added since.
    start_m: f32,
    pub(super) risen_m: f32,
    /// The least and the greatest speed that its stops allow.
    bounds: [f32; 2],
}

impl Strut {
    /// For iterations of this length.
    pub(super) fn new(
        suspension: &Suspension,
        (mass_kg, iteration_s): (f32, f32),
        (up, compression_m): (Vec3, f32),
        (lane, slot): (Lane, usize),
    ) -> Self {
        let (spring, travel_m) = (suspension.spring(), suspension.travel_m);
        let damping_ns_m = spring.damping + iteration_s * spring.stiffness;
        Self {
            lane,
            slot,
            start_up: up,
            up,
            inverse_mass: (mass_kg + iteration_s * damping_ns_m).recip(),
            stiffness_n_m: spring.stiffness,
            damping_ns_m,
            force_n: 0.0,
            travel_m,
            start_m: compression_m.clamp(0.0, travel_m),
            risen_m: 0.0,
            bounds: [0.0; 2],
        }
    }

    pub(super) fn compression_m(&self) -> f32 {
        self.start_m + self.risen_m
    }

    /// In `f64`, as a stiff damper lets it creep by less than an `f32` would show.
    pub(super) fn exact_compression_m(&self) -> f64 {
        f64::from(self.start_m) + f64::from(self.risen_m)
    }
}

#[derive(Default)]
pub(super) struct Struts(pub(super) Vec<Strut>);

impl Struts {
    /// Lets the springs and the dampers act.
    pub(super) fn accelerate(&self, now: &mut Unknowns, seconds: f32) {
        for (strut, speed) in self.0.iter().zip(&mut now.slides) {
            let force_n = strut.force_n
                - strut.stiffness_n_m * strut.compression_m()
                - strut.damping_ns_m * *speed;
            *speed += force_n * strut.inverse_mass * seconds;
        }
    }

    /// Lets each reach its stops in this time.
    pub(super) fn allow_travel(&mut self, seconds: f32) {
        for strut in &mut self.0 {
            strut.bounds =
                [0.0, strut.travel_m].map(|stop_m| (stop_m - strut.compression_m()) / seconds);
        }
    }

    /// Holds only those that were on a stop in the last iteration.
    pub(super) fn hold_loaded(&mut self, now: &Unknowns) {
        for strut in &mut self.0 {
            let impulse = now.impulses[strut.slot];
            strut.bounds = [
                if impulse > 0.0 { 0.0 } else { f32::NEG_INFINITY },
                if impulse < 0.0 { 0.0 } else { f32::INFINITY },
            ];
        }
    }

    pub(super) fn warm_start(&self, now: &mut Unknowns, islands: ByLane<bool>) {
        for (strut, speed) in
            self.0.iter().zip(&mut now.slides).filter(|(strut, _)| islands[strut.lane])
        {
            *speed += now.impulses[strut.slot] * strut.inverse_mass;
        }
    }

    /// One pass over their stops.
    pub(super) fn solve(
        &self,
        now: &mut Unknowns,
        islands: ByLane<bool>,
        changes: &mut ByLane<Change>,
    ) {
        for (strut, speed) in
            self.0.iter().zip(&mut now.slides).filter(|(strut, _)| islands[strut.lane])
        {
            let (impulse, [least, most]) = (&mut now.impulses[strut.slot], strut.bounds);
            let free = *speed - *impulse * strut.inverse_mass;
            let held = if free < least {
                least
            } else if free > most {
                most
            } else {
                free
            };
            let (change, inverse_mass) = (held - *speed, strut.inverse_mass);
            (*speed, *impulse) = (held, (held - free) / inverse_mass);
            changes[strut.lane] = changes[strut.lane]
                + Change { residual: change * change / inverse_mass, inverse_mass };
        }
    }

    /// Moves each at its speed for the time that its island is given.
    pub(super) fn advance(&mut self, by: &Unknowns, seconds: ByLane<f32>) {
        for (strut, speed) in self.0.iter_mut().zip(&by.slides) {
            let risen_m = strut.risen_m + speed * seconds[strut.lane];
            strut.risen_m = risen_m.clamp(-strut.start_m, strut.travel_m - strut.start_m);
        }
    }
}
