use conformance::gates::{Depth, Gate, LosslessCase};
use conformance::{Error, Fleet, Scene};
use race::{CarSpec, Race, RaceDef};
use track_collision::{Fixture, MaterialTable};

fn failures(
    name: &str,
    elsewhere: impl Fn(&LosslessCase, &[u8]) -> Result<Vec<String>, Error>,
) -> Vec<Gate> {
    let mut case = LosslessCase::all().into_iter().find(|case| case.name == name).unwrap();
    case.frames = 160;
    let gates = case.run(Depth::Short, &|_, bytes| elsewhere(&case, bytes)).unwrap();
    gates.into_iter().filter(|gate| !gate.passes()).collect()
}

#[test]
fn races_and_each_other_kind_of_game_pass_the_lossless_gates() {
    for name in ["battle", "course", "open world", "loft", "fair", "rapier"] {
        assert_eq!(failures(name, LosslessCase::continue_from), []);
    }
}

#[test]
fn a_peer_that_runs_on_from_another_state_fails_its_gate() {
    let failed = failures("open world", |case, bytes| {
        Ok(case.continue_from(bytes)?.into_iter().rev().collect())
    });
    assert_eq!(
        Vec::from_iter(failed.iter().map(|gate| gate.check)),
        ["frames changed in another process"]
    );
}

/// The stored file must open in every later version, and must never be rewritten.
#[test]
fn a_race_stored_in_version_1_still_opens() {
    // Six of the mixed fleet were other cars then.
    let mut cars = Fleet::Mixed.cars(8);
    for (slot, name) in
        [(0, "archer"), (1, "sprinter"), (2, "wedge"), (4, "spinner"), (5, "flail"), (6, "hammer")]
    {
        let path = format!(
            "{}/../../fixtures/formats/race-state-v1-cars/{name}.json",
            env!("CARGO_MANIFEST_DIR")
        );
        cars[slot] = CarSpec::open(path, &MaterialTable::default()).unwrap();
    }
    let mut race =
        Race::new(RaceDef::new(Fixture::Oval.track(None).unwrap(), cars).with_laps(1)).unwrap();
    race.migrate_state(include_bytes!("../../../../fixtures/formats/race-state-v1.cbor")).unwrap();
    assert_eq!(race.frame().0, 30);
    assert!(race.cars().all(|car| (99.9..100.0).contains(&car.charge_pct())));
    let archer = race.cars().next().unwrap();
    assert_eq!((archer.shots_fired(), archer.destructions()), (2, 1));
}

/// The same holds for this one.
#[test]
fn a_course_stored_in_version_1_still_opens() {
    let mut race = Scene::COURSE.start().unwrap();
    race.migrate_state(include_bytes!("../../../../fixtures/formats/course-state-v1.cbor"))
        .unwrap();
    let output = race.step(&[]).unwrap();
    assert_eq!((output.frame.0, output.patches.len(), output.puddles.len()), (91, 1, 2));
    assert!(output.vehicles[4].penalty.is_some() && output.entities[1].pose.translation.y > 0.3);
}
