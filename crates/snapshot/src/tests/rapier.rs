//! States of a plain Rapier world.

use physics_core::rapier3d::prelude::*;
use physics_core::{RapierSettings, RapierWorld};

use super::floor;
use crate::cbor::to_cbor;
use crate::envelope::{Contents, Envelope};
use crate::rapier::NoConfig;
use crate::{Error, OpenLimits, Policy, RapierEngine, RapierRegistry, diff, inspect};

fn handle(index: u32) -> RigidBodyHandle {
    RigidBodyHandle::from_raw_parts(index, 0)
}

fn hull() -> ColliderBuilder {
    let corners = [Vector::X, Vector::Y, Vector::Z, -Vector::ONE].map(|corner| corner * 0.4);
    ColliderBuilder::convex_hull(&corners).unwrap()
}

/// Bodies 0 to 4 are a hull, a box that is hinged to it, a compound, and a multibody of two balls.
fn yard(quads: u32, settings: RapierSettings) -> RapierWorld {
    let mut world = RapierWorld::new(settings).unwrap();
    let parts = vec![
        (Pose::IDENTITY, hull().shape),
        (Pose::from_translation(Vector::X), SharedShape::ball(0.3)),
    ];
    let colliders =
        [hull(), ColliderBuilder::cuboid(0.3, 0.3, 0.3), ColliderBuilder::compound(parts)];
    for (collider, x) in colliders
        .into_iter()
        .chain([0.3; 2].map(ColliderBuilder::ball))
        .zip([0.0, 1.0, 3.0, 6.0, 7.0])
    {
        world.insert(
            RigidBodyBuilder::dynamic().translation(Vector::new(x, 0.6, 0.0)).angvel(Vector::Y),
            collider,
        );
    }
    let hinge = RevoluteJointBuilder::new(Vector::Z).local_anchor1(Vector::X);
    world.insert_impulse_joint(handle(0), handle(1), hinge);
    world.insert_multibody_joint(handle(3), handle(4), hinge);
    world.insert_collider(ColliderBuilder::new(floor([quads, quads]).parry().clone()), None);
    world
}

fn engine_of(world: RapierWorld, policy: Policy) -> RapierEngine<u32> {
    RapierEngine::new(world, 7, policy, Some(&RapierRegistry::default())).unwrap()
}

fn open(frames: u32) -> RapierEngine<u32> {
    let mut engine =
        engine_of(yard(4, RapierSettings::default()), Policy::Open(OpenLimits::default()));
    run(&mut engine, frames);
    engine
}

fn run(engine: &mut RapierEngine<u32>, frames: u32) {
    (0..frames).for_each(|_| engine.world.step().unwrap());
}

#[track_caller]
fn assert_carried(mut ours: RapierEngine<u32>, mut theirs: RapierEngine<u32>) {
    let bytes = ours.to_bytes().unwrap();
    theirs.load_trusted_state(&bytes).unwrap();
    assert!(theirs.to_bytes().unwrap() == bytes);
    for engine in [&mut ours, &mut theirs] {
        run(engine, 40);
    }
    assert!(theirs.to_bytes().unwrap() == ours.to_bytes().unwrap());
}

#[track_caller]
fn refusal(engine: &mut RapierEngine<u32>, bytes: &[u8]) -> Error {
    let before = engine.to_bytes();
    let error = engine.load_trusted_state(bytes).unwrap_err();
    assert!(engine.to_bytes() == before);
    error
}

#[test]
fn a_state_goes_on_bit_for_bit_from_any_frame_with_or_without_a_registry() {
    for frames in [0, 1, 30] {
        assert_carried(open(frames), open(9));
    }
    let start =
        || RapierEngine::new(yard(4, RapierSettings::default()), 0, Policy::Sealed, None).unwrap();
    let mut ours = start();
    run(&mut ours, 30);
    assert_carried(ours, start());
}

#[test]
fn edits_after_the_step_are_carried() {
    let edits: [fn(&mut RapierWorld); 6] = [
        |world| world.bodies[handle(0)].apply_impulse(Vector::Y, true),
        |world| world.bodies[handle(2)].set_translation(Vector::new(3.0, 2.0, 0.0), true),
        |world| drop(world.remove_body(handle(2))),
        |world| world.colliders[ColliderHandle::from_raw_parts(1, 0)].set_enabled(false),
        |world| {
            let registered = world.colliders.iter().next().unwrap().1.shared_shape().clone();
            for collider in [ColliderBuilder::ball(0.2), ColliderBuilder::new(registered), hull()] {
                world.insert(
                    RigidBodyBuilder::dynamic().translation(Vector::new(-3.0, 0.5, 0.0)),
                    collider,
                );
            }
        },
        |world| {
            for (_, joint) in world.impulse_joints.iter_mut() {
                joint.data.set_motor_velocity(JointAxis::AngX, 3.0, 100.0);
            }
        },
    ];
    for edit in edits {
        let mut ours = open(30);
        edit(&mut ours.world);
        assert_carried(ours, open(0));
    }
}

