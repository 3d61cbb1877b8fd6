//! Races on tracks as Blender and gltfpack export them.

use conformance::Fleet;
use race::{Race, RaceDef, Recording};
use track_collision::{Options, Track};

/// Each of two cars' finishing frame, if it has one within 300 frames, and its distance.
fn result(name: &str) -> Vec<(Option<u32>, f64)> {
    let path = format!("{}/../../fixtures/tracks/exports/{name}.glb", env!("CARGO_MANIFEST_DIR"));
    let track = Track::open(path, &Options::default()).unwrap();
    let mut race = Race::new(RaceDef::new(track, Fleet::Light.cars(2))).unwrap();
    while race.frame().0 < 300 && !race.is_over() {
        race.step(&[]).unwrap();
    }
    let standings = race.standings().into_iter();
    standings.map(|car| (car.finished_at.map(|frame| frame.0), car.progress_m)).collect()
}

#[test]
fn an_export_races_as_its_plain_twin_does() {
    let twins = [
        ("pool", &["pool_gltfpack", "parent_material", "data_props", "upper_key"][..]),
        ("full", &["root_extras", "float_int", "typo_entity"]),
    ];
    for (plain, names) in twins {
        let expected = result(plain);
        for name in names {
            for ((found, _), (expected, _)) in result(name).into_iter().zip(&expected) {
                // Quantising moves the pool's edges by a millimetre.
                assert!(found.unwrap().abs_diff(expected.unwrap()) <= 1, "{name}");
            }
        }
    }
}

#[test]
fn cars_hit_a_skinned_gate_and_pass_under_a_raised_one() {
    assert!(
        result("rigged").iter().all(|&(end, metres)| end.is_none() && (3.7..4.0).contains(&metres))
    );
    assert!(result("shape_key").iter().all(|(end, _)| end.is_some()));
}

/// The release that stored these took the pool of `pool_gltfpack.glb` for asphalt.
#[test]
fn what_was_stored_from_a_file_that_now_imports_differently_still_opens() {
    let stored = include_bytes!("../../../../fixtures/formats/gltfpack-recording-v1.race");
    let mut race = Recording::from_bytes(stored).unwrap().start(&Options::default()).unwrap();
    assert_eq!(race.track().course().zones, []);
    race.migrate_state(include_bytes!("../../../../fixtures/formats/gltfpack-state-v1.cbor"))
        .unwrap();
    assert_eq!(race.frame().0, 6);
}
