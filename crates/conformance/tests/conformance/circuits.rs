//! Real circuits, from the folder of centre-line files that `CIRCUITS` names.

use std::path::PathBuf;

use conformance::{Figures, Fleet, Meter};
use race::{Race, RaceDef};
use track_collision::{CentreLine, Limits, Options, Ribbon};

use crate::limits::{races_cleanly, survives};
use crate::open_road::{check_laps, one_lap};

fn circuits(scale: f64) -> Vec<(PathBuf, Ribbon)> {
    let folder =
        std::fs::read_dir(std::env::var_os("CIRCUITS").expect("CIRCUITS is not set")).unwrap();
    let paths = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|e| e == "csv"));
    let ribbons = paths.map(|path| {
        let line =
            CentreLine::from_csv(&std::fs::read(&path).unwrap(), &Limits::default()).unwrap();
        (path, Ribbon::new(line.scaled(scale).unwrap()))
    });
    let circuits: Vec<_> = ribbons.collect();
    assert!(!circuits.is_empty());
    circuits
}

fn lap(ribbon: &Ribbon, frames: u32) -> Figures {
    let def = RaceDef::new(ribbon.build(&Options::default()).unwrap(), Fleet::Light.cars(8));
    let mut race = Race::new(def.with_laps(1)).unwrap();
    let mut meter = Meter::new(&race);
    while race.frame().0 < frames && !race.is_over() {
        race.step(&[]).unwrap();
        meter.observe(&race).unwrap();
    }
    meter.figures(&race)
}

#[test]
#[ignore = "needs real circuits"]
fn eight_cars_lap_each_circuit_in_lanes() {
    for (path, ribbon) in circuits(0.15) {
        let figures = lap(&ribbon.with_lanes(8), 9000);
        assert!(
            races_cleanly(&figures) && figures.penetration_mm.p99 <= 0.5,
            "{path:?}: {figures:?}"
        );
    }
}

#[test]
#[ignore = "needs real circuits"]
fn eight_cars_survive_a_minute_on_each_open_circuit() {
    let mut wall_impacts = 0;
    for (path, ribbon) in circuits(0.15) {
        let figures = lap(&ribbon, 3600);
        assert!(survives(&figures), "{path:?}: {figures:?}");
        wall_impacts += figures.hard_impacts.wall;
    }
    assert!(wall_impacts > 0);
}

#[test]
#[ignore = "needs real circuits"]
fn without_lanes_most_cars_lap_each_circuit_within_two_and_a_half_times_their_time_in_lanes() {
    for (path, ribbon) in circuits(0.1) {
        let [open, lanes] = [ribbon.clone(), ribbon.with_lanes(8)]
            .map(|road| road.build(&Options::default()).unwrap());
        for fleet in [Fleet::Light, Fleet::Mixed] {
            let mut race = one_lap(&lanes, fleet);
            while race.standings()[0].finished_at.is_none() {
                race.step(&[]).unwrap();
            }
            check_laps(one_lap(&open, fleet), race.frame().0 * 5 / 2, 10, path.to_str().unwrap());
        }
    }
}
