//! Cars that are stuck, overturned or driving the wrong way.

use std::f32::consts::{FRAC_PI_2, PI};

use physics_core::{Pose, Quat, Vec3};
use race::{CarSpec, PartKind, PenaltyCause, PenaltyPhase, Race, RaceDef};
use track_collision::{Course, EntityKind, Fixture, RespawnPoint, RouteKind, Trigger};

use crate::bench::*;
use crate::strip::*;

fn is_put_down(race: &Race) -> bool {
    car(race)
        .penalty()
        .is_some_and(|now| (now.phase, now.frames_left) == (PenaltyPhase::FadingIn, 18))
}

fn pillar(course: &mut Course) {
    course.entities = vec![block(
        EntityKind::Fixed,
        "steel",
        Vec3::new(0.0, 0.1, -5.2),
        Vec3::new(0.3, 0.2, 0.1),
    )];
}

/// A car is left in a pose, 5 m along a strip that has a pillar just beyond.
fn upset(kind: RouteKind, rescues_cars: bool, rotation: Quat, height_m: f32) -> Race {
    let mut source = source();
    pillar(&mut source.course);
    source.course.route.as_mut().unwrap().kind = kind;
    let mut def = RaceDef::new(import(&source), vec![CarSpec::light()]);
    def.rescues_cars = rescues_cars;
    let mut race = Race::new(def).unwrap();
    race.place_car(0, Pose::from_parts(Vec3::new(0.0, height_m, -5.0), rotation), Vec3::ZERO)
        .unwrap();
    race
}

fn upsets() -> [(PenaltyCause, Quat, f32); 4] {
    [
        (PenaltyCause::Stuck, Quat::IDENTITY, STANDING_M),
        (PenaltyCause::Overturned, Quat::from_rotation_z(PI), 0.038),
        (PenaltyCause::Overturned, Quat::from_rotation_z(FRAC_PI_2), 0.058),
        (PenaltyCause::WrongWay, Quat::from_rotation_y(PI), STANDING_M),
    ]
}

#[test]
fn each_upset_is_named_and_the_car_is_put_on_its_wheels_no_further_along_and_finishes() {
    for (cause, rotation, height_m) in upsets() {
        let mut race = upset(RouteKind::Linear, true, rotation, height_m);
        assert!(until(&mut race, is_put_down) < 150);
        let pose = car(&race).primary().pose();
        assert_eq!(car(&race).penalty().unwrap().cause, cause);
        assert!(
            pose.rotation.is_near_identity() && (pose.translation.y - STANDING_M).abs() < 0.001
        );
        assert!(pose.translation.z > -5.1);
        assert!(until(&mut race, |race| car(race).finished_at().is_some()) < 900, "{cause:?}");
    }
}

#[test]
fn a_race_may_turn_rescues_off() {
    for (_, rotation, height_m) in upsets() {
        let outputs = hold(&mut upset(RouteKind::Linear, false, rotation, height_m), 60 * 5, &[]);
        let mut causes =
            outputs.iter().filter_map(|output| Some(output.vehicles[0].penalty?.cause));
        assert!(causes.all(|cause| matches!(cause, PenaltyCause::OffRoute | PenaltyCause::Fall)));
    }
}

#[test]
fn an_open_route_has_no_wrong_way_and_a_stuck_car_is_turned_to_the_finish() {
    let mut backwards = upset(RouteKind::Open, true, Quat::from_rotation_y(PI), STANDING_M);
    assert!(
        hold(&mut backwards, 100, &[]).iter().all(|output| output.vehicles[0].penalty.is_none())
    );
    let mut stuck = upset(RouteKind::Open, true, Quat::IDENTITY, STANDING_M);
    assert!(until(&mut stuck, |race| car(race).finished_at().is_some()) < 900);
}

#[test]
fn on_an_open_route_a_car_is_turned_to_its_next_checkpoint() {
    let mut race = strip(1, |course| {
        course.route.as_mut().unwrap().kind = RouteKind::Open;
        course.checkpoints =
            vec![Trigger::new("Checkpoint_1", Vec3::new(3.0, 0.0, -10.0), Vec3::ONE)];
    });
    race.place_car(
        0,
        Pose::from_parts(Vec3::new(0.0, 0.038, -5.0), Quat::from_rotation_z(PI)),
        Vec3::ZERO,
    )
    .unwrap();
    assert!(until(&mut race, |race| car(race).checkpoints() == 1) < 240);
}

#[test]
fn a_car_that_is_slow_or_cannot_drive_is_left_alone() {
    let crawler = edited("light", |car| first(car, "motor")["torque_ratio"] = 99.into()).unwrap();
    let mut race = strip_with(vec![crawler, CarSpec::light(), CarSpec::light()], |_| {});
    strip_off(&mut race, 1, PartKind::Motor);
    strip_off(&mut race, 2, PartKind::Tyre);
    let outputs = hold(&mut race, 600, &[]);
    assert!(outputs.iter().flat_map(|output| &output.vehicles).all(|car| car.penalty.is_none()));
    assert!((0.25..1.0).contains(&car(&race).progress_m()));
}

#[test]
fn a_wreck_on_a_respawn_point_holds_a_car_up_for_a_second() {
    let mut race = strip(2, |course| {
        course.respawn_points =
            vec![RespawnPoint::new("respawn", Vec3::Z * -9.0, Vec3::NEG_Z, Vec3::Y)];
    });
    strip_off(&mut race, 1, PartKind::Motor);
    put(&mut race, 1, [0.0, -9.0], Vec3::ZERO);
    put(&mut race, 0, [5.0, -7.0], Vec3::ZERO);
    let fell_at = until(&mut race, |race| car(race).penalty().is_some());
    assert_eq!(until(&mut race, is_put_down), fell_at + 78 + 60);
    let wreck = centre(&race, 1);
    until(&mut race, |race| car(race).finished_at().is_some());
    assert!(centre(&race, 1).distance(wreck) < 0.001);
}

#[test]
fn a_car_whose_lane_a_wreck_blocks_is_put_in_the_next() {
    let def = RaceDef::new(
        Fixture::Oval.track(Some(2)).unwrap(),
        vec![CarSpec::light(), CarSpec::heavy()],
    );
    let mut race = Race::new(def.with_laps(1)).unwrap();
    let ahead = car(&race).primary().pose() * Pose::from_translation(Vec3::NEG_Z * 0.25);
    [PartKind::Motor, PartKind::Tyre].into_iter().for_each(|kind| strip_off(&mut race, 1, kind));
    race.place_car(1, ahead, Vec3::ZERO).unwrap();
    until(&mut race, is_put_down);
    let across_m = (centre(&race, 0) - ahead.translation).dot(race.route().start().right());
    assert!((across_m - 0.18).abs() < 0.01, "{across_m}");
    assert!(until(&mut race, |race| car(race).finished_at().is_some()) < 1200);
}
