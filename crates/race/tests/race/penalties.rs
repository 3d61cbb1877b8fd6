//! Falls, kill zones and leaving the route.

use physics_core::{Pose, Quat, Vec3};
use race::{CarSpec, PartKind, PenaltyCause, PenaltyPhase, Race, RaceDef, Skill};
use track_collision::{Gravity, RespawnPoint, RouteKind, Trigger};

use crate::bench::*;
use crate::strip::*;

fn phase(race: &Race) -> Option<PenaltyPhase> {
    car(race).penalty().map(|penalty| penalty.phase)
}

fn cause(race: &Race) -> Option<PenaltyCause> {
    car(race).penalty().map(|penalty| penalty.cause)
}

fn respawn_point(z: f32) -> RespawnPoint {
    RespawnPoint::new("respawn", Vec3::Z * z, Vec3::NEG_Z, Vec3::Y)
}

#[test]
fn a_fallen_car_is_back_on_the_grid_after_78_frames_and_free_after_96() {
    let mut source = source();
    source.nodes.push(floor("cellar", [-1.0, 1.0], [-1.0, 1.0], -1.0));
    let mut race = Race::new(RaceDef::new(import(&source), vec![CarSpec::light()])).unwrap();
    race.break_part(0, part(&race, 0, "ram")).unwrap();
    put(&mut race, 0, [5.0, -10.0], Vec3::ZERO);
    let fell_at = until(&mut race, |race| {
        assert_eq!(cause(race), (centre(race, 0).y < -6.0).then_some(PenaltyCause::Fall));
        cause(race).is_some()
    });
    let charge_pct = car(&race).charge_pct();

    hold(&mut race, 60, &[Skill::Boost]);
    let stopped = centre(&race, 0);
    assert_eq!(phase(&race), Some(PenaltyPhase::FadingOut));
    run(&mut race, 17);
    assert!(centre(&race, 0).distance(stopped) < 1e-4);
    run(&mut race, 1);
    assert!(
        car(&race).primary().pose().translation.distance(Vec3::Y * 0.05) < 1e-6
            && car(&race).speed_mps() == 0.0
    );

    assert_eq!(until(&mut race, |race| phase(race).is_none()), fell_at + 96);
    assert!(car(&race).primary().pose().translation.distance(Vec3::Y * 0.05) < 1e-4);
    assert!(car(&race).charge_pct() == charge_pct && state(&race, 0, "ram").broken.is_some());
    until(&mut race, |race| car(race).finished_at().is_some());
}

#[test]
fn a_car_waits_while_its_place_is_taken() {
    let mut race =
        strip(2, |course| course.respawn_points = vec![respawn_point(-2.0), respawn_point(-9.0)]);
    strip_off(&mut race, 1, PartKind::Motor);
    put(&mut race, 0, [5.0, -7.0], Vec3::ZERO);
    until(&mut race, |race| phase(race) == Some(PenaltyPhase::FadingOut));
    for _ in 0..40 {
        race.place_car(1, Pose::from_translation(Vec3::new(0.05, 0.04, -9.0)), Vec3::ZERO).unwrap();
        run(&mut race, 1);
    }
    let waiting = car(&race).penalty().unwrap();
    assert_eq!(
        (waiting.phase, waiting.frames_left, waiting.respawn_point),
        (PenaltyPhase::FadingOut, 0, Some(1))
    );

    // Their bounding boxes still overlap.
    let aslant = Pose::from_parts(Vec3::new(0.125, 0.05, -9.15), Quat::from_rotation_y(0.8));
    race.place_car(1, aslant, Vec3::ZERO).unwrap();
    run(&mut race, 1);
    assert_eq!(phase(&race), Some(PenaltyPhase::FadingIn));
    assert!(car(&race).primary().pose().translation.distance(Vec3::new(0.0, 0.05, -9.0)) < 1e-6);
}

