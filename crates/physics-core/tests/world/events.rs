use physics_core::WorldEvent::*;
use physics_core::*;

use crate::stage::*;

/// Each event of so many frames, after the frame that it came in.
fn events_of(world: &mut World, frames: u32) -> Vec<(u32, WorldEvent)> {
    let mut all = Vec::new();
    for _ in 0..frames {
        run(world, 1);
        all.extend(world.events().iter().map(|&event| (world.frame().0, event)));
    }
    all
}

#[test]
fn a_ball_enters_and_leaves_a_sensor_and_lands_when_it_should() {
    let mut world = earth(1.0);
    let ground = slab(&mut world, Surface::default());
    let zone =
        Thing::add(&mut world, fixed().at(Vec3::Y * 5.0), cuboid([2.0; 3], 1.0).into_sensor());
    let ball = Thing::add(&mut world, dynamic([0.0, 10.0, 0.0], [0.0; 3]), ball(0.5, 1.0));
    let frame_after = |fall_m: f32| ((2.0 * fall_m / G).sqrt() / FRAME_S).ceil() as u32;
    let [(entered, SensorEntered(touch)), (left, SensorLeft(same)), landed] =
        events_of(&mut world, 200)[..]
    else {
        panic!()
    };
    assert_eq!((touch.sensor, touch.collider, touch), (zone.collider, ball.collider, same));
    assert_eq!((entered, left), (frame_after(3.5), frame_after(6.5) + 1));
    assert_eq!(landed, (frame_after(9.5), ContactStarted([ground.collider, ball.collider])));
}

#[test]
fn sleep_ends_no_touch_but_every_kind_of_parting_does() {
    let partings: [fn(&mut World, Thing); 4] = [
        |world, cube| world.set_pose(cube.body, Pose::from_translation(Vec3::Y * 50.0)).unwrap(),
        |world, cube| world.remove_body(cube.body).unwrap(),
        |world, cube| world.set_body_enabled(cube.body, false).unwrap(),
        |world, cube| {
            world
                .set_filter(cube.collider, CollisionFilter { member_of: 0, collides_with: 0 })
                .unwrap()
        },
    ];
    for part in partings {
        let mut world = earth(1.0);
        let ground = slab(&mut world, Surface::default());
        Thing::add(&mut world, fixed(), ball(2.0, 1.0).into_sensor());
        let cube =
            Thing::add(&mut world, dynamic([0.0, 0.5, 0.0], [0.0; 3]), cuboid([1.0; 3], 1.0));
        let [(1, ContactStarted(pair)), (1, SensorEntered(touch))] = events_of(&mut world, 60)[..]
        else {
            panic!()
        };
        assert!(world.awake_bodies().is_empty() && pair == [ground.collider, cube.collider]);
        world.wake(cube.body).unwrap();
        assert_eq!(events_of(&mut world, 60), []);
        part(&mut world, cube);
        assert_eq!(
            events_of(&mut world, 30),
            [(121, ContactEnded(pair)), (121, SensorLeft(touch))]
        );
    }
}

#[test]
fn kinematic_bodies_enter_once_whichever_of_them_sleeps() {
    for sleeps in [[true, true], [true, false], [false, true], [false, false]] {
        for mover in 0..2 {
            let mut world = earth(1.0);
            let things = [ball(1.0, 1.0).into_sensor(), ball(0.5, 1.0)]
                .map(|collider| Thing::add(&mut world, kinematic([0.0; 3]), collider));
            things
                .iter()
                .zip(sleeps)
                .for_each(|(thing, may)| world.set_may_sleep(thing.body, may).unwrap());
            assert!(matches!(events_of(&mut world, 90)[..], [(1, SensorEntered(_))]), "{sleeps:?}");
            world.set_velocity(things[mover].body, Velocity::linear(Vec3::X * 4.0)).unwrap();
            let events = events_of(&mut world, 60);
            assert!(matches!(events[..], [(114, SensorLeft(_))]), "{sleeps:?} {mover}: {events:?}");
        }
    }
}

#[test]
fn events_roll_back_with_the_world() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::default());
    Thing::add(&mut world, dynamic([0.0, 0.5, 0.0], [0.0; 3]), ball(0.5, 1.0));
    run(&mut world, 1);
    let saved = world.clone();
    run(&mut world, 1);
    assert_eq!(world.events(), []);
    world.restore(&saved);
    assert!(matches!(world.events(), [ContactStarted(_)]));
}
