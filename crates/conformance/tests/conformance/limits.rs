//! What must hold in a race, measured from poses and geometry.

use std::collections::BTreeSet;

use conformance::gates::{LARGEST_COURSE_BUDGET_BYTES, STATE_BUDGET_BYTES};
use conformance::{Figures, Fleet, Meter, Scene};
use physics_core::{Pose, Quat, Vec3};
use race::{EndReason, Race, RaceDef};
use track_collision::Fixture;

pub(crate) fn races_cleanly(figures: &Figures) -> bool {
    figures.finished == 8 && runs_smoothly(figures)
}

fn runs_smoothly(figures: &Figures) -> bool {
    figures.escaped == 0
        && figures.top_speed_mps >= 5.7
        && figures.penetration_mm.p99 <= 2.0
        && figures.joint_error_mm.p95 <= 0.2
        && figures.state_bytes_max <= STATE_BUDGET_BYTES
}

#[test]
fn cars_in_lanes_finish_at_speed_without_sinking() {
    for scene in [Scene::LANES, Scene::BANKED, Scene::JUNGLE] {
        let figures = scene.run(|_| {}).unwrap();
        assert!(races_cleanly(&figures), "{}: {figures:?}", scene.name);
    }
}

/// The loops are chaotic: a car that yaws as it enters one rubs a tyre on the wall, and may fall.
#[test]
fn nine_cars_in_ten_get_round_the_loops_at_the_first_try() {
    const STARTS: usize = 10;
    let finishers = perturbed_starts(Scene::LOOP.start().unwrap()).take(STARTS).map(|race| {
        let figures = Scene::LOOP.run_from(race, |_| {}).unwrap();
        assert!(runs_smoothly(&figures), "{figures:?}");
        figures.finished
    });
    assert!(10 * finishers.sum::<usize>() >= 9 * 8 * STARTS);
}

pub(crate) fn survives(figures: &Figures) -> bool {
    survives_within(figures, STATE_BUDGET_BYTES)
}

fn survives_within(figures: &Figures, state_bytes: usize) -> bool {
    figures.escaped == 0
        && figures.penetration_mm.max < 5.0
        && figures.joint_error_mm.max < 2.0
        && figures.state_bytes_max <= state_bytes
}

#[test]
fn hard_impacts_let_nothing_through_and_tear_nothing_off() {
    let [pile_up, open_road, skills] =
        [Scene::PILE_UP, Scene::OPEN_ROAD, Scene::SKILLS].map(|scene| {
            let figures = scene.run(|_| {}).unwrap();
            assert!(survives(&figures), "{}: {figures:?}", scene.name);
            figures.hard_impacts
        });
    assert!(pile_up.car >= 4 && open_road.wall + skills.wall > 0);
}

#[test]
fn the_mixed_fleet_fires_breaks_and_overheats_things_and_nothing_escapes() {
    let [battle, meltdown] =
        [Scene::BATTLE, Scene::MELTDOWN].map(|scene| scene.run(|_| {}).unwrap());
    assert!(battle.shots == 4 && battle.broken > 0 && battle.hard_impacts.car > 0, "{battle:?}");
    assert!(battle.escaped == 0 && battle.state_bytes_max <= STATE_BUDGET_BYTES, "{battle:?}");
    assert!(meltdown.overheated == 2 && survives(&meltdown), "{meltdown:?}");
}

#[test]
fn the_course_scenes_use_their_features_and_run_to_a_result() {
    let [course, largest] = [Scene::COURSE, Scene::LARGEST].map(|scene| scene.run(|_| {}).unwrap());
    for (figures, bytes) in [(&course, STATE_BUDGET_BYTES), (&largest, LARGEST_COURSE_BUDGET_BYTES)]
    {
        assert!(
            survives_within(figures, bytes) && figures.end.unwrap().reason == EndReason::Completed,
            "{figures:?}"
        );
    }
    assert_eq!(
        (course.shots, course.entities_broken, course.respawns, course.patches_max),
        (2, 1, 1, 4)
    );
    assert_eq!((largest.entities_broken, largest.patches_max), (8, 50));

    let entities = Scene::LARGEST.start().unwrap().track().course().entities.clone();
    assert_eq!(
        (entities.len(), entities.iter().filter(|entity| entity.destructible).count()),
        (100, 50)
    );
}

