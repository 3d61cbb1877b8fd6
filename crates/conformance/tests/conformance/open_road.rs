//! Races without lanes, in which cars crash, are put back, and fight.

use conformance::{Fleet, Meter};
use physics_core::{FRAMES_PER_SECOND, Vec3};
use race::{Driver, PenaltyPhase, Race, RaceDef};
use track_collision::{Fixture, Track};

use crate::limits::perturbed_starts;

pub(crate) fn one_lap(track: &Track, fleet: Fleet) -> Race {
    Race::new(RaceDef::new(track.clone(), fleet.cars(8)).with_laps(1)).unwrap()
}

fn finishers(race: &Race) -> usize {
    race.cars().filter(|car| car.finished_at().is_some()).count()
}

/// With no input, six cars must finish within so many frames, from nine starts in ten. No part of a
/// car may break before it has finished.
pub(crate) fn check_laps(plain: Race, frames: u32, starts: usize, name: &str) {
    let failures = perturbed_starts(plain).take(starts).filter(|start| {
        let mut race = start.clone();
        while race.frame().0 < frames && !race.is_over() {
            race.step(&[]).unwrap();
        }
        for car in race.cars() {
            let mut breaks = car.parts().iter().filter_map(|part| part.broken);
            let early =
                breaks.find(|broken| car.finished_at().is_none_or(|end| broken.frame <= end));
            assert_eq!(early, None, "{name}: {}", car.spec().name());
        }
        finishers(&race) < 6
    });
    assert!(10 * failures.count() <= starts, "{name}");
}

fn check_landscapes(starts: usize) {
    for fixture in [Fixture::Snowy, Fixture::Urban, Fixture::Jungle] {
        let track = fixture.track(None).unwrap();
        for fleet in [Fleet::Light, Fleet::Mixed] {
            check_laps(one_lap(&track, fleet), 120 * FRAMES_PER_SECOND, starts, fixture.name());
        }
    }
}

#[test]
fn most_cars_lap_each_landscape_in_two_minutes_and_nothing_breaks() {
    check_landscapes(1);
}

#[test]
#[ignore = "takes minutes"]
fn so_do_they_from_ten_perturbed_starts() {
    check_landscapes(10);
}

#[test]
fn without_rescues_most_cars_do_not() {
    let mut def = RaceDef::new(Fixture::Urban.track(None).unwrap(), Fleet::Light.cars(8));
    def.rescues_cars = false;
    let mut race = Race::new(def.with_laps(1)).unwrap();
    (0..60 * FRAMES_PER_SECOND).for_each(|_| _ = race.step(&[]).unwrap());
    assert!(finishers(&race) < 6);
}

#[test]
fn with_drivers_parts_are_broken_and_credited() {
    let starts = perturbed_starts(one_lap(&Fixture::Oval.track(None).unwrap(), Fleet::Mixed));
    let credited = starts.take(12).filter(|start| {
        let mut race = start.clone();
        while race.frame().0 < 20 * FRAMES_PER_SECOND && !race.is_over() {
            race.step(&Driver::default().inputs(&race)).unwrap();
        }
        race.cars().any(|car| car.destructions() > 0)
    });
    assert!(credited.count() >= 9);
}

#[test]
fn a_heavy_car_that_falls_from_a_loop_is_put_back_on_its_wheels_and_in_the_end_beyond_it() {
    let def = RaceDef::new(Fixture::Loop.track(Some(2)).unwrap(), Fleet::Heavy.cars(2));
    let mut race = Race::new(def).unwrap();
    let mut meter = Meter::new(&race);
    while race.frame().0 < 60 * FRAMES_PER_SECOND {
        race.step(&[]).unwrap();
        meter.observe(&race).unwrap();
        for car in race
            .cars()
            .filter(|car| car.penalty().is_some_and(|now| now.phase == PenaltyPhase::FadingIn))
        {
            assert!((car.primary().pose().rotation * Vec3::Y).y > 0.8);
        }
    }
    let figures = meter.figures(&race);
    assert!(race.cars().all(|car| car.laps() > 0 || car.progress_m() > 12.0));
    assert!(figures.respawns > 0 && figures.penetration_mm.max < 3.0, "{figures:?}");
}
