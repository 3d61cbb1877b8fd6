//! Restitution of 1.

use physics_core::*;

use crate::stage::*;

fn elastic() -> Surface {
    Surface::new(0.5, 1.0)
}

#[test]
fn a_ball_keeps_its_height() {
    for ground in [slab, floor] {
        let mut world = earth(1.0);
        ground(&mut world, elastic());
        let bouncer = Thing::add(
            &mut world,
            dynamic([0.2, 2.25, 0.3], [0.0; 3]),
            ball(0.25, 1.0).with_surface(elastic()),
        );
        run(&mut world, 20 * FRAMES_PER_SECOND);
        assert_near(energy_j(&world) / G - 0.25, 2.0, 0.2);
        assert!(bouncer.position(&world).y > 0.249);
    }
}

#[test]
fn a_cube_that_falls_flat_gains_no_energy_and_no_spin() {
    for width_m in [0.25, 0.75, 4.0] {
        let mut world = earth(1.0);
        Thing::add(
            &mut world,
            fixed().at(Vec3::NEG_Y),
            cuboid([width_m, 1.0, width_m], 1.0).with_surface(elastic()),
        );
        let cube = Thing::add(
            &mut world,
            dynamic([0.0, 2.0, 0.0], [0.0; 3]),
            cuboid([1.0; 3], 1.0).with_surface(elastic()),
        );
        for _ in 0..3 * FRAMES_PER_SECOND {
            run(&mut world, 1);
            assert_near(energy_j(&world), 2.0 * G, 0.05 * 2.0 * G);
            assert_near(cube.spin(&world).length(), 0.0, 0.05);
        }
    }
}

#[test]
fn an_impact_passes_along_a_row_of_hanging_balls() {
    for gap_m in [0.0, 0.001, 0.01] {
        let mut world = earth(1.0);
        let stand = world.add_body(fixed()).unwrap();
        let balls = [0.0, 1.0, 2.0, 3.0, 4.0].map(|at| {
            let pivot = Vec3::new(0.0, 2.0, at * (0.5 + gap_m));
            let swung = Quat::from_rotation_x(if at == 0.0 { 0.6 } else { 0.0 });
            let start = BodyDef::new(BodyKind::Dynamic)
                .with_pose(Pose::from_parts(pivot + swung * Vec3::NEG_Y * 2.0, swung));
            // Hinged balls rub as they meet, so friction would take its share.
            let bob =
                Thing::add(&mut world, start, ball(0.25, 1.0).with_surface(Surface::new(0.0, 1.0)));
            let ends = [(stand, pivot), (bob.body, Vec3::Y * 2.0)]
                .map(|(body, at)| (body, Pose::from_translation(at)));
            world.add_joint(JointDef::new(JointKind::Revolute, ends[0], ends[1])).unwrap();
            bob
        });
        let (start_j, mut highest_m) = (energy_j(&world), 0.0_f32);
        for _ in 0..2 * FRAMES_PER_SECOND {
            run(&mut world, 1);
            assert_near(energy_j(&world), start_j, 0.05 * start_j);
            highest_m = highest_m.max(balls[4].position(&world).y);
        }
        assert_near(highest_m * G, start_j, 0.05 * start_j);
    }
}