#[test]
fn an_edit_that_bytes_would_lose_is_refused_until_it_is_applied() {
    let edits: [fn(&mut RapierWorld); 5] = [
        |world| drop(world.remove_body(handle(1))),
        |world| drop(world.remove_body(handle(4))),
        |world| {
            world.impulse_joints.iter_mut().for_each(|(_, joint)| joint.data.set_enabled(false))
        },
        |world| {
            let joint = world.insert_impulse_joint(handle(1), handle(2), FixedJoint::new());
            world.remove_impulse_joint(joint);
        },
        |world| world.colliders[ColliderHandle::from_raw_parts(0, 0)].set_sensor(true),
    ];
    for edit in edits {
        let mut ours = open(30);
        edit(&mut ours.world);
        assert!(matches!(ours.to_bytes(), Err(Error::EditPending { .. })));
        ours.world.apply_edits(&(), &()).unwrap();
        assert_carried(ours, open(0));
    }
}

#[test]
fn an_own_state_keeps_any_edit_and_only_its_maker_accepts_it() {
    let mut ours = open(30);
    ours.world.remove_body(handle(1));
    let saved = ours.save_state();
    run(&mut ours, 40);
    let bytes = ours.to_bytes();
    ours.load_own_state(&saved).unwrap();
    run(&mut ours, 40);
    assert!(ours.to_bytes() == bytes);
    assert_eq!(open(30).load_own_state(&saved), Err(Error::NotOwn));
}

#[test]
fn bytes_do_not_grow_with_the_triangles() {
    let [small, large] = [20, 64].map(|quads| {
        let mut engine = engine_of(yard(quads, RapierSettings::default()), Policy::Sealed);
        run(&mut engine, 60);
        engine.to_bytes().unwrap().len() as f32
    });
    assert!((large / small - 1.0).abs() < 0.1, "{small} and {large} bytes");
}

#[test]
fn truncated_or_damaged_bytes_are_refused() {
    let (bytes, mut theirs) = (open(30).to_bytes().unwrap(), open(3));
    let info = inspect(&bytes).unwrap();
    for at in (0..300).chain((300..bytes.len()).step_by(23)) {
        refusal(&mut theirs, &bytes[..at]);
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        // LZ4 can say the same thing in two ways.
        if at < 300 || inspect(&damaged).as_ref() != Ok(&info) {
            refusal(&mut theirs, &damaged);
        }
    }
}

#[test]
fn a_state_of_another_world_is_refused() {
    let bytes_of = |world, frames| {
        let mut engine = engine_of(world, Policy::Sealed);
        run(&mut engine, frames);
        engine.to_bytes().unwrap()
    };
    let settings = RapierSettings::default();
    let ours = &mut engine_of(yard(4, settings), Policy::Sealed);
    assert_eq!(refusal(ours, &bytes_of(yard(5, settings), 9)), Error::Batches);
    let mut stiffer = settings;
    stiffer.parameters.num_solver_iterations = 9;
    for other in [stiffer, settings.with_gravity(Vector::ZERO)] {
        assert_eq!(refusal(ours, &bytes_of(yard(4, other), 9)), Error::Settings);
    }
    let mut crowded = yard(4, settings);
    crowded.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.1));
    assert!(matches!(
        refusal(ours, &bytes_of(crowded.clone(), 9)),
        Error::Sealed { field: "bodies", .. }
    ));
    assert_eq!(refusal(ours, &bytes_of(crowded, 0)), Error::OtherStart);
    let few = &mut engine_of(
        yard(4, settings),
        Policy::Open(OpenLimits { moving_bodies: 4, ..OpenLimits::default() }),
    );
    assert!(matches!(refusal(few, &open(9).to_bytes().unwrap()), Error::TooMany { count: 5, .. }));
    assert!(matches!(
        refusal(ours, &super::busy_yard(Policy::Sealed).to_bytes().unwrap()),
        Error::Envelope(_)
    ));

    let forged = |edit: fn(&mut Contents<NoConfig>)| {
        let mut contents = Contents::from_bytes(&open(9).to_bytes().unwrap()).unwrap();
        edit(&mut contents);
        contents.to_bytes().unwrap()
    };
    assert!(matches!(
        refusal(ours, &forged(|c| c.engine_version.push('!'))),
        Error::EngineVersion { .. }
    ));
    assert_eq!(refusal(ours, &forged(|c| c.runtime_hash.0[0] ^= 1)), Error::RuntimeHash);
    let mut later = Envelope::<NoConfig>::read(&ours.to_bytes().unwrap()).unwrap();
    later.version += 1;
    assert_eq!(refusal(ours, &to_cbor("", &later).unwrap()), Error::Version(2));
}

#[test]
fn a_sealed_world_saves_a_new_filter_but_not_a_new_body() {
    let start = engine_of(yard(4, RapierSettings::default()), Policy::Sealed);
    let mut ours = start.clone();
    ours.world.colliders[ColliderHandle::from_raw_parts(1, 0)]
        .set_collision_groups(InteractionGroups::none());
    run(&mut ours, 2);
    assert_carried(ours.clone(), start);
    ours.world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.1));
    assert!(matches!(ours.to_bytes(), Err(Error::Sealed { field: "bodies", .. })));
}

#[test]
fn a_diff_names_the_body_and_the_field() {
    let mut ours = open(30);
    ours.world.bodies[handle(2)].user_data = u128::MAX;
    let (before, velocity) = (ours.to_bytes().unwrap(), ours.world.bodies[handle(2)].linvel());
    ours.world.bodies[handle(2)].set_linvel(velocity.with_z(velocity.z.next_up()), false);
    let [found] = &diff(&before, &ours.to_bytes().unwrap()).unwrap()[..] else {
        panic!("one field differs")
    };
    assert!(found.to_string().starts_with("body 2 vels.linvel.z: "), "{found}");
}
