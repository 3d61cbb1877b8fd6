//! Real circuits, from the folder of centre-line files that `CIRCUITS` names.

use std::path::PathBuf;

use conformance::{Figures, Fleet, Meter};
use race::{Race, RaceDef};
use track_collision::{CentreLine, Limits, Options, Ribbon};

use crate::limits::{races_cleanly, survives};

fn circuits() -> Vec<(PathBuf, Ribbon)> {
    let folder =
        std::fs::read_dir(std::env::var_os("CIRCUITS").expect("CIRCUITS is not set")).unwrap();
    let paths = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|e| e == "csv"));
    let ribbons = paths.map(|path| {
        let line =
            CentreLine::from_csv(&std::fs::read(&path).unwrap(), &Limits::default()).unwrap();
        (path, Ribbon::new(line.scaled(0.15).unwrap()))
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
    for (path, ribbon) in circuits() {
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
    for (path, ribbon) in circuits() {
        let figures = lap(&ribbon, 3600);
        assert!(survives(&figures), "{path:?}: {figures:?}");
        wall_impacts += figures.hard_impacts.wall;
    }
    assert!(wall_impacts > 0);
}
