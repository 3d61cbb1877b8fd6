//! Sorts the bodies by how carefully they must be followed.
//!
//! A [group](super::split::group) is *ordinary* if it has no wheel, and if in each of a few equal parts of a
//! calm sub-step
//!
//! ```text
//! the furthest that any of its points travels ≤ the least thickness of its colliders      ω T ≤ 0.42 rad
//! ```
//!
//! Then nothing in it can be pushed past the middle of anything else before the next search. So it needs
//! no cuts and no review, and its quiet pairs keep their manifolds. All other groups are *brisk*.

use glam::Mat3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::broad::BroadPhase;
use super::cuts::{MAX_TURN_RAD, SLIGHT_IMPACT};
use super::layout::{Layout, Role, Scope};
use super::sets::Sets;
use super::split::group;
use crate::collide::Reach;
use crate::{Body, Error, Vec3, WorldParts};

/// A group that would need more parts than this is brisk.
pub(super) const MAX_PARTS: usize = 4;

/// The extremes of some bodies, in a calm sub-step.
#[derive(Clone, Copy)]
struct Gait {
    travel_m: f32,
    turn_rad: f32,
    thickness_m: f32,
}

impl Gait {
    const STILL: Self = Self { travel_m: 0.0, turn_rad: 0.0, thickness_m: f32::MAX };

    fn of(state: &WorldParts, body: &Body, role: &Role, seconds: f32) -> Self {
        let spin_rad_s = if role.is_free_ball { 0.0 } else { body.velocity.angular_rad_s.length() };
        let speed_mps = body.velocity.linear_mps.length()
            + acceleration(state, body).length() * seconds
            + spin_rad_s * role.radius_m;
        // On a turntable, a long sub-step lets things creep.
        let is_brisk = role.axle.is_some() || (!role.is_dynamic && spin_rad_s > 0.0);
        let turn_rad = if is_brisk { f32::INFINITY } else { spin_rad_s * seconds };
        Self { travel_m: speed_mps * seconds, turn_rad, thickness_m: role.thickness_m }
    }

    fn with(self, other: Self) -> Self {
        Self {
            travel_m: self.travel_m.max(other.travel_m),
            turn_rad: self.turn_rad.max(other.turn_rad),
            thickness_m: self.thickness_m.min(other.thickness_m),
        }
    }

    /// Into how many parts the sub-step must be divided, less one. It is at most [`MAX_PARTS`].
    fn class(self) -> usize {
        ((self.travel_m / self.thickness_m).max(self.turn_rad / MAX_TURN_RAD) as usize)
            .min(MAX_PARTS)
    }
}

fn acceleration(state: &WorldParts, body: &Body) -> Vec3 {
    let weight = if body.is_dynamic() {
        state.settings.gravity_mps2 * body.gravity_scale
    } else {
        Vec3::ZERO
    };
    weight + body.force_n * body.mass.inv_mass
}

#[derive(Default)]
pub(super) struct Pace {
    /// The ordinary bodies that need one part, two parts and so on, and then the brisk ones.
    pub(super) scopes: [Scope; MAX_PARTS + 1],
    /// By family, and then by group.
    gaits: Vec<Gait>,
    sets: Sets,
}

impl Pace {
    /// For calm sub-steps of `calm_s`. Ordinary bodies that must wait for brisk ones are given their paths
    /// for all the time that is left.
    pub(super) fn sort(
        &mut self,
        state: &WorldParts,
        layout: &Layout,
        [calm_s, left_s]: [f32; 2],
        broad: &mut BroadPhase,
    ) -> Result<(), Error> {
        let Self { scopes, gaits, sets } = self;
        gaits.clear();
        gaits.extend(layout.whole.families(layout).map(|(_, rows)| {
            rows.iter()
                .map(|&row| Gait::of(state, &state.bodies[row], &layout.roles[row], calm_s))
                .fold(Gait::STILL, Gait::with)
        }));
        let class = gaits.iter().copied().fold(Gait::STILL, Gait::with).class();
        if class == 0 || gaits.iter().all(|gait| gait.class() == MAX_PARTS) {
            scopes
                .iter_mut()
                .enumerate()
                .for_each(|(at, scope)| scope.select(layout, &layout.whole, |_| at == class));
            return Ok(());
        }
        for (family, rows) in layout.whole.families(layout) {
            let paths = rows
                .iter()
                .map(|&row| rough_path(state, &state.bodies[row], &layout.roles[row], left_s));
            broad.set_path(family, paths.fold(Aabb::new_invalid(), |all, one| all.merged(&one)));
        }
        broad.update(state.settings.length_unit_m)?;
        group(sets, (layout, &layout.whole), broad);
        for family in 0..gaits.len() {
            let first = sets.first(family);
            gaits[first] = gaits[first].with(gaits[family]);
        }
        for (at, scope) in scopes.iter_mut().enumerate() {
            scope.select(layout, &layout.whole, |family| gaits[sets.first(family)].class() == at);
        }
        Ok(())
    }
}

/// A box around all that a body may reach in this time.
fn rough_path(state: &WorldParts, body: &Body, role: &Role, seconds: f32) -> Aabb {
    let (unit_m, centre) = (state.settings.length_unit_m, body.centre_of_mass());
    let swing_m = body.velocity.angular_rad_s.length() * seconds * role.radius_m;
    let half = Mat3::from_quat(body.pose.rotation).abs() * role.bounds.half_extents() + swing_m;
    let (middle, shift) = (body.pose * role.bounds.center(), body.velocity.linear_mps * seconds);
    let (low, high) =
        ((middle - half).max(centre - role.radius_m), (middle + half).min(centre + role.radius_m));
    let stray_m = acceleration(state, body).length() * seconds * seconds
        + SLIGHT_IMPACT * unit_m
        + Reach::new(unit_m).margin_m;
    Aabb::new(low + shift.min(Vec3::ZERO), high + shift.max(Vec3::ZERO)).loosened(stray_m)
}
