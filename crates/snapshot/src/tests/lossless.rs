use std::sync::Arc;

use super::*;
use crate::{diff, world_from_inline, world_to_inline};

#[test]
fn a_pusher_restored_in_mid_impact_into_a_fresh_world_gives_equal_bytes() {
    let scene = || {
        let mut world = on_floor([4, 4]);
        let pusher = add(&mut world, BodyKind::Kinematic, [-1.5, 1.0, 0.3], cube(1.9));
        world.set_velocity(pusher, Velocity::linear(Vec3::X * 3.0)).unwrap();
        for at in 0..8_u8 {
            add(
                &mut world,
                BodyKind::Dynamic,
                [0.0, 0.25 + 0.5 * f32::from(at / 4), 0.55 * f32::from(at % 4) - 0.8],
                cube(0.5),
            );
        }
        engine(world, Policy::Sealed)
    };
    let (mut original, mut fresh) = (scene(), scene());
    while !original.world.contacts().iter().any(|contact| contact.closing_speed_mps() > 2.0) {
        run(&mut original, 1);
    }
    fresh.load_state(&original.to_bytes().unwrap()).unwrap();
    for _ in 0..300 {
        [&mut original, &mut fresh].into_iter().for_each(|engine| run(engine, 1));
        assert!(original.to_bytes() == fresh.to_bytes());
    }
}

#[test]
fn two_hundred_balls_restored_on_every_frame_give_equal_bytes() {
    let mut world = on_floor([4, 4]);
    for at in 0..200_u8 {
        let position =
            [f32::from(at % 10) * 0.5, 0.3 + f32::from(at / 100), f32::from(at / 10 % 10) * 0.5];
        let ball = add(
            &mut world,
            BodyKind::Dynamic,
            position,
            ColliderDef::new(Shape::ball(0.2).unwrap()),
        );
        world
            .set_velocity(ball, Velocity::linear(Quat::from_rotation_y(f32::from(at)) * Vec3::X))
            .unwrap();
    }
    let mut straight = engine(world, Policy::Sealed);
    let (mut own, mut foreign, mut saved) =
        (straight.clone(), straight.clone(), straight.save_state());
    for _ in 0..60 {
        own.save_into(&mut saved);
        run(&mut own, 1);
        own.load_own_state(&saved).unwrap();
        foreign.load_state(&foreign.to_bytes().unwrap()).unwrap();
        [&mut straight, &mut own, &mut foreign].into_iter().for_each(|engine| run(engine, 1));
        assert!(straight.to_bytes() == own.to_bytes() && straight.to_bytes() == foreign.to_bytes());
    }
}

#[test]
fn a_hundred_times_the_triangles_do_not_enlarge_a_state() {
    let [small, large] = [[25, 20], [250, 200]].map(|quads| {
        let mut world = on_floor(quads);
        (0..10_u8).for_each(|at| {
            _ = add(&mut world, BodyKind::Dynamic, [f32::from(at), 0.25, 0.1], cube(0.5))
        });
        let mut engine = engine(world, Policy::Sealed);
        run(&mut engine, 30);
        engine.to_bytes().unwrap().len() as f32
    });
    assert!(large <= 1.1 * small, "{small} and {large} bytes");
}

#[test]
fn an_own_state_rolls_back_what_was_added_and_removed() {
    let mut engine = busy_yard(open());
    let (saved, before) = (engine.save_state(), engine.to_bytes());
    let cart = engine.world.bodies().nth(1).unwrap().0;
    engine.world.remove_body(cart).unwrap();
    add(
        &mut engine.world,
        BodyKind::Dynamic,
        [3.0; 3],
        WheelDef::polygon(5, 1.0, 1.0).unwrap().collider,
    );
    run(&mut engine, 3);
    let mut peer = busy_yard(open());
    peer.load_state(&engine.to_bytes().unwrap()).unwrap();
    assert_eq!(peer.to_bytes(), engine.to_bytes());

    engine.load_own_state(&saved).unwrap();
    assert_eq!((engine.to_bytes(), saved.to_bytes()), (before.clone(), before));
}

#[test]
fn only_the_engine_that_made_an_own_state_accepts_it() {
    let old = busy_yard(Policy::Sealed);
    let mut rebuilt = engine(old.world.clone(), Policy::Sealed);
    for mut other in [busy_yard(Policy::Sealed), rebuilt.clone()] {
        assert_eq!(
            (other.is_own(&old.save_state()), other.load_own_state(&old.save_state())),
            (false, Err(Error::NotOwn))
        );
    }
    assert_eq!(rebuilt.load_own_state(&rebuilt.save_state()), Ok(()));
}

