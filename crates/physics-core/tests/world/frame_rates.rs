use physics_core::*;

use crate::stage::*;

const RATES: [u32; 6] = [15, 24, 30, 50, 144, 240];

fn at_rate(rate: u32) -> World {
    World::new(Settings::default().with_frame_rate(rate)).unwrap()
}

#[test]
fn a_second_is_the_same_fall_push_and_move_at_every_rate() {
    for rate in RATES {
        let mut world = at_rate(rate);
        let stone = Thing::add(&mut world, dynamic([0.0; 3], [0.0; 3]), ball(0.5, 2.0));
        let lift = Thing::add(&mut world, kinematic([9.0, 0.0, 0.0]), ball(0.5, 1.0));
        for frame in 1..=rate {
            world.add_force(stone.body, Vec3::Z * 6.0).unwrap();
            world
                .set_target(
                    lift.body,
                    Pose::from_translation(Vec3::new(9.0, 2.0 * frame as f32 / rate as f32, 0.0)),
                )
                .unwrap();
            run(&mut world, 1);
        }
        assert!(stone.position(&world).distance(Vec3::new(0.0, -G, 3.0) / 2.0) < 1e-3, "{rate}");
        assert_near(lift.velocity(&world).y, 2.0, 1e-3);
    }
}

#[test]
fn a_stack_stands_and_sleeps_after_half_a_second_and_a_bullet_is_stopped_at_every_rate() {
    for rate in RATES {
        let mut world = at_rate(rate);
        floor(&mut world, Surface::default());
        let stack = [0.5, 1.5, 2.5, 3.5].map(|height_m| {
            Thing::add(&mut world, dynamic([0.0, height_m, 0.0], [0.0; 3]), cuboid([1.0; 3], 1.0))
        });
        let bullet =
            Thing::add(&mut world, dynamic([9.0, 9.0, 0.0], [0.0, -100.0, 0.0]), ball(0.05, 0.1));
        run(&mut world, rate * 4 / 10);
        assert!(!world.body(stack[3].body).unwrap().is_asleep(), "{rate}");
        run(&mut world, rate * 4 / 10);
        assert!(world.awake_bodies().is_empty(), "{rate}");
        assert_near(stack[3].position(&world).y, 3.5, 0.001);
        assert_near(bullet.position(&world).y, 0.05, 0.001);
    }
}

#[test]
fn a_rate_beyond_the_limits_is_refused() {
    for rate in [0, 14, 241] {
        assert!(matches!(
            World::new(Settings::default().with_frame_rate(rate)),
            Err(Error::OutOfRange { .. })
        ));
    }
}