#[test]
fn the_mixed_fleet_is_eight_different_cars_with_hulls_and_every_skill_and_weapon() {
    let list = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/cars/mixed.json");
    let cars = Fleet::Mixed.cars(8);
    assert_eq!(Fleet::find(list.as_ref(), 8).unwrap().0, cars);
    let files =
        BTreeSet::from_iter(cars.iter().map(|car| String::from_utf8(car.to_json()).unwrap()));
    assert!(files.len() == 8 && files.iter().all(|file| file.contains("\"hull\"")));
    let skills = "boost brake jump slam swerve_left swerve_right stabilize weapon";
    for word in
        skills.split(' ').chain(["passive", "push", "actuated", "spherical", "launch", "magnet"])
    {
        assert!(files.iter().any(|file| file.contains(&format!("\"{word}\""))), "{word}");
    }
}

/// Numbers from 0 to 1.
fn randoms(mut seed: u32) -> impl FnMut() -> f32 {
    move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 24) as f32
    }
}

/// Races are chaotic, so one run says little. Each of these moves every car by up to a millimetre
/// each way, and turns it by up to half a degree.
pub(crate) fn perturbed_starts(plain: Race) -> impl Iterator<Item = Race> {
    let mut random = randoms(14);
    let mut either_way = move || 2.0 * random() - 1.0;
    std::iter::repeat_with(move || {
        let mut race = plain.clone();
        for (slot, car) in plain.cars().enumerate() {
            let shift = Vec3::new(either_way(), 0.0, either_way()) * 0.001;
            let nudge = Pose::from_parts(shift, Quat::from_rotation_y(0.009 * either_way()));
            let body = car.primary();
            race.place_car(slot, body.pose() * nudge, body.velocity().linear_mps).unwrap();
        }
        race
    })
}

fn check_perturbed_starts(starts: u32) {
    for scene in [Scene::OPEN_ROAD, Scene::PILE_UP, Scene::MELTDOWN] {
        let mut hashes = BTreeSet::new();
        for (start, race) in (0..starts).zip(perturbed_starts(scene.start().unwrap())) {
            let figures = scene.run_from(race, |_| {}).unwrap();
            let is_sound = survives(&figures) && figures.penetration_mm.max <= 3.0;
            assert!(is_sound, "{} from start {start}: {figures:?}", scene.name);
            assert!(hashes.insert(figures.exact_hash), "two starts were the same");
        }
    }
}

#[test]
fn from_a_few_perturbed_starts_nothing_escapes_or_sinks_three_millimetres() {
    check_perturbed_starts(4);
}

#[test]
#[ignore = "takes minutes"]
fn nor_from_sixty_perturbed_starts() {
    check_perturbed_starts(60);
}

#[test]
fn a_hundred_random_pile_ups_let_nothing_through() {
    let track = Fixture::Oval.track(None).unwrap();
    let mut random = randoms(1);
    let mut hard_impacts = 0;
    for case in 0..100 {
        let mut race = Race::new(RaceDef::new(track.clone(), Fleet::Reference.cars(8))).unwrap();
        // Two rows beside the wall. In every other case they head roughly the same way, and glance.
        let spread_rad = [1.2, std::f32::consts::TAU][case % 2];
        for slot in 0..8_u8 {
            let cell =
                Vec3::new(4.1 + 0.25 * f32::from(slot % 4), 0.005, 8.0 + 0.3 * f32::from(slot / 4));
            let position = cell + Vec3::new(random(), 0.0, random()) * 0.04;
            let rotation = Quat::from_rotation_y((random() - 0.5) * spread_rad);
            let velocity = rotation * Vec3::NEG_Z * (3.0 + 3.5 * random());
            race.place_car(slot.into(), Pose::from_parts(position, rotation), velocity).unwrap();
        }
        let mut meter = Meter::new(&race);
        for _ in 0..20 {
            race.step(&[]).unwrap();
            meter.observe(&race).unwrap();
        }
        let figures = meter.figures(&race);
        assert!(survives(&figures), "case {case}: {figures:?}");
        hard_impacts += figures.hard_impacts.car;
    }
    assert!(hard_impacts > 100);
}

#[test]
fn the_meter_sees_a_car_put_into_the_road_or_through_it() {
    let after_placing = |height_m: f32| {
        let mut race = Scene::OPEN_ROAD.start().unwrap();
        let mut meter = Meter::new(&race);
        race.place_car(0, Pose::from_translation(Vec3::new(4.0, height_m, 8.0)), Vec3::ZERO)
            .unwrap();
        meter.observe(&race).unwrap();
        meter.figures(&race)
    };
    // The tyres reach 5 mm below the car's origin.
    assert!((after_placing(0.002).penetration_mm.max - 3.0).abs() < 0.01);
    assert!(!survives(&after_placing(-0.001)));
    assert_eq!([0.002, -0.1].map(|height_m| after_placing(height_m).escaped), [0, 1]);
}
