//! A scripted game on plain Rapier, which does all that a state could lose track of.

use physics_core::rapier3d::prelude::*;
use physics_core::{RapierSettings, RapierWorld};
use serde::{Deserialize, Serialize};
use snapshot::{OpenLimits, Policy, RapierEngine, RapierRegistry};
use track_collision::{Fixture, Layout, Options};

use crate::Error;

/// On the flat end of one of the oval's straights.
const PLACE: Vector = Vector::new(4.0, 0.0, 8.0);
/// Frames between two spawns. A crate has fallen asleep before the next lands on it.
const SPAWN_PERIOD: u32 = 60;
const MAX_CRATES: usize = 2;
/// The hinge bears nothing as it falls, and more than this once it has landed.
const BREAKING_NS: f32 = 0.001;

/// What has happened so far.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    crates: Vec<RigidBodyHandle>,
    pub(crate) spawned: u32,
    pub(crate) removed: u32,
    pub(crate) slept: u32,
    pub(crate) woken: u32,
    pub(crate) joints_broken: u32,
}

/// Crates rain on the cut oval, beside a hinge that breaks and a multibody.
pub(crate) type Yard = RapierEngine<Tally>;

pub(crate) fn start(registry: Option<&RapierRegistry>) -> Result<Yard, Error> {
    let mut world = RapierWorld::new(RapierSettings::default().with_length_unit(0.1))?;
    let options = Options::default().with_layout(Layout::PerPiece);
    Fixture::Oval.source(None)?.import(&options)?.track.add_to_rapier(&mut world);
    let mut add = |x: f32, y: f32, z: f32| {
        let body = RigidBodyBuilder::dynamic().translation(PLACE + Vector::new(x, y, z));
        world.insert(body, ColliderBuilder::cuboid(0.04, 0.02, 0.03).mass(0.2)).0
    };
    let hinged = [add(0.0, 0.5, 1.0), add(0.1, 0.6, 1.0)];
    let linked = [add(0.0, 0.2, -1.0), add(0.1, 0.2, -1.0), add(0.2, 0.2, -1.0)];
    let hinge = |anchor| RevoluteJointBuilder::new(Vector::X).local_anchor1(anchor);
    world.insert_impulse_joint(hinged[0], hinged[1], hinge(Vector::new(0.1, 0.1, 0.0)));
    for pair in linked.windows(2) {
        world.insert_multibody_joint(pair[0], pair[1], hinge(Vector::new(0.1, 0.03, 0.0)));
    }
    Ok(RapierEngine::new(world, Tally::default(), Policy::Open(OpenLimits::default()), registry)?)
}

pub(crate) fn step(Yard { world, game: tally, .. }: &mut Yard) -> Result<(), Error> {
    let load_ns = |joint: &ImpulseJoint| Vector::from_slice(&joint.impulses).length();
    let overloaded = world
        .impulse_joints()
        .find(|(_, joint)| load_ns(joint) > BREAKING_NS)
        .map(|(handle, _)| handle);
    tally.joints_broken +=
        u32::from(overloaded.and_then(|joint| world.remove_impulse_joint(joint)).is_some());
    let asleep = |world: &RapierWorld| {
        Vec::from_iter(tally.crates.iter().map(|&body| world.bodies[body].is_sleeping()))
    };
    let before = asleep(world);
    world.step()?;
    for (was, is) in before.into_iter().zip(asleep(world)) {
        tally.slept += u32::from(is && !was);
        tally.woken += u32::from(was && !is);
    }
    // After the step, so that these edits are pending when the state is saved.
    if world.frame().0 % SPAWN_PERIOD == 1 {
        let body = RigidBodyBuilder::dynamic()
            .translation(PLACE + Vector::new(0.01 * (tally.spawned % 3) as f32, 0.12, 0.0));
        tally.crates.push(
            world.insert(body, ColliderBuilder::new(crate_shape(tally.spawned)).density(500.0)).0,
        );
        tally.spawned += 1;
    }
    if tally.crates.len() > MAX_CRATES {
        world.remove_body(tally.crates.remove(0));
        tally.removed += 1;
    }
    Ok(())
}

fn crate_shape(number: u32) -> SharedShape {
    let half = |x| (Pose::from_translation(Vector::X * x), SharedShape::cuboid(0.025, 0.015, 0.05));
    match number % 3 {
        0 => SharedShape::compound(vec![half(-0.025), half(0.025)]),
        1 => SharedShape::round_cuboid(0.04, 0.01, 0.04, 0.005),
        _ => SharedShape::cylinder(0.015, 0.05),
    }
}
