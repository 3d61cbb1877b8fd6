use physics_core::*;

use crate::stage::*;

/// A 2 kg block on the floor, both of friction 0.5.
fn block(speed_mps: f32) -> (World, Thing, Thing) {
    let mut world = earth(1.0);
    let ground = floor(&mut world, Surface::default());
    let body = dynamic([0.0, 0.1, 0.3], [speed_mps, 0.0, 0.0]);
    let block = Thing::add(&mut world, body, cuboid([0.6, 0.2, 0.6], 2.0));
    (world, ground, block)
}

#[test]
fn a_sliding_block_reports_its_weight_and_its_friction() {
    let (mut world, ground, block) = block(4.0);
    run(&mut world, 20);
    let before_mps = block.velocity(&world).x;
    world.step().unwrap();

    let [contact] = world.contacts() else { panic!("{:?}", world.contacts()) };
    let weight_ns = 2.0 * G * FRAME_S;
    assert_eq!((contact.colliders, contact.started), ([ground.collider, block.collider], false));
    assert!(contact.normal.distance(Vec3::Y) < 1e-5);
    assert_near(contact.point.y, 0.0, 0.001);
    assert_near(contact.normal_impulse_ns, weight_ns, 0.01 * weight_ns);
    assert!(contact.friction_impulse_ns.distance(Vec3::NEG_X * 0.5 * weight_ns) < 0.01 * weight_ns);
    assert_near(contact.slip_speed_mps, before_mps, 0.5 * G * FRAME_S * 1.01);

    run(&mut world, 60);
    assert_near(block.position(&world).x, 4.0 * 4.0 / (2.0 * 0.5 * G), 0.02);
}

#[test]
fn a_ball_bounces_by_its_restitution_and_reports_its_approach() {
    let mut world = earth(1.0);
    floor(&mut world, Surface::new(0.5, 0.6));
    let rubber = ball(0.1, 1.0).with_surface(Surface::new(0.5, 1.0));
    let falling = Thing::add(&mut world, dynamic([0.2, 2.1, 0.3], [0.0; 3]), rubber);
    while world.contacts().is_empty() {
        world.step().unwrap();
    }
    let (contact, arrival_mps) = (world.contacts()[0], (2.0 * G * 2.0).sqrt());
    assert!(contact.started);
    assert_near(contact.closing_speed_mps(), arrival_mps, 0.1);
    assert_near(contact.normal_impulse_ns, 1.8 * arrival_mps, 0.25);
    while falling.velocity(&world).y > 0.0 {
        world.step().unwrap();
    }
    assert_near(falling.position(&world).y - 0.1, 0.8 * 0.8 * 2.0, 0.04);
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    let mut world = earth(0.1);
    floor(&mut world, Surface::default());
    let marble =
        Thing::add(&mut world, dynamic([-15.0, 0.01, 0.3], [7.0, 0.0, 0.0]), ball(0.01, 0.01));
    run(&mut world, 60);
    assert_near(marble.velocity(&world).x, 5.0, 0.02);
    assert_near(marble.spin(&world).z, -500.0, 3.0);
}

#[test]
fn a_stack_stands_still_and_each_contact_bears_what_is_above_it() {
    for size_m in [0.02, 1.0] {
        let mut world = earth(if size_m < 1.0 { 0.1 } else { 1.0 });
        floor(&mut world, Surface::default());
        let stack = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5].map(|level| {
            Thing::add(
                &mut world,
                dynamic([0.0, level * size_m, 0.0], [0.0; 3]),
                cuboid([size_m; 3], 1.0),
            )
        });
        run(&mut world, 300);
        assert_near(stack[5].position(&world).distance(Vec3::Y * 5.5 * size_m), 0.0, 0.001);
        assert!(stack[5].velocity(&world).length() < 0.002);
        assert!(world.contacts().iter().map(|contact| contact.colliders).is_sorted());
        assert_eq!(world.contacts().len(), 6);
        for (contact, boxes_above) in world.contacts().iter().zip([6.0, 5.0, 4.0, 3.0, 2.0, 1.0]) {
            assert_near(contact.normal_impulse_ns / (G * FRAME_S), boxes_above, 0.05);
        }
    }
}

struct Adjust<F>(F);

impl<F: Fn(&mut ContactSurface)> ContactRules for Adjust<F> {
    fn adjust(&self, surface: &mut ContactSurface) {
        self.0(surface);
    }
}

#[test]
fn rules_can_lay_ice_on_part_of_a_floor() {
    let (mut world, _, block) = block(4.0);
    let ice = Adjust(|surface: &mut ContactSurface| {
        surface.friction *= f32::from(surface.point().x > 3.0);
    });
    for _ in 0..30 {
        world.step_with(&ice).unwrap();
    }
    assert_near(block.velocity(&world).x, 4.0, 0.001);
    for _ in 0..90 {
        world.step_with(&ice).unwrap();
    }
    assert_near(block.velocity(&world).x, 0.0, 0.001);
}

