use conformance::gates::{Cut, Depth, Gate, TrackCase};
use conformance::{Fleet, Meter};
use race::{Race, RaceDef};
use track_collision::{
    CentreLine, CentrePoint, Fixture, Limits, Options, Ribbon, Track, WarningKind,
};

use crate::limits::{races_cleanly, survives};

fn failures(cuts: &[Cut], is_wanted: impl Fn(&str) -> bool) -> Vec<Gate> {
    let cases = TrackCase::all().into_iter().filter(|case| is_wanted(&case.name));
    cases
        .flat_map(|case| case.run(Depth::Short, cuts).unwrap())
        .filter(|gate| !gate.passes())
        .collect()
}

#[test]
fn both_layouts_pass_every_gate() {
    assert_eq!(failures(&Cut::LAYOUTS, |_| true), []);
}

#[test]
fn without_ghosts_a_gate_fails_on_the_ground() {
    let failed = failures(&[Cut::WithoutGhosts], |name| name.starts_with('B'));
    assert!(failed.iter().any(|gate| gate.check == "angle between patches, °"), "{failed:?}");
}

#[test]
fn without_wall_borders_a_gate_fails_on_the_wall() {
    let failed = failures(&[Cut::WithoutWallBorders], |name| name.starts_with('A'));
    assert!(failed.iter().any(|gate| gate.check == "angle between patches, °"), "{failed:?}");
}

fn lap(track: Track) -> conformance::Figures {
    let mut race = Race::new(RaceDef::new(track, Fleet::Light.cars(8)).with_laps(1)).unwrap();
    let mut meter = Meter::new(&race);
    while race.frame().0 < 1800 && !race.is_over() {
        race.step(&[]).unwrap();
        meter.observe(&race).unwrap();
    }
    meter.figures(&race)
}

#[test]
fn eight_cars_lap_each_landscape() {
    for fixture in [Fixture::Snowy, Fixture::Urban] {
        let figures = lap(fixture.track(Some(8)).unwrap());
        assert!(races_cleanly(&figures), "{fixture:?}: {figures:?}");
    }
}

#[test]
fn a_hairpin_and_a_square_corner_are_widened_into_a_road_that_cars_lap() {
    let corners = [[0.0, 0.0], [20.0, 0.0], [2.0, 6.0], [-6.0, 6.0], [-6.0, 0.0]];
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let places = sides.flat_map(|(from, to)| {
        (0..24).map(move |at| {
            [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(at) / 24.0)
        })
    });
    let line =
        CentreLine::new(places.map(|[x, z]| CentrePoint::new([x, 0.0, z], 2.0)).collect()).unwrap();
    let import = Ribbon::new(line)
        .with_lanes(8)
        .source(&Limits::default())
        .unwrap()
        .import(&Options::default())
        .unwrap();

    let widened = import
        .report
        .warnings
        .iter()
        .filter(|warning| matches!(warning.kind, WarningKind::TightBend { widened: true, .. }));
    assert!(
        widened
            .filter_map(|warning| warning.place)
            .any(|[x, _, z]| (x - 20.0).abs() < 0.3 && z.abs() < 0.3)
    );
    let figures = lap(import.track);
    assert!(figures.finished == 8 && survives(&figures), "{figures:?}");
}
