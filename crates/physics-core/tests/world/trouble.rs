//! Bodies in trouble take short sub-steps apart from the rest, and must still meet them.

use physics_core::*;

use crate::stage::*;

/// A ball that hits a fixed wall at x = 1 in the first frame, and comes back as fast.
fn add_ricochet(world: &mut World, z: f32) -> Thing {
    let lively = Surface::new(0.0, 1.0);
    let wall = cuboid([0.1, 1.0, 1.0], 0.0).with_surface(lively);
    Thing::add(world, fixed().at(Vec3::new(1.06, 0.0, z)), wall);
    let shot = ball(0.01, 0.01).with_surface(lively);
    Thing::add(world, dynamic([0.9, 0.0, z], [100.0, 0.0, 0.0]), shot)
}

#[test]
fn a_far_hit_adds_no_work_for_calm_bodies() {
    let patches = |boxes: u8, has_hit: bool| {
        let mut world = earth(0.1);
        floor(&mut world, Surface::default());
        for number in 0..boxes {
            let place = [0.2 * f32::from(number), 0.05, 0.3];
            Thing::add(&mut world, dynamic(place, [0.0; 3]), cuboid([0.1; 3], 1.0));
        }
        if has_hit {
            add_ricochet(&mut world, 30.0);
        }
        let stats = world.step().unwrap();
        assert_eq!(stats.sub_steps > 2, has_hit);
        stats.patches
    };
    assert_eq!(patches(20, true), patches(20, false) + patches(0, true));
}

#[test]
fn a_ricochet_hits_a_body_that_was_calm_when_the_frame_began() {
    // Nearer or further, it is reached in the first half of the frame or in the second.
    for x in [0.8, 0.6, 0.4, 0.2, 0.0, -0.3] {
        let mut world = space(0.1);
        let shot = add_ricochet(&mut world, 0.0);
        let dull = Surface::new(0.0, 0.0);
        let plate = cuboid([0.002, 0.1, 0.1], 0.09).with_surface(dull);
        let target = Thing::add(&mut world, dynamic([x, 0.0, 0.0], [0.0; 3]), plate);
        run(&mut world, 1);
        assert!(shot.position(&world).x > target.position(&world).x, "it passed {x}");
        // A tenth of the mass, at 100 m/s, with a restitution of 0.5.
        assert_near(target.velocity(&world).x, -15.0, 0.5);
    }
}

#[test]
fn a_plate_is_not_pressed_through_the_floor_by_a_ball_a_hundred_times_as_heavy() {
    for speed_mps in [0.5, 1.0, 3.0, 6.0] {
        for case in (0..16_u8).map(f32::from) {
            let mut world = earth(0.1);
            floor(&mut world, Surface::default());
            let lying = dynamic([0.3, 0.002, 0.3], [0.0; 3]);
            let plate = Thing::add(&mut world, lying, cuboid([0.04, 0.004, 0.04], 0.003));
            let rolling = Velocity {
                linear_mps: Vec3::X * speed_mps,
                angular_rad_s: Vec3::NEG_Z * speed_mps / 0.03,
            };
            let start = dynamic([0.22 - 0.002 * case, 0.03, 0.282 + 0.0012 * case], [0.0; 3]);
            Thing::add(&mut world, start.with_velocity(rolling), ball(0.03, 0.3));
            run(&mut world, 20);
            assert!(plate.position(&world).y > 0.0, "case {case} at {speed_mps} m/s");
        }
    }
}
