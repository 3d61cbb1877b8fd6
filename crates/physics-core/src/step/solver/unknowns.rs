//! What the solver solves for.

use super::joints::Screw;
use crate::lanes::{LANES, Padded, f32x4};

/// An island's place in its batch.
pub(super) type Lane = usize;
/// Something for each island of a batch.
pub(super) type ByLane<T> = [T; LANES];
/// The impulses or forces of four points of contact: along the normal, and then the two of friction.
pub(super) type Triple = [f32x4; 3];

/// A body's place in its batch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct BodyIndex(pub(super) usize);

impl BodyIndex {
    /// It stands for every fixed body.
    pub(super) const GROUND: Self = Self(0);
}

/// A wheel's place in its batch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct WheelIndex(pub(super) usize);

impl WheelIndex {
    /// It stands in where there is no wheel, and never turns.
    pub(super) const NONE: Self = Self(0);
}

/// The velocities of a batch, and the impulses that have gone into them.
#[derive(Default)]
pub(super) struct Unknowns {
    /// By body, as are the angular ones.
    pub(super) linear: Vec<Padded>,
    pub(super) angular: Vec<Padded>,
    /// By wheel: its absolute spin about its axle.
    pub(super) spins: Vec<f32>,
    /// By strut: how fast its wheel rises on its carrier.
    pub(super) slides: Vec<f32>,
    /// Each motor and strut owns a run of these.
    pub(super) impulses: Vec<f32>,
    /// By point.
    pub(super) contacts: Vec<Triple>,
    /// By joint: on the child, in world axes.
    pub(super) joints: Vec<Screw>,
}

impl Unknowns {
    pub(super) fn clear(&mut self) {
        self.zero_like(&Self::default());
    }

    pub(super) fn zero_like(&mut self, other: &Self) {
        fn zero<T: Clone + Default>(values: &mut Vec<T>, like: &[T]) {
            values.clear();
            values.resize(like.len(), T::default());
        }
        zero(&mut self.linear, &other.linear);
        zero(&mut self.angular, &other.angular);
        zero(&mut self.spins, &other.spins);
        zero(&mut self.slides, &other.slides);
        zero(&mut self.impulses, &other.impulses);
        zero(&mut self.contacts, &other.contacts);
        zero(&mut self.joints, &other.joints);
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.copy_velocities(other);
        self.impulses.clone_from(&other.impulses);
        self.contacts.clone_from(&other.contacts);
        self.joints.clone_from(&other.joints);
    }

    pub(super) fn copy_velocities(&mut self, other: &Self) {
        self.linear.clone_from(&other.linear);
        self.angular.clone_from(&other.angular);
        self.spins.clone_from(&other.spins);
        self.slides.clone_from(&other.slides);
    }
}

/// The island that each unknown belongs to, but for the contacts', which lie in their islands' lanes.
#[derive(Default)]
pub(super) struct Owners {
    pub(super) bodies: Vec<Lane>,
    pub(super) wheels: Vec<Lane>,
    pub(super) struts: Vec<Lane>,
    pub(super) impulses: Vec<Lane>,
    pub(super) joints: Vec<ByLane<Lane>>,
}

impl Owners {
    pub(super) fn clear(&mut self) {
        [&mut self.bodies, &mut self.wheels, &mut self.struts, &mut self.impulses]
            .into_iter()
            .for_each(Vec::clear);
        self.joints.clear();
    }

    /// Gives an island all that has been added since the last call.
    pub(super) fn claim(&mut self, lane: Lane, now: &Unknowns, impulses: usize) {
        self.bodies.resize(now.linear.len(), lane);
        self.wheels.resize(now.spins.len(), lane);
        self.struts.resize(now.slides.len(), lane);
        self.impulses.resize(impulses, lane);
    }

    /// Copies the velocities of some of the islands.
    pub(super) fn copy_velocities(&self, lanes: ByLane<bool>, from: &Unknowns, to: &mut Unknowns) {
        for (body, _) in self.bodies.iter().enumerate().filter(|&(_, &lane)| lanes[lane]) {
            (to.linear[body], to.angular[body]) = (from.linear[body], from.angular[body]);
        }
        for (wheel, _) in self.wheels.iter().enumerate().filter(|&(_, &lane)| lanes[lane]) {
            to.spins[wheel] = from.spins[wheel];
        }
        for (strut, _) in self.struts.iter().enumerate().filter(|&(_, &lane)| lanes[lane]) {
            to.slides[strut] = from.slides[strut];
        }
    }
}

/// Unlike `max`, it gives the same zero on every CPU.
pub(super) fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}
