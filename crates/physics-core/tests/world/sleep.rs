//! What rests falls asleep, and wakes when it must.

use physics_core::*;

use crate::stage::*;

/// Long enough to settle and then fall asleep.
const NAP_FRAMES: u32 = 60;

fn is_asleep(world: &World, thing: Thing) -> bool {
    world.body(thing.body).unwrap().is_asleep()
}

fn cube(world: &mut World, position: [f32; 3]) -> Thing {
    Thing::add(world, dynamic(position, [0.0; 3]), cuboid([1.0; 3], 1.0))
}

/// A shelf of this kind whose top is at y = 0, and two cubes asleep on it.
fn stack_on(kind: BodyKind) -> (World, Thing, [Thing; 2]) {
    let mut world = earth(1.0);
    let shelf = BodyDef::new(kind).at(Vec3::NEG_Y * 0.5);
    let shelf = Thing::add(&mut world, shelf, cuboid([4.0, 1.0, 4.0], 10.0));
    if kind == BodyKind::Dynamic {
        Thing::add(&mut world, fixed().at(Vec3::NEG_Y * 1.5), cuboid([9.0, 1.0, 9.0], 0.0));
    }
    let stack = [0.5, 1.5].map(|y| cube(&mut world, [0.0, y, 0.0]));
    run(&mut world, NAP_FRAMES);
    assert!(stack.iter().all(|&cube| is_asleep(&world, cube)) && world.awake_bodies().is_empty());
    (world, shelf, stack)
}

#[test]
fn a_sleeping_stack_costs_nothing_and_still_reports_its_weight() {
    let (mut world, _, [_, top]) = stack_on(BodyKind::Fixed);
    let (pose, stats) = (top.pose(&world), world.step().unwrap());
    assert_eq!(
        (stats.bodies, stats.patches, top.pose(&world), top.velocity(&world)),
        (0, 0, pose, Vec3::ZERO)
    );
    assert_eq!((world.contacts().len(), world.awake_contacts().len()), (2, 0));
    for (contact, cubes) in world.contacts().iter().zip([2.0, 1.0]) {
        assert_near(contact.normal_impulse_ns, cubes * G * FRAME_S, 0.002);
    }

    world.wake(top.body).unwrap();
    assert_eq!((world.awake_bodies().len(), world.contacts().len()), (2, 2));
    assert_eq!(world.step().unwrap().bodies, 2);
    assert!(world.contacts().iter().all(|contact| !contact.started));
    assert!(top.velocity(&world).length() < 1e-3, "it wakes with the forces that held it");
}

#[test]
fn a_stack_falls_when_what_holds_it_up_is_moved_disabled_or_removed() {
    const NOTHING: CollisionFilter = CollisionFilter { member_of: 0, collides_with: 0 };
    type Edit = fn(&mut World, Thing) -> Result<(), Error>;
    let edits: [Edit; 6] = [
        |world, shelf| world.set_pose(shelf.body, Pose::from_translation(Vec3::X * 50.0)),
        |world, shelf| world.set_body_enabled(shelf.body, false),
        |world, shelf| world.remove_body(shelf.body),
        |world, shelf| world.set_filter(shelf.collider, NOTHING),
        |world, shelf| world.set_collider_enabled(shelf.collider, false),
        |world, shelf| world.remove_collider(shelf.collider),
    ];
    for kind in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic] {
        // A dynamic body cannot do without its only collider.
        for edit in &edits[..if kind == BodyKind::Dynamic { 4 } else { 6 }] {
            let (mut world, shelf, [_, top]) = stack_on(kind);
            edit(&mut world, shelf).unwrap();
            run(&mut world, 12);
            assert_near(top.velocity(&world).y, -G * 0.2, 0.01);
        }
    }
}

#[test]
fn a_stack_rides_a_shelf_that_starts_to_move_however_slowly() {
    for speed_mps in [-1.0, -0.001, 0.001, 1.0] {
        let (mut world, shelf, [_, top]) = stack_on(BodyKind::Kinematic);
        world.set_velocity(shelf.body, Velocity::linear(Vec3::Y * speed_mps)).unwrap();
        run(&mut world, 5 * FRAMES_PER_SECOND);
        assert_near(top.position(&world).y, 1.5 + 5.0 * speed_mps, 0.001);
    }
}

#[test]
fn a_body_on_one_mesh_of_a_group_falls_when_that_mesh_is_disabled() {
    // It is awake and its manifold is kept, or it is asleep.
    for frames in [10, NAP_FRAMES] {
        let mut world = earth(1.0);
        let ground = world.add_body(fixed()).unwrap();
        let [_, under] = [20.0, 0.0].map(|x| {
            let mut def = ColliderDef::new(tiles([4, 4], 1.0)).at(Vec3::X * x);
            def.mesh_group = std::num::NonZeroU32::new(1);
            world.add_collider(ground, def).unwrap()
        });
        let cube = cube(&mut world, [0.0, 0.5, 0.0]);
        run(&mut world, frames);
        world.set_collider_enabled(under, false).unwrap();
        run(&mut world, 12);
        assert_near(cube.velocity(&world).y, -G * 0.2, 0.01);
    }
}