#[test]
fn a_thin_kill_zone_catches_a_fast_car_which_then_scores_nothing() {
    let mut race = strip(1, |course| {
        course.kill_zones = vec![Trigger::new("saw", Vec3::Z * -18.0, Vec3::new(2.0, 2.0, 0.001))]
    });
    put(&mut race, 0, [0.0, -17.0], Vec3::NEG_Z * 30.0);
    until(&mut race, |race| cause(race) == Some(PenaltyCause::KillZone));
    let speed_mps = car(&race).speed_mps();
    run(&mut race, 30);
    assert!(
        (0.4..0.5).contains(&(car(&race).speed_mps() / speed_mps)) && centre(&race, 0).z < -21.0
    );
    until(&mut race, |race| phase(race).is_none());
    assert!(
        car(&race).laps() == 0 && car(&race).progress_m() < 18.6 && centre(&race, 0).z.abs() < 0.01
    );
}

/// A car leaves the middle of a route 2 m wide, at an angle to the left.
fn veering(kind: RouteKind, height_m: f32) -> Race {
    let mut race = strip(1, |course| course.route.as_mut().unwrap().kind = kind);
    let pose = Pose::from_parts(Vec3::new(-0.5, height_m, -5.0), Quat::from_rotation_y(0.5));
    race.place_car(0, pose, pose.rotation * Vec3::NEG_Z * 4.0).unwrap();
    race
}

#[test]
fn a_car_off_the_route_goes_back_to_where_it_left_and_faces_along_it() {
    let (mut race, mut legal) = (veering(RouteKind::Linear, STANDING_M), Vec3::ZERO);
    until(&mut race, |race| {
        legal = if cause(race).is_none() { centre(race, 0) } else { legal };
        cause(race) == Some(PenaltyCause::OffRoute)
    });
    assert!(legal.x > -1.0 && centre(&race, 0).x < -0.999);
    run(&mut race, 78);
    assert!(
        centre(&race, 0).distance(legal) < 0.001
            && car(&race).primary().pose().rotation.is_near_identity()
    );
}

#[test]
fn neither_an_open_track_nor_the_air_has_a_corridor() {
    for (mut race, frames) in
        [(veering(RouteKind::Open, STANDING_M), 50), (veering(RouteKind::Linear, 2.0), 35)]
    {
        assert!(
            hold(&mut race, frames, &[]).iter().all(|output| output.vehicles[0].penalty.is_none())
        );
        assert!(centre(&race, 0).x < -1.3);
    }
}

#[test]
fn a_car_that_comes_back_while_it_slows_is_let_off_at_its_speed() {
    let mut race = strip(1, |_| {});
    let pose = Pose::from_parts(Vec3::new(1.4, STANDING_M, -5.0), Quat::from_rotation_y(0.5));
    race.place_car(0, pose, pose.rotation * Vec3::NEG_Z * 4.0).unwrap();
    let began_at = until(&mut race, |race| cause(race).is_some());
    let frames = until(&mut race, |race| cause(race).is_none()) - began_at;
    let expected_mps = 4.0 * (1.0 - frames as f32 / 60.0);
    assert!(
        frames < 30
            && centre(&race, 0).x < 1.0
            && (car(&race).speed_mps() - expected_mps).abs() < 0.25
    );
}

#[test]
fn gravity_decides_which_way_is_a_fall() {
    let mut race = strip(1, |course| {
        course.gravity = Gravity::new(Vec3::X * 3.0, 20.0);
        course.route.as_mut().unwrap().kind = RouteKind::Open;
    });
    run(&mut race, 6);
    assert!(velocity(&race, 0).distance(Vec3::X * 2.0) < 0.05);
    until(&mut race, |race| cause(race) == Some(PenaltyCause::Fall));
    assert!((9.0..9.4).contains(&centre(&race, 0).x));
}

#[test]
fn a_finished_car_that_drives_off_the_end_is_parked() {
    let mut race = strip(1, |_| {});
    put(&mut race, 0, [0.0, -19.0], Vec3::NEG_Z * 6.0);
    until(&mut race, |race| centre(race, 0).y < -5.0);
    let parked = centre(&race, 0);
    run(&mut race, 200);
    assert!(car(&race).penalty().is_none() && centre(&race, 0).distance(parked) < 0.01);
}
