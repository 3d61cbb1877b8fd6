//! All that decides a race: its digest, and the receipts of its assets.

use std::collections::BTreeSet;

use race::{Admissions, CarSpec, Error, Race, RaceDef, Recorder, Recording, RecordingError};
use track_collision::{Digest, Layout, Material, MaterialTable, Options};

use crate::bench::*;
use crate::strip::*;

fn def() -> RaceDef {
    RaceDef::new(import(&source()), vec![CarSpec::light()])
}

/// Only damage reads the strength, so the two tables give the same world.
fn strong_rubber() -> MaterialTable {
    let standard = MaterialTable::default();
    let mut rubber = standard.find("rubber").unwrap().1.clone();
    rubber.strength.as_mut().unwrap().ultimate_mpa *= 2.0;
    MaterialTable::new(standard.iter().cloned().chain([rubber])).unwrap()
}

fn with_materials(materials: MaterialTable) -> Options {
    let mut options = Options::default();
    options.materials = materials;
    options
}

#[test]
fn each_term_changes_the_digest_and_is_refused_in_a_state_and_in_a_recording() {
    type Edit = fn(&mut RaceDef);
    let edits: [(Edit, &str); 9] = [
        (
            |def| {
                def.cars = vec![
                    edited("light", |car| first(car, "motor")["torque_ratio"] = 30.into()).unwrap(),
                ]
            },
            "list of cars",
        ),
        (
            |def| {
                def.cars =
                    vec![CarSpec::from_json(&CarSpec::light().to_json(), &strong_rubber()).unwrap()]
            },
            "table of materials",
        ),
        (
            |def| def.track = source().import(&with_materials(strong_rubber())).unwrap().track,
            "table of materials",
        ),
        (
            |def| {
                def.track = source()
                    .import(&Options::default().with_layout(Layout::PerPiece))
                    .unwrap()
                    .track
            },
            "layout of colliders",
        ),
        (|def| def.time_limit_s = 61, "time limit"),
        (|def| def.allows_chips = false, "rule on chips"),
        (|def| def.rescues_cars = false, "rule on rescues"),
        (|def| def.match_id = "final".into(), "match or round"),
        (|def| def.round_index = 1, "match or round"),
    ];
    let ours = Race::new(def()).unwrap();
    let (state, recording) =
        (ours.to_bytes().unwrap(), Recorder::new(ours.clone()).unwrap().finish());
    let recording = Recording::from_bytes(&recording.to_bytes().unwrap()).unwrap();
    assert_eq!(recording.terms_digest(), Some(ours.terms_digest()));
    Race::new(def()).unwrap().load_state(&state).unwrap();

    let mut digests = BTreeSet::from([ours.terms_digest()]);
    for (edit, term) in edits {
        let mut def = def();
        edit(&mut def);
        let mut other = Race::new(def).unwrap();
        assert!(digests.insert(other.terms_digest()), "{term}");
        assert!(
            other.load_state(&state).is_err() && other.migrate_state(&state).is_err(),
            "{term}"
        );
        assert_eq!(recording.verify(other).unwrap_err(), RecordingError::OtherRace(term));
    }
}

#[test]
fn a_material_that_no_car_uses_does_not_keep_a_recording_from_verifying() {
    let standard = MaterialTable::default();
    let felt = Material::new("felt", 0.3, physics_core::Surface::new(0.9, 0.0));
    let options =
        with_materials(MaterialTable::new(standard.iter().cloned().chain([felt])).unwrap());
    let mut race =
        Race::new(RaceDef::new(source().import(&options).unwrap().track, vec![CarSpec::light()]))
            .unwrap();
    run(&mut race, 5);
    let recording = Recorder::new(race).unwrap().finish();
    recording.verify(recording.start(&options).unwrap()).unwrap();
}

#[test]
fn an_asset_is_checked_once_and_a_race_refuses_one_that_does_not_match_its_receipt() {
    let (mut admissions, manifest) =
        (Admissions::new(Options::default()), def().track.manifest().clone());
    let track = admissions.admit_track(&manifest.to_bytes(), manifest.id()).unwrap();
    let car = admissions.admit_car(&CarSpec::light().to_json()).unwrap();
    let admitted = admissions.race_def(track, &[car]).unwrap();
    assert_eq!(
        Race::new(admitted.clone()).unwrap().terms_digest(),
        Race::new(def()).unwrap().terms_digest()
    );

    // The same bytes give the very same assets.
    assert_eq!(admissions.admit_track(&manifest.to_bytes(), manifest.id()), Ok(track));
    assert_eq!(admissions.admit_car(&CarSpec::light().to_json()), Ok(car));
    let again = admissions.race_def(track, &[car]).unwrap();
    assert!(std::ptr::eq(again.track.manifest(), admitted.track.manifest()));
    assert!(std::ptr::eq(again.cars[0].parts(), admitted.cars[0].parts()));

    let refusal = |edit: fn(&mut RaceDef)| {
        let mut def = admitted.clone();
        edit(&mut def);
        Race::new(def).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(|def| def.cars[0] = CarSpec::heavy()),
        "car 0 does not match its receipt: its digest differs"
    );
    assert_eq!(refusal(|def| def.cars.push(CarSpec::light())), "there are 1 receipts for 2 cars");
    assert!(refusal(|def| def.track = wide_loop(0.0, 2.0)).starts_with("the track does not match"));
    assert!(
        refusal(|def| def.receipts.as_mut().unwrap().track.version = 2).contains("its version")
    );
    assert!(
        refusal(|def| def.track = source().import(&with_materials(strong_rubber())).unwrap().track)
            .contains("its table of materials")
    );
}

#[test]
fn bytes_that_are_known_still_need_their_own_digest_and_a_receipt_must_be_one_that_was_given() {
    let (mut admissions, manifest) =
        (Admissions::new(Options::default()), def().track.manifest().clone());
    let track = admissions.admit_track(&manifest.to_bytes(), manifest.id()).unwrap();
    let other = wide_loop(0.0, 2.0).manifest().id();
    assert!(matches!(admissions.admit_track(&manifest.to_bytes(), other), Err(Error::Track(_))));
    assert!(matches!(admissions.admit_car(b"{}"), Err(Error::Car(_))));

    let mut forged = track;
    forged.digest = Digest([0; 32]);
    assert!(admissions.track(&forged).is_none() && admissions.car(&track).is_none());
    admissions.forget(&track);
    assert_eq!(admissions.race_def(track, &[]).unwrap_err(), Error::UnknownReceipt(track.content));
}