#[test]
fn a_hanging_body_wakes_when_its_hook_moves_or_its_joint_goes() {
    type Edit = fn(&mut World, BodyId, JointId) -> Result<(), Error>;
    let edits: [Edit; 4] = [
        |world, hook, _| world.set_pose(hook, Pose::from_translation(Vec3::NEG_Y * 0.5)),
        |world, hook, _| world.set_body_enabled(hook, false),
        |world, hook, _| world.remove_body(hook),
        |world, _, joint| world.remove_joint(joint),
    ];
    for (kind, edit) in [BodyKind::Fixed, BodyKind::Kinematic]
        .into_iter()
        .flat_map(|kind| edits.map(|edit| (kind, edit)))
    {
        let mut world = earth(1.0);
        let (hook, lamp) =
            (world.add_body(BodyDef::new(kind)).unwrap(), cube(&mut world, [0.0, -3.0, 0.0]));
        let cord = (lamp.body, Pose::from_translation(Vec3::Y * 3.0));
        let joint = world
            .add_joint(JointDef::new(JointKind::Spherical, (hook, Pose::IDENTITY), cord))
            .unwrap();
        run(&mut world, NAP_FRAMES);
        assert!(is_asleep(&world, lamp));
        edit(&mut world, hook, joint).unwrap();
        run(&mut world, 30);
        assert!(lamp.position(&world).y < -3.49);
    }
}

#[test]
fn nothing_sleeps_in_the_air_or_while_it_drifts_or_is_driven() {
    let mut faint = World::new(Settings::default().with_gravity(Vec3::NEG_Y * 1e-4)).unwrap();
    let falling = cube(&mut faint, [0.0; 3]);
    run(&mut faint, 10 * FRAMES_PER_SECOND);
    assert_near(falling.position(&faint).y, -0.005, 1e-5);

    let mut world = space(1.0);
    let drifting = Thing::add(&mut world, dynamic([0.0; 3], [1e-4, 0.0, 0.0]), ball(0.5, 1.0));
    let (floating, hand, wall) = (
        cube(&mut world, [0.0, 9.0, 0.0]),
        cube(&mut world, [0.0, 20.0, 0.0]),
        world.add_body(fixed()).unwrap(),
    );
    let hinge =
        JointDef::new(JointKind::Revolute, (wall, hand.pose(&world)), (hand.body, Pose::IDENTITY));
    world.add_joint(hinge.with_motor(Motor::new(1e-3, 1.0))).unwrap();
    run(&mut world, 10 * FRAMES_PER_SECOND);
    assert_near(drifting.position(&world).x, 1e-3, 1e-6);
    assert_near(hand.pose(&world).rotation.to_scaled_axis().x, 0.01, 1e-4);
    assert!(is_asleep(&world, floating));
}

#[test]
fn one_body_that_may_not_sleep_keeps_its_island_awake() {
    let (mut world, _, [bottom, top]) = stack_on(BodyKind::Fixed);
    world.set_may_sleep(top.body, false).unwrap();
    run(&mut world, 3 * NAP_FRAMES);
    assert!(!is_asleep(&world, bottom) && !world.body(top.body).unwrap().may_sleep());
    world.set_may_sleep(top.body, true).unwrap();
    run(&mut world, NAP_FRAMES);
    assert!(is_asleep(&world, bottom));
}

#[test]
fn a_push_wakes_a_body_and_an_edit_that_changes_nothing_does_not() {
    let (mut world, shelf, [bottom, top]) = stack_on(BodyKind::Kinematic);
    world.add_force(top.body, Vec3::ZERO).unwrap();
    world.set_velocity(top.body, Velocity::default()).unwrap();
    world.set_body_enabled(shelf.body, true).unwrap();
    world.cast_ray(Vec3::Y * 9.0, Vec3::ZERO, |_, _| true).unwrap().unwrap();
    assert!(is_asleep(&world, top));
    world.apply_impulse(top.body, Vec3::Y).unwrap();
    assert!(!is_asleep(&world, bottom));
    run(&mut world, 1);
    assert_near(top.velocity(&world).y, 1.0 - G * FRAME_S, 1e-3);
}