#[test]
fn engines_share_their_batches_until_the_last_is_dropped() {
    let registry = Registry::default();
    let mut engines = vec![(); 3]
        .into_iter()
        .map(|()| Engine::new(yard(), (), Policy::Sealed, Some(&registry)).unwrap())
        .collect::<Vec<_>>();
    assert_eq!((registry.counts().batches, registry.counts().tokens), (2, 6));
    let bytes = engines[0].to_bytes().unwrap();
    let floor = |engine: &Engine<()>| {
        engine.world.colliders().next().unwrap().1.def().shape.parry().0.clone()
    };
    engines[2].load_state(&bytes).unwrap();
    assert!(Arc::ptr_eq(&floor(&engines[0]), &floor(&engines[2])));
    for at in [0, 1, 0] {
        engines[at].load_state(&bytes).unwrap();
        engines.remove(at);
    }
    assert_eq!(registry.counts(), Default::default());
}

#[test]
fn worlds_that_share_a_floor_may_differ_in_their_props() {
    let (registry, bare) = (Registry::default(), on_floor([1, 1]));
    let mut furnished = bare.clone();
    add(
        &mut furnished,
        BodyKind::Fixed,
        [0.0; 3],
        WheelDef::polygon(5, 0.2, 0.2).unwrap().collider,
    );
    let _engines = [bare, furnished]
        .map(|world| Engine::new(world, (), Policy::Sealed, Some(&registry)).unwrap());
    assert_eq!((registry.counts().batches, registry.counts().tokens), (2, 3));
}

#[test]
fn assemblies_may_share_a_hull() {
    let (mut world, hull) = (on_floor([1, 1]), WheelDef::polygon(5, 0.2, 0.2).unwrap().collider);
    let [first, _] =
        [0.0, 2.0].map(|x| add(&mut world, BodyKind::Dynamic, [x, 1.0, 0.0], hull.clone()));
    world.add_collider(first, WheelDef::polygon(6, 0.2, 0.2).unwrap().collider).unwrap();
    let mut engine = engine(world, Policy::Sealed);
    assert_eq!(engine.load_state(&engine.to_bytes().unwrap()), Ok(()));
}

#[test]
fn equal_worlds_have_equal_states_whether_or_not_they_share_a_hull() {
    let world = |hulls: [ColliderDef; 3]| {
        let mut world = on_floor([1, 1]);
        for (hull, x) in hulls.into_iter().zip([0.0, 2.0, 4.0]) {
            add(&mut world, BodyKind::Dynamic, [x, 0.4, 0.0], hull);
        }
        world
    };
    let shared = hull(12, 0.0);
    let worlds = [[(); 3].map(|()| shared.clone()), [(); 3].map(|()| hull(12, 0.0))].map(world);
    for policy in [Policy::Sealed, open()] {
        let [mut first, mut second] = worlds.clone().map(|world| engine(world, policy));
        run(&mut first, 9);
        second.load_state(&first.to_bytes().unwrap()).unwrap();
        assert!(first.to_bytes() == second.to_bytes());
        run(&mut second, 9);
        first.load_state(&second.to_bytes().unwrap()).unwrap();
        assert!(first.to_bytes() == second.to_bytes());
    }
}

#[test]
fn the_inline_form_needs_no_registry() {
    let mut engine = busy_yard(Policy::Sealed);
    let mut copy = world_from_inline(&world_to_inline(&engine.world).unwrap()).unwrap();
    assert_eq!(engine.world.step(), copy.step());
    assert_eq!(world_to_inline(&copy), world_to_inline(&engine.world));
}

#[test]
fn a_diff_names_the_body_the_field_and_both_values() {
    let first = busy_yard(Policy::Sealed);
    let mut second = first.clone();
    let (pusher, arm) =
        (first.world.bodies().nth(5).unwrap().0, first.world.joints().last().unwrap().0);
    second
        .world
        .set_velocity(pusher, Velocity::linear(Vec3::new(-0.0, 0.0, 1.0_f32.next_up())))
        .unwrap();
    second.world.remove_joint(arm).unwrap();
    second.game.1.push(2.0);

    let [a, b] = [&first, &second].map(|engine| engine.to_bytes().unwrap());
    let expected = [
        "body 5 velocity.linear_mps.x: 0.0 ≠ -0.0",
        "body 5 velocity.linear_mps.z: 1.0 ≠ 1.0000001",
        "joint 2: present ≠ absent",
        "game [1][1]: absent ≠ 2.0",
    ];
    assert_eq!(Vec::from_iter(diff(&a, &b).unwrap().iter().map(ToString::to_string)), expected);
    assert_eq!(diff(&a, &a), Ok(Vec::new()));
}
