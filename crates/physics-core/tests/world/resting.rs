//! What rests, stays, without the help of sleep.

use physics_core::*;

use crate::stage::*;

#[test]
fn a_cylinder_that_lies_aslant_on_a_box_stays() {
    for yaw_rad in [0.0, 0.3, 0.785, 1.2] {
        let mut world = earth(1.0);
        slab(&mut world, Surface::default());
        let lying = Quat::from_rotation_y(yaw_rad) * Quat::from_rotation_z(90f32.to_radians());
        let start = Pose::from_parts(Vec3::new(0.7, 1.0, -1.3), lying);
        let def = ColliderDef::new(Shape::cylinder(1.0, 2.0).unwrap());
        let log = Thing::add(&mut world, restless(Vec3::ZERO).with_pose(start), def);
        run(&mut world, 20 * FRAMES_PER_SECOND);
        assert_near(log.position(&world).distance(start.translation), 0.0, 0.005);
    }
}

#[test]
fn three_stacked_cubes_stay_for_half_an_hour() {
    for ground in [slab, floor] {
        let mut world = earth(1.0);
        ground(&mut world, Surface::default());
        let places = [[0.0, 0.5, 0.0], [0.05, 1.5, -0.02], [-0.03, 2.5, 0.04]];
        let stack = places
            .map(|place| Thing::add(&mut world, restless(place.into()), cuboid([1.0; 3], 1.0)));
        run(&mut world, 30 * 60 * FRAMES_PER_SECOND);
        assert_near(stack[2].position(&world).distance(places[2].into()), 0.0, 0.001);
    }
}

#[test]
fn cubes_that_are_made_on_one_spot_part_gently() {
    for ground in [slab, floor] {
        let mut world = earth(1.0);
        ground(&mut world, Surface::default());
        let cubes = [(); 10]
            .map(|()| Thing::add(&mut world, dynamic([0.0; 3], [0.0; 3]), cuboid([1.0; 3], 1.0)));
        for _ in 0..10 * FRAMES_PER_SECOND {
            let before = cubes.map(|cube| cube.position(&world));
            run(&mut world, 1);
            for (cube, before) in cubes.iter().zip(before) {
                // One that has been lifted may fall as fast as it likes.
                let moved_mps = (cube.position(&world) - before) / FRAME_S;
                for velocity in [moved_mps, cube.velocity(&world)] {
                    assert!(
                        velocity.y < 5.0 && (velocity.y < -1.0 || velocity.length() < 5.0),
                        "{velocity}"
                    );
                }
            }
        }
        for (at, cube) in cubes.iter().enumerate() {
            assert!(cube.position(&world).y > 0.49);
            assert!(
                cubes[..at]
                    .iter()
                    .all(|other| other.position(&world).distance(cube.position(&world)) > 0.99)
            );
        }
    }
}

#[test]
fn a_cube_rides_a_turntable_without_slipping() {
    let (mut world, grip) = (earth(1.0), Surface::new(0.8, 0.0));
    let turning = BodyDef::new(BodyKind::Kinematic)
        .at(Vec3::NEG_Y * 0.5)
        .with_velocity(Velocity::angular(Vec3::Y));
    let table = Thing::add(
        &mut world,
        turning,
        ColliderDef::new(Shape::cylinder(4.0, 1.0).unwrap()).with_surface(grip),
    );
    let riding = Velocity { linear_mps: Vec3::NEG_Z * 2.0, angular_rad_s: Vec3::Y };
    let start = dynamic([2.0, 0.5, 0.0], [0.0; 3]).with_velocity(riding);
    let cube = Thing::add(&mut world, start, cuboid([1.0; 3], 1.0).with_surface(grip));
    run(&mut world, 60 * FRAMES_PER_SECOND);
    let seat = table.pose(&world).inverse() * cube.position(&world);
    assert_near(seat.distance(Vec3::new(2.0, 1.0, 0.0)), 0.0, 0.01);
}

#[test]
fn a_slow_ball_moves_however_far_out_it_is() {
    for out_m in [0.0, 2000.0, 9000.0] {
        let mut world = space(1.0);
        let drifter =
            Thing::add(&mut world, dynamic([out_m, 0.0, 0.0], [0.05, 0.0, 0.0]), ball(0.5, 1.0));
        run(&mut world, 2 * FRAMES_PER_SECOND);
        assert_near(drifter.position(&world).x - out_m, 0.1, 0.005);
    }
}
