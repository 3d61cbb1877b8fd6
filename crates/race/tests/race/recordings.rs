//! Recordings, as a results server meets them.

use physics_core::{Frame, Vec3};
use race::{
    CarSpec, EndReason, Input, InputEvent, MarkKind, Race, RaceDef, Recorder, Recording,
    RecordingError, Skill,
};
use serde_cbor::Value;
use track_collision::{EntityKind, Options};

use crate::bench::*;
use crate::strip::*;

/// Two cars and a post, on a strip of 3 m.
fn def() -> RaceDef {
    let mut source = source();
    source.course.route.as_mut().unwrap().points[1].position.z = -3.0;
    let post = block(
        EntityKind::Fixed,
        "asphalt",
        Vec3::new(0.09, 0.02, -1.0),
        Vec3::new(0.002, 0.03, 0.002),
    );
    source.course.entities.push(post.into_destructible());
    RaceDef::new(import(&source), vec![CarSpec::light(); 2])
}

/// The first car boosts in frame 20.
fn record(race: Race) -> Recording {
    let mut recorder = Recorder::new(race).unwrap();
    while !recorder.race().is_over() {
        let boosts = recorder.race().frame() == Frame(20);
        recorder.step(&[Input::skills(boosts.then_some(Skill::Boost))]).unwrap();
    }
    recorder.finish()
}

fn recorded() -> Recording {
    record(Race::new(def()).unwrap())
}

fn edited(recording: &Recording, path: &str, value: Value) -> Result<Recording, RecordingError> {
    let mut file = serde_cbor::from_slice(&recording.to_bytes()?).unwrap();
    *at(&mut file, path) = value;
    Recording::from_bytes(&serde_cbor::to_vec(&file).unwrap())
}

fn verify(recording: &Recording) -> Result<Race, RecordingError> {
    recording.verify(recording.start(&Options::default())?)
}

#[test]
fn a_recording_holds_its_race_and_verifies_from_its_bytes_alone() {
    let recording = Recording::from_bytes(&recorded().to_bytes().unwrap()).unwrap();
    let race = verify(&recording).unwrap();
    assert_eq!(
        (recording.standings(), recording.last_hash()),
        (&race.standings()[..], race.exact_hash())
    );
    assert_eq!(
        (recording.frames(), recording.end().unwrap().reason),
        (Frame(0)..=race.frame(), EndReason::Completed)
    );
    assert_eq!(recording.inputs(Frame(20)), [Input::skills([Skill::Boost]), Input::default()]);

    let (first, last) = (&recording.samples()[0], recording.samples().last().unwrap());
    assert_eq!(
        (first.cars[1].position, last.cars[1].position),
        (Vec3::new(0.09, 0.05, 0.0), nth(&race, 1).primary().pose().translation)
    );
    let [hit, broke] = recording.marks() else { panic!("{:?}", recording.marks()) };
    assert!(
        matches!(hit.kind, MarkKind::Hit { slot: 1, .. }) && (hit.position.z + 0.999).abs() < 0.001
    );
    assert_eq!((broke.frame, broke.kind), (hit.frame, MarkKind::EntityBroke { index: 0 }));
}

#[test]
fn one_changed_input_fails_at_the_first_frame_whose_hash_differs() {
    let recording = recorded();
    let cases = [
        ("race/inputs/0/events/0/Skill", Value::Text("brake".into()), 21),
        ("race/inputs/0/slot", 1.into(), 21),
        ("race/inputs/0/frame", 7.into(), 8),
        ("race/inputs/0/frame", 30.into(), 21),
    ];
    for (path, value, frame) in cases {
        let error = verify(&edited(&recording, path, value).unwrap()).unwrap_err();
        assert_eq!(error, RecordingError::Diverged { frame: Frame(frame) });
    }
}

#[test]
fn so_does_an_input_that_changes_nothing() {
    let boost = serde_cbor::value::to_value(InputEvent::Skill(Skill::Boost)).unwrap();
    let twice = edited(&recorded(), "race/inputs/0/events", vec![boost; 2].into()).unwrap();
    assert_eq!(verify(&twice).unwrap_err(), RecordingError::Diverged { frame: Frame(21) });
}

