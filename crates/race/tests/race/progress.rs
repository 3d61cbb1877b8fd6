//! Checkpoints, the finish gate, the end of a race and its standings.

use std::f32::consts::PI;

use physics_core::{Frame, Pose, Quat, Vec3};
use race::{CarSpec, CarStatus, EndReason, Error, Input, InputEvent, PartKind, Race, RaceDef};
use track_collision::{Fixture, Trigger};

use crate::bench::*;
use crate::strip::*;

fn checkpoint(x: f32, z: f32) -> Trigger {
    Trigger::new("checkpoint", Vec3::new(x, 0.0, z), Vec3::new(0.5, 1.0, 1.0))
}

#[test]
fn four_cars_start_at_their_worked_places() {
    let race = strip(4, |_| {});
    for (car, x) in race.cars().zip([-0.27, -0.09, 0.09, 0.27]) {
        assert!(car.primary().pose().translation.distance(Vec3::new(x, 0.05, 0.0)) < 1e-6);
    }
}

#[test]
fn a_car_drives_the_vertical_loop_upside_down_and_its_progress_never_falls() {
    let mut race = Race::new(
        RaceDef::new(Fixture::Loop.track(Some(2)).unwrap(), vec![CarSpec::light(); 2]).with_laps(1),
    )
    .unwrap();
    let (mut last, mut inverted) = ((0, 0.0), 0);
    until(&mut race, |race| {
        let (car, up) = (car(race), car(race).primary().pose().rotation * Vec3::Y);
        let now = (car.laps(), car.progress_m());
        assert!(now >= last && car.penalty().is_none());
        if up.y < -0.9 {
            // It is at the top, on its wheels, and still gaining ground at its own speed.
            assert!(car.primary().centre_of_mass().y > 1.1 && !race.world().contacts().is_empty());
            assert!(((now.1 - last.1) * 60.0 / f64::from(car.speed_mps()) - 1.0).abs() < 0.15);
            inverted += 1;
        }
        last = now;
        race.is_over()
    });
    assert!(inverted >= 10 && race.end().unwrap().reason == EndReason::Completed, "{inverted}");
}

#[test]
fn no_speed_skips_a_checkpoint_or_the_gate() {
    for (speed_mps, start_z) in [(6.0, -8.0), (90.0, -8.0), (190.0, -7.0), (190.0, -8.9)] {
        let mut race = strip(1, |course| {
            course.checkpoints = vec![checkpoint(0.0, -10.0), checkpoint(0.0, -11.1)]
        });
        race.place_car(
            0,
            Pose::from_translation(Vec3::new(0.0, 0.2, start_z)),
            Vec3::NEG_Z * speed_mps,
        )
        .unwrap();
        until(&mut race, |race| centre(race, 0).z < -11.7);
        assert_eq!(car(&race).checkpoints(), 2, "{speed_mps} m/s");
        let frame = until(&mut race, |race| centre(race, 0).z < -20.001);
        assert_eq!(car(&race).finished_at(), Some(Frame(frame)));
    }
}

#[test]
fn a_missed_checkpoint_caps_progress_and_closes_the_gate() {
    // The second lies in the car's way, and cannot be lit before the first.
    let mut race =
        strip(1, |course| course.checkpoints = vec![checkpoint(0.6, -5.0), checkpoint(0.0, -10.0)]);
    until(&mut race, |race| centre(race, 0).z < -20.5);
    assert_eq!(
        (car(&race).checkpoints(), car(&race).progress_m(), car(&race).finished_at()),
        (0, 5.0, None)
    );
}

#[test]
fn a_reverse_crossing_and_a_teleport_score_nothing() {
    let mut race = strip(1, |_| {});
    put(&mut race, 0, [0.0, -20.3], Vec3::ZERO);
    run(&mut race, 1);
    let backwards = Pose::from_parts(Vec3::new(0.0, STANDING_M, -20.3), Quat::from_rotation_y(PI));
    race.place_car(0, backwards, Vec3::Z * 3.0).unwrap();
    until(&mut race, |race| centre(race, 0).z > -19.0);
    assert_eq!(car(&race).laps(), 0);

    put(&mut race, 0, [0.0, -19.9], Vec3::ZERO);
    until(&mut race, |race| centre(race, 0).z < -20.001);
    assert_eq!((car(&race).laps(), race.is_over()), (1, true));
}

#[test]
fn a_car_without_power_may_coast_for_two_seconds_or_rest_for_a_quarter() {
    let end_after = |speed_mps: f32| {
        let mut race = strip(1, |_| {});
        strip_off(&mut race, 0, PartKind::Motor);
        put(&mut race, 0, [0.0, 0.0], Vec3::NEG_Z * speed_mps);
        let mut moved_at = 0;
        let frame = until(&mut race, |race| {
            let spin = car(race).primary().velocity().angular_rad_s.length();
            moved_at = if car(race).speed_mps() >= 0.05 || spin >= 0.1 {
                race.frame().0
            } else {
                moved_at
            };
            race.is_over()
        });
        assert_eq!(
            (race.end().unwrap().reason, race.standings()[0].status),
            (EndReason::Eliminated, CarStatus::Disabled)
        );
        (frame, moved_at)
    };
    assert_eq!(end_after(3.0), (121, 121));
    let (frame, moved_at) = end_after(0.0);
    assert_eq!(frame, moved_at + 15);
}

#[test]
fn standings_go_by_group_and_then_by_distance_and_stop_at_the_time_limit() {
    let mut def = RaceDef::new(import(&source()), vec![CarSpec::light(); 7]);
    def.time_limit_s = 59;
    assert_eq!(Race::new(def.clone()).unwrap_err(), Error::TimeLimit(59));
    def.time_limit_s = 60;
    let mut race = Race::new(def).unwrap();
    for (slot, z) in [-19.0, -5.0, -16.0, -2.0, -3.0, -17.0, -18.0].into_iter().enumerate() {
        put(&mut race, slot, [0.25 * (slot as f32 - 3.0), z], Vec3::ZERO);
    }
    let mut leave = Input::default();
    leave.events.push(InputEvent::Leave);
    run(&mut race, 1);
    strip_off(&mut race, 1, PartKind::Motor);
    strip_off(&mut race, 2, PartKind::Chassis);
    [3, 4].into_iter().for_each(|slot| strip_off(&mut race, slot, PartKind::Tyre));
    race.step(&[leave]).unwrap();

    assert_eq!(until(&mut race, Race::is_over), 3600);
    let result = race.standings();
    use CarStatus::*;
    assert_eq!(
        Vec::from_iter(result.iter().map(|standing| (standing.slot, standing.status))),
        [
            (6, Finished),
            (5, Finished),
            (4, Racing),
            (3, Racing),
            (2, Retired),
            (1, Disabled),
            (0, Quit)
        ]
    );
    assert_eq!(race.end().unwrap().reason, EndReason::TimeLimit);

    strip_off(&mut race, 4, PartKind::Battery);
    put(&mut race, 3, [0.0, -19.99], Vec3::NEG_Z * 5.0);
    run(&mut race, 10);
    assert_eq!(race.standings(), result);
    assert_eq!(race.load_state(&race.to_bytes().unwrap()), Ok(()));
}