#[test]
fn a_belt_brings_a_block_to_its_speed_and_no_further() {
    let (mut world, _, block) = block(0.0);
    let belt =
        Adjust(|surface: &mut ContactSurface| surface.surface_velocities_mps[0] = Vec3::Z * 2.0);
    for frame in 1..=60u8 {
        world.step_with(&belt).unwrap();
        assert_near(
            block.velocity(&world).z,
            (0.5 * G * FRAME_S * f32::from(frame)).min(2.0),
            0.03,
        );
    }
    assert!(world.contacts()[0].slip_speed_mps < 0.001);
}

#[test]
fn a_bad_adjustment_fails_the_step_and_changes_nothing() {
    let (mut world, ..) = block(1.0);
    let before = world.exact_hash();
    let result =
        world.step_with(&Adjust(|surface: &mut ContactSurface| surface.friction = f32::NAN));
    assert_eq!(result, Err(Error::NotFinite { what: "a contact's friction" }));
    assert_eq!(world.exact_hash(), before);
}

#[test]
fn filters_rules_and_disabling_each_let_a_block_fall() {
    struct Veto;
    impl ContactRules for Veto {
        fn may_touch(&self, _: [ColliderId; 2]) -> bool {
            false
        }
    }
    let falls = |edit: &dyn Fn(&mut World, Thing), rules: &dyn ContactRules| {
        let (mut world, ground, block) = block(0.0);
        run(&mut world, 5);
        edit(&mut world, ground);
        for _ in 0..30 {
            world.step_with(rules).unwrap();
        }
        block.position(&world).y < -1.0
    };
    let shy = CollisionFilter { collides_with: 0, ..CollisionFilter::ALL };
    assert!(!falls(&|_, _| {}, &()));
    assert!(falls(&|_, _| {}, &Veto));
    assert!(falls(&|world, ground| world.set_filter(ground.collider, shy).unwrap(), &()));
    assert!(falls(
        &|world, ground| world.set_collider_enabled(ground.collider, false).unwrap(),
        &()
    ));
    assert!(falls(&|world, ground| world.set_body_enabled(ground.body, false).unwrap(), &()));
    assert!(falls(&|world, ground| world.remove_body(ground.body).unwrap(), &()));
}

#[test]
fn a_thin_sensor_sees_a_bullet_in_the_one_frame_that_it_passes() {
    let mut world = space(0.1);
    let gate = Thing::add(&mut world, fixed(), cuboid([0.002, 1.0, 1.0], 0.0).into_sensor());
    let bullet =
        Thing::add(&mut world, dynamic([-4.0, 0.0, 0.0], [100.0, 0.0, 0.0]), ball(0.004, 0.01));
    for frame in 1..=5 {
        world.step().unwrap();
        let touches: Vec<_> =
            world.sensor_touches().iter().map(|t| (t.sensor, t.collider)).collect();
        assert_eq!(
            touches,
            Vec::from_iter((frame == 3).then_some((gate.collider, bullet.collider)))
        );
    }
    assert_eq!(bullet.velocity(&world), Vec3::X * 100.0);
}

#[test]
fn a_kinematic_lift_lands_on_its_targets_and_carries_its_load() {
    let mut world = earth(1.0);
    let lift =
        Thing::add(&mut world, BodyDef::new(BodyKind::Kinematic), cuboid([4.0, 0.2, 4.0], 0.0));
    let load = Thing::add(&mut world, dynamic([0.0, 0.35, 0.0], [0.0; 3]), cuboid([0.5; 3], 10.0));
    for frame in 1..=120u8 {
        let seconds = f32::from(frame) * FRAME_S;
        let target = Vec3::new(0.5, 0.25, 0.0) * seconds * seconds;
        world.set_target(lift.body, Pose::from_translation(target)).unwrap();
        world.step().unwrap();
        assert_eq!(lift.position(&world), target);
    }
    assert!(load.position(&world).distance(Vec3::new(2.0, 1.35, 0.0)) < 0.01);
}

#[test]
fn a_target_gives_its_velocity_at_once() {
    let mut world = earth(1.0);
    let lift = world.add_body(BodyDef::new(BodyKind::Kinematic)).unwrap();
    for (y, speed_mps) in [(0.1, 6.0), (0.15, 3.0), (0.15, 0.0)] {
        world.set_target(lift, Pose::from_translation(Vec3::Y * y)).unwrap();
        assert_near(world.body(lift).unwrap().velocity().linear_mps.y, speed_mps, 1e-4);
        run(&mut world, 1);
    }
}
