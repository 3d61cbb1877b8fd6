//! What the solver solves for.

use crate::Vec3;

/// A body's place in its island.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct BodyIndex(pub(super) usize);

impl BodyIndex {
    /// It stands for every fixed body.
    pub(super) const GROUND: Self = Self(0);
}

/// A wheel's place in its island.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct WheelIndex(pub(super) usize);

impl WheelIndex {
    /// It stands in where there is no wheel, and never turns.
    pub(super) const NONE: Self = Self(0);
}

/// The velocities of an island, and the impulses that have gone into them.
#[derive(Default)]
pub(super) struct Unknowns {
    /// By body, as are the angular ones.
    pub(super) linear: Vec<Vec3>,
    pub(super) angular: Vec<Vec3>,
    /// By wheel: its absolute spin about its axle.
    pub(super) spins: Vec<f32>,
    /// Each contact point, motor and joint owns a run of these.
    pub(super) impulses: Vec<f32>,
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
        zero(&mut self.impulses, &other.impulses);
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.copy_velocities(other);
        self.impulses.clone_from(&other.impulses);
    }

    pub(super) fn copy_velocities(&mut self, other: &Self) {
        self.linear.clone_from(&other.linear);
        self.angular.clone_from(&other.angular);
        self.spins.clone_from(&other.spins);
    }
}

/// Unlike `max`, it gives the same zero on every CPU.
pub(super) fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}
