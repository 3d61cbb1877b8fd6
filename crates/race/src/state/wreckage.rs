//! Where parts broke, for as long as their fragments are shown.

use std::collections::BTreeSet;

use physics_core::{Body, Frame, MAX_COORDINATE_M, MAX_SPEED_MPS, Quat, StateHasher, Vec3};

use super::CarState;

/// Fragments are shown for five seconds.
pub(crate) const FRAGMENT_FRAMES: u32 = 300;

#[derive(Debug, Clone, Default)]
pub(crate) struct Wreckage {
    /// In the order in which they broke.
    pub(crate) sites: Vec<Site>,
}

/// How a car was moving when one of its parts broke.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site {
    pub(crate) slot: usize,
    pub(crate) part: usize,
    pub(crate) position: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) velocity_mps: Vec3,
}

impl Site {
    pub(crate) fn new(slot: usize, part: usize, primary: &Body) -> Self {
        let (pose, velocity_mps) = (primary.pose(), primary.velocity().linear_mps);
        Self { slot, part, position: pose.translation, rotation: pose.rotation, velocity_mps }
    }

    fn broken_at(&self, cars: &[CarState]) -> Option<Frame> {
        Some(cars.get(self.slot)?.parts.get(self.part)?.broken?.frame)
    }
}

impl Wreckage {
    pub(crate) fn site(&self, slot: usize, part: usize) -> Option<&Site> {
        self.sites.iter().find(|site| (site.slot, site.part) == (slot, part))
    }

    /// Forgets those whose fragments are no longer shown.
    pub(crate) fn sweep(&mut self, cars: &[CarState], now: Frame) {
        let is_shown = |frame: Frame| now.0 - frame.0 < FRAGMENT_FRAMES;
        self.sites.retain(|site| site.broken_at(cars).is_some_and(is_shown));
    }

    pub(super) fn is_sound(&self, cars: &[CarState]) -> bool {
        let mut seen = BTreeSet::new();
        self.sites.iter().all(|site| {
            site.broken_at(cars).is_some()
                && seen.insert((site.slot, site.part))
                && site.position.length() <= 2.0 * MAX_COORDINATE_M
                && site.rotation.is_normalized()
                && site.velocity_mps.length() <= 2.0 * MAX_SPEED_MPS
        })
    }

    pub(super) fn hash(&self, hasher: &mut StateHasher) {
        hasher.integer(self.sites.len() as u64);
        for &Site { slot, part, position, rotation, velocity_mps } in &self.sites {
            hasher.integer(slot as u64).integer(part as u64).vector(position).vector(velocity_mps);
            hasher.vector(rotation.xyz()).real(rotation.w);
        }
    }
}
