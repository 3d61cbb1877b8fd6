//! What changes about a weapon, and about its shots.

use arrayvec::ArrayVec;
use physics_core::{Frame, Pose, Quat, StateHasher, Vec3, World};

use crate::setup::{Disc, Setup};
use crate::spec::{CarSpec, MAX_ACTUATORS, MAX_PROJECTILES, Weapon};

/// A launcher fires four times a second.
pub(crate) const RELOAD_FRAMES: u32 = 15;

#[derive(Debug, Clone)]
pub(crate) struct WeaponState {
    /// By actuator: how far it is through its swing, from 0 to 1.
    pub(crate) phases: ArrayVec<f32, MAX_ACTUATORS>,
    /// The projectiles that have been fired, which are always the first ones.
    pub(crate) shots: ArrayVec<Shot, MAX_PROJECTILES>,
    /// When it may fire again.
    pub(crate) ready_at: Frame,
}

impl WeaponState {
    pub(crate) fn new(spec: &CarSpec) -> Self {
        let actuators = spec.0.weapon.iter().flat_map(Weapon::actuators);
        let phases = actuators.map(|actuator| actuator.start_cycles).collect();
        Self { phases, shots: ArrayVec::new(), ready_at: Frame(0) }
    }

    pub(crate) fn is_sound(&self, spec: &CarSpec, now: Frame) -> bool {
        let weapon = spec.0.weapon.as_ref();
        self.phases.len() == weapon.map_or(0, |weapon| weapon.actuators().len())
            && self.phases.iter().all(|phase| (0.0..1.0).contains(phase))
            && self.shots.len() <= weapon.map_or(0, |weapon| weapon.exits_m().len())
            && self.shots.iter().all(|shot| (0.0..=1.0).contains(&shot.fatigue))
            && self.shots.is_empty() == (self.ready_at == Frame(0))
            && self.ready_at.0 < now.0.saturating_add(RELOAD_FRAMES)
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Self { phases, shots, ready_at } = self;
        hasher.integer(ready_at.0.into()).integer(shots.len() as u64);
        for &phase in phases {
            hasher.real(phase);
        }
        for &Shot { is_clear, fatigue, fate } in shots {
            fate.hash(hasher.integer(is_clear.into()).real(fatigue));
        }
    }
}

/// A projectile that has been fired.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shot {
    /// It has left the launcher, and from now on can hit it.
    pub(crate) is_clear: bool,
    /// At 1 it is gone.
    pub(crate) fatigue: f32,
    pub(crate) fate: Fate,
}

impl Shot {
    /// Whether it is still a body in the world.
    pub(crate) fn is_loose(&self) -> bool {
        self.fatigue < 1.0 && self.fate == Fate::Loose
    }
}

/// What has become of a shot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    /// It is still a body, in flight or at rest.
    Loose,
    /// It is a puddle, with this pose in an entity's frame or else in the world's.
    Spread { entity: Option<u32>, position: Vec3, normal: Vec3 },
    /// It fell off the track, or lay on an entity that broke.
    Gone,
}

impl Fate {
    /// Of its puddle, if it is one. +Y is the surface's normal.
    pub(crate) fn pose(self, setup: &Setup, world: &World) -> Option<Pose> {
        let Self::Spread { entity, position, normal } = self else { return None };
        let frame = match entity {
            Some(index) => {
                let body =
                    world.body(setup.scenery.entities.get(index as usize)?.as_ref()?.body).ok();
                body.filter(|body| body.is_enabled())?.pose()
            }
            None => Pose::IDENTITY,
        };
        normal
            .is_normalized()
            .then(|| frame * Pose::from_parts(position, Quat::from_rotation_arc(Vec3::Y, normal)))
    }

    /// Whether a shot with this disc could have come to it, and the disc lies where it says.
    pub(crate) fn is_sound(self, setup: &Setup, world: &World, disc: Option<Disc>) -> bool {
        let found = disc.and_then(|disc| world.body(disc.body).ok());
        let mut poses = found.zip(self.pose(setup, world)).into_iter();
        !matches!(self, Self::Spread { .. })
            || poses.any(|(body, pose)| body.pose().translation == pose.translation)
    }

    pub(crate) fn hash(self, hasher: &mut StateHasher) {
        match self {
            Self::Loose => hasher.integer(0),
            Self::Gone => hasher.integer(1),
            Self::Spread { entity, position, normal } => hasher
                .integer(entity.map_or(2, |index| u64::from(index) + 3))
                .vector(position)
                .vector(normal),
        };
    }
}