#[test]
fn a_false_result_pose_or_mark_fails() {
    let recording = recorded();
    let cases = [
        ("race/standings/1/finished_at", Value::from(9), "result"),
        ("race/end/frame", 9.into(), "result"),
        ("race/samples/4/cars/0/2", 9.0.into(), "list of poses"),
        ("race/marks", Value::Array(Vec::new()), "list of marks"),
        ("race/last_hash", Value::Bytes(vec![0; 32]), "last hash"),
    ];
    for (path, value, part) in cases {
        assert_eq!(
            verify(&edited(&recording, path, value).unwrap()).unwrap_err(),
            RecordingError::Misreported(part)
        );
    }
}

#[test]
fn a_server_refuses_a_head_start_and_other_terms() {
    let mut ahead = Race::new(def()).unwrap();
    put(&mut ahead, 0, [-0.5, -2.0], Vec3::ZERO);
    let cheat = record(ahead);
    assert!(verify(&cheat).is_ok() && !cheat.starts_on_grid());
    assert_eq!(
        cheat.verify(Race::new(def()).unwrap()).unwrap_err(),
        RecordingError::OtherRace("start")
    );

    let honest = recorded();
    let check = |edit: fn(&mut RaceDef), term| {
        let mut def = def();
        edit(&mut def);
        assert_eq!(
            honest.verify(Race::new(def).unwrap()).unwrap_err(),
            RecordingError::OtherRace(term)
        );
    };
    check(|def| def.track = import(&source()), "track");
    check(|def| def.cars[1] = CarSpec::heavy(), "list of cars");
    check(|def| def.allows_chips = false, "rule on chips");
    check(|def| def.round_index = 1, "match or round");
}

#[test]
fn a_recording_may_start_in_the_middle_of_a_race_without_a_registry() {
    let mut def = def();
    def.registry = None;
    let mut race = Race::new(def).unwrap();
    run(&mut race, 10);
    let recording = record(race);
    assert!(*recording.frames().start() == Frame(10) && verify(&recording).is_ok());
}

