//! Weapons. None has a damage of its own: shape, mass, material and speed decide.

mod actuator;
mod launcher;

use std::collections::BTreeSet;

use arrayvec::ArrayVec;
use physics_core::{FRAME_S, Frame, StateHasher, Vec3};

pub(crate) use launcher::{Shot, clear_shots};

use crate::skills::Use;
use crate::spec::{MAX_ACTUATORS, MAX_PROJECTILES, Weapon, WeaponKind};
use crate::stage::{Turn, push};
use crate::{CarSpec, Error};

/// The recoil for each joule that a weapon is given, and what a push or a shot passes on.
const REACTION_NS_PER_J: f32 = 0.002;
const MAGNET_STRENGTH_N_PER_W: f32 = 0.03;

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
            && self.ready_at.0 < now.0.saturating_add(launcher::INTERVAL_FRAMES)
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

/// Works a car's weapon for one frame.
pub(crate) fn work(skill: &mut Use) -> Result<(), Error> {
    let car = skill.turn.car;
    let Some(weapon) =
        car.spec.0.weapon.as_ref().filter(|weapon| skill.turn.state.has(weapon.part))
    else {
        return Ok(());
    };
    let energy_j = match &weapon.kind {
        WeaponKind::Passive => 0.0,
        WeaponKind::Magnet => {
            skill.turn.ledger.magnet_strength_n = skill.pay_w() * MAGNET_STRENGTH_N_PER_W;
            0.0
        }
        WeaponKind::Push => {
            let energy_j = skill.pay_w() * FRAME_S;
            shove(skill.turn, weapon, energy_j)?;
            energy_j
        }
        WeaponKind::Actuated(actuators) => {
            let power_w = skill.pay_w();
            actuator::drive(skill.turn, weapon, actuators, power_w)?;
            power_w * FRAME_S
        }
        WeaponKind::Launch(_) => launcher::fire(skill, weapon)?,
    };
    skill.push_car(-weapon.axis * energy_j * REACTION_NS_PER_J)
}

/// What a weapon passes on, in world axes.
fn action_ns(turn: &Turn, weapon: &Weapon, energy_j: f32) -> Result<Vec3, Error> {
    Ok(turn.world.body(turn.car.primary)?.pose().rotation
        * weapon.axis
        * energy_j
        * REACTION_NS_PER_J)
}

/// Shares a push between the dynamic bodies that touched the weapon in the last frame.
fn shove(turn: &mut Turn, weapon: &Weapon, energy_j: f32) -> Result<(), Error> {
    let (own, mut targets) = (&turn.car.parts[weapon.part].colliders, BTreeSet::new());
    for contact in turn.world.contacts() {
        let [a, b] = contact.colliders;
        for (_, other) in
            [(a, b), (b, a)].into_iter().filter(|(collider, _)| own.contains(collider))
        {
            let body = turn.world.collider(other)?.body();
            targets.extend((turn.world.body(body)?.mass_kg() > 0.0).then_some(body));
        }
    }
    let share_ns = action_ns(turn, weapon, energy_j)? / targets.len() as f32;
    targets.into_iter().try_for_each(|target| push(turn.world, target, share_ns))
}