#[test]
fn a_blow_passes_along_sleepers_as_it_does_along_those_that_are_awake() {
    for speed_mps in [1.0, 10.0, 100.0] {
        let mut world = space(1.0);
        let lively = || ball(0.5, 1.0).with_surface(Surface::new(0.0, 1.0));
        let row = [0.0, 1.3, 2.6]
            .map(|x| Thing::add(&mut world, dynamic([x, 0.0, 0.0], [0.0; 3]), lively()));
        run(&mut world, NAP_FRAMES);
        assert!(world.awake_bodies().is_empty());
        Thing::add(&mut world, dynamic([-1.4, 0.0, 0.0], [speed_mps, 0.0, 0.0]), lively());
        for _ in 0..2 * FRAMES_PER_SECOND {
            run(&mut world, 1);
            assert_near(momentum(&world).x, speed_mps, 1e-3 * speed_mps);
        }
        assert_near(row[2].velocity(&world).x, speed_mps, 0.01 * speed_mps);
    }
}

#[test]
fn a_sensor_feels_a_sleeper_for_just_as_long_as_it_is_there() {
    for kind in [BodyKind::Fixed, BodyKind::Kinematic] {
        let (mut world, _, [_, top]) = stack_on(BodyKind::Fixed);
        let goal = Thing::add(
            &mut world,
            BodyDef::new(kind).at(Vec3::Y * 2.0),
            ball(0.3, 0.0).into_sensor(),
        );
        for _ in 0..2 * NAP_FRAMES {
            run(&mut world, 1);
            let [touch] = world.sensor_touches() else { panic!("{:?}", world.sensor_touches()) };
            assert_eq!((touch.sensor, touch.collider), (goal.collider, top.collider));
        }
        assert!(world.awake_bodies().is_empty());
        if kind == BodyKind::Kinematic {
            world.set_velocity(goal.body, Velocity::linear(Vec3::Y * 9.0)).unwrap();
        } else {
            world.set_pose(top.body, Pose::from_translation(Vec3::new(1.5, 0.5, 0.0))).unwrap();
        }
        run(&mut world, 5);
        assert_eq!(world.sensor_touches(), []);
    }
}

/// It switches a trapdoor, or a belt.
struct Switch {
    is_open: bool,
    belt_mps: f32,
}

impl ContactRules for Switch {
    fn may_touch(&self, _: [ColliderId; 2]) -> bool {
        !self.is_open
    }

    fn adjust(&self, surface: &mut ContactSurface) {
        surface.surface_velocities_mps[0] = Vec3::X * self.belt_mps;
    }
}

#[test]
fn a_sleeper_wakes_when_the_rules_open_a_trapdoor_or_start_a_belt() {
    for (is_open, belt_mps, expected_mps) in
        [(false, 0.0, Vec3::ZERO), (true, 0.0, Vec3::NEG_Y * G / 2.0), (false, 1.0, Vec3::X)]
    {
        let mut world = earth(1.0);
        slab(&mut world, Surface::default());
        let cube = cube(&mut world, [0.0, 0.5, 0.0]);
        run(&mut world, NAP_FRAMES);
        (0..30).for_each(|_| _ = world.step_with(&Switch { is_open, belt_mps }).unwrap());
        assert!(cube.velocity(&world).distance(expected_mps) < 0.01);
        assert_eq!(is_asleep(&world, cube), expected_mps == Vec3::ZERO);
    }
}

#[test]
fn a_step_that_fails_leaves_asleep_what_it_had_woken() {
    let (mut world, _, [_, top]) = stack_on(BodyKind::Fixed);
    Thing::add(&mut world, dynamic([0.0, 2.6, 0.0], [0.0, -30.0, 0.0]), ball(0.5, 1.0));
    let (mut untouched, hash) = (world.clone(), world.exact_hash());
    assert!(world.step_with(&Switch { is_open: false, belt_mps: f32::NAN }).is_err());
    assert!(is_asleep(&world, top) && world.exact_hash() == hash);
    [&mut world, &mut untouched].into_iter().for_each(|world| run(world, 5));
    assert!(!is_asleep(&world, top) && world.exact_hash() == untouched.exact_hash());
}

#[test]
fn a_mixed_heap_comes_to_rest_and_sleeps() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::default());
    let prism = WheelDef::polygon(9, 0.5, 0.4).unwrap().collider;
    for number in 0..60_u8 {
        let [x, y, z] = [number % 3, number / 9, number / 3 % 3].map(f32::from);
        let pose = Pose::from_parts(
            Vec3::new(1.2 * x + 0.1 * y, 1.0 + 1.3 * y, 1.2 * z),
            Quat::from_scaled_axis(Vec3::new(x, y, z + 0.5)),
        );
        let def = if number % 2 == 0 { prism.clone() } else { cuboid([0.9, 0.5, 0.7], 300.0) };
        Thing::add(&mut world, BodyDef::new(BodyKind::Dynamic).with_pose(pose), def);
    }
    run(&mut world, 20 * FRAMES_PER_SECOND);
    assert_eq!(world.awake_bodies(), []);
}