#[test]
fn one_of_other_physics_opens_whole_and_is_not_verified() {
    let ours = recorded();
    let old = edited(&ours, "engine_version", Value::Text("backtrack 0".into())).unwrap();
    assert_eq!((old.samples(), old.standings()), (ours.samples(), ours.standings()));
    assert!(
        verify(&old)
            .unwrap_err()
            .to_string()
            .contains(r#"not re-verified: it was made by "backtrack 0""#)
    );
}

#[test]
fn a_file_that_is_cut_anywhere_says_so() {
    let bytes = recorded().to_bytes().unwrap();
    for length in (0..bytes.len()).step_by(37).chain([bytes.len() - 1]) {
        assert_eq!(
            Recording::from_bytes(&bytes[..length]),
            Err(RecordingError::Truncated { bytes: length })
        );
    }
    assert!(matches!(Recording::from_bytes(b"hello\n"), Err(RecordingError::Malformed(_))));
}

#[test]
fn parts_that_disagree_are_refused_before_anything_is_simulated() {
    let (recording, empty) = (recorded(), || Value::Array(Vec::new()));
    let mark = serde_cbor::value::to_value(recording.marks()[0]).unwrap();
    let cases = [
        ("format", Value::Text("other".into()), "its format is not"),
        ("version", 3.into(), "version 3"),
        ("engine_version", "v".repeat(129).into(), "129 bytes in its engine's version"),
        ("race/inputs/0/events/0/Skill", Value::Text("\x1b[2J".into()), r"\u{1b}[2J"),
        ("race/marks", vec![mark; 11_000].into(), "11000 marks"),
        ("terms/cars", empty(), "its cars"),
        ("race/hashes", Value::Bytes(vec![0; 7]), "its hashes"),
        (
            "race/hashes",
            Value::Bytes(vec![0; 8 * 108_002]),
            "108001 frames, and the limit is 108000",
        ),
        ("race/inputs/0/slot", 2.into(), "its inputs"),
        ("race/inputs/0/frame", 9999.into(), "its inputs"),
        ("race/samples/3/cars", empty(), "its samples"),
        ("race/marks/0/kind/hit/slot", 2.into(), "its marks"),
        ("race/standings/0/slot", 2.into(), "its standings"),
        ("assets/manifest_bytes", 80_000_000.into(), "cannot be unpacked"),
        ("assets/manifest_bytes", u32::MAX.into(), "bytes of track"),
        ("assets/cars/0", Value::Bytes(CarSpec::heavy().to_json()), "digest"),
    ];
    for (path, value, message) in cases {
        let error = edited(&recording, path, value)
            .and_then(|edited| edited.start(&Options::default()))
            .unwrap_err();
        assert!(error.to_string().contains(message), "{path}: {error}");
    }
}

#[test]
fn no_changed_byte_causes_a_panic_or_a_false_result() {
    let recording = recorded();
    let bytes = recording.to_bytes().unwrap();
    for at in (0..bytes.len()).step_by(bytes.len() / 300) {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1 << (at % 8);
        if let Ok(changed) = Recording::from_bytes(&bytes)
            && verify(&changed).is_ok()
        {
            assert_eq!(
                (changed.standings(), changed.samples()),
                (recording.standings(), recording.samples())
            );
        }
    }
}

/// The stored file must open in every later version, and must never be rewritten.
#[test]
fn version_1_still_opens() {
    let bytes = include_bytes!("../../../../fixtures/formats/recording-v1.race");
    let stored = Recording::from_bytes(bytes).unwrap();
    let start = stored.start(&Options::default()).unwrap();
    assert_eq!((start.cars().len(), start.track().course().entities.len()), (2, 1));
    assert_eq!(stored.inputs(Frame(20))[0], Input::skills([Skill::Boost]));
    assert_eq!(stored.samples()[0].cars[1].position, Vec3::new(0.09, 0.05, 0.0));
    assert_eq!(stored.marks()[1].kind, MarkKind::EntityBroke { index: 0 });
    assert_eq!(
        (stored.standings()[0].slot, stored.end().unwrap().reason),
        (0, EndReason::Completed)
    );
    assert!(matches!(stored.verify(start), Ok(_) | Err(RecordingError::OtherEngine { .. })));
}

#[test]
fn version_1_is_written_back_as_the_same_bytes_and_so_are_its_cars() {
    let bytes = include_bytes!("../../../../fixtures/formats/recording-v1.race");
    let stored = Recording::from_bytes(bytes).unwrap();
    assert_eq!(stored.to_bytes().unwrap(), bytes);

    let cars = stored.race_def(&Options::default()).unwrap().cars;
    let written = cars.iter().map(|car| Value::Bytes(car.to_json())).collect();
    let mut file = serde_cbor::from_slice(bytes).unwrap();
    assert_eq!(*at(&mut file, "assets/cars"), Value::Array(written));
}

#[test]
fn a_recording_that_would_swell_in_memory_is_refused() {
    let stored = include_bytes!("../../../../fixtures/formats/recording-v1.race");
    let refusal = |path, value| {
        let mut file = serde_cbor::from_slice(stored).unwrap();
        *at(&mut file, path) = value;
        Recording::from_bytes(&serde_cbor::to_vec(&file).unwrap()).unwrap_err().to_string()
    };
    assert!(
        refusal("assets/cars", Value::Array(vec![Value::Bytes(Vec::new()); 3 << 20]))
            .contains("its lists need")
    );
    assert!(
        refusal("version", Value::Text("a".repeat(17 << 20))).contains("a text is over the limit")
    );
}

#[test]
fn version_1_opens_with_a_car_whose_areas_were_false_and_version_2_does_not() {
    let json = std::fs::read(fixture_path("cars/refused/false_areas")).unwrap();
    let refusal = CarSpec::admit(&json, CarSpec::light().id(), &Options::default().materials);
    let race::CarFault::Digest { found, .. } = refusal.unwrap_err().fault else { panic!() };
    let opens = |bytes: &[u8]| {
        let mut file = serde_cbor::from_slice(bytes).unwrap();
        *at(&mut file, "assets/cars/0") = Value::Bytes(json.clone());
        *at(&mut file, "terms/cars/0/digest") = Value::Text(found.to_string());
        Recording::from_bytes(&serde_cbor::to_vec(&file).unwrap())
            .unwrap()
            .start(&Options::default())
            .is_ok()
    };
    assert!(opens(include_bytes!("../../../../fixtures/formats/recording-v1.race")));
    assert!(!opens(&recorded().to_bytes().unwrap()));
}
