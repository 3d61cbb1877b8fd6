use conformance::golden::{self, Golden, Verdict};
use conformance::portable::{Guest, answer};
use conformance::{Error, Scene};
use physics_core::{PHYSICS_REVISION, Pose, Vec3};
use race::Race;

#[test]
fn every_scene_matches_its_golden() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(golden::folder());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for golden in Golden::all() {
        settings.bind(|| insta::assert_snapshot!(golden.name(), golden.run().unwrap()));
    }
}

#[test]
fn a_moved_golden_names_its_first_frame_and_needs_a_new_revision() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, path) = (folder.path(), folder.path().join("pile-up.snap"));
    let mut scene = Scene::PILE_UP;
    scene.frames = 30;
    let golden = Golden::Ours(scene);
    let run = golden.run().unwrap();
    let bless = || {
        let (verdict, text) = golden.bless(&run, folder).unwrap();
        std::fs::write(&path, text).unwrap();
        verdict
    };
    assert_eq!(bless(), Verdict::New);
    assert_eq!(golden.check(&run, folder).unwrap(), Verdict::Same);

    let blessed = std::fs::read_to_string(&path).unwrap();
    let check = |text: &str| {
        std::fs::write(&path, text).unwrap();
        golden.check(&run, folder).unwrap()
    };
    assert_eq!(
        check(&blessed.replace("escaped: 0", "escaped: 1")),
        Verdict::Reworded { line: "escaped: 0".into() }
    );
    let moved_in = |digit: usize| {
        let at = blessed.find("\n   21 ").unwrap() + 7 + digit;
        format!("{}x{}", &blessed[..at], &blessed[at + 1..])
    };
    let said = [0, 3, 8, 13 + 9].map(|digit| check(&moved_in(digit)).to_string());
    let expected =
        ["21, in its motion", "21, in its world", "21, in its cars", "22, in its course"];
    assert_eq!(said, expected.map(|text| format!("first differs at frame {text}")));
    assert!(matches!(golden.bless(&run, folder), Err(Error::RevisionNotRaised { frame: 22, .. })));

    check(&moved_in(0).replace(&format!("revision: {PHYSICS_REVISION}"), "revision: 0"));
    assert!(matches!(bless(), Verdict::Moved { frame: 21, .. }));
    assert_eq!(golden.check(&run, folder).unwrap(), Verdict::Same);
}

#[test]
fn each_part_of_the_state_has_a_hash_of_its_own() {
    let start = Scene::COURSE.start().unwrap();
    let changed_by = |edit: fn(&mut Race)| {
        let mut race = start.clone();
        edit(&mut race);
        let parts = race.part_hashes().into_iter().zip(start.part_hashes());
        Vec::from_iter(parts.filter(|(a, b)| a != b).map(|((name, _), _)| name))
    };
    assert_eq!(changed_by(|race| race.break_part(1, 1).unwrap()), ["world", "cars"]);
    assert_eq!(
        changed_by(|race| race.place_car(1, Pose::IDENTITY, Vec3::X).unwrap()),
        ["motion", "world", "cars"]
    );
    let rain = |race: &mut Race| {
        race.add_patch(Vec3::ZERO, Vec3::Y, race.track().course().weather.patches.unwrap()).unwrap()
    };
    assert_eq!(changed_by(rain), ["course"]);
}

#[test]
fn a_guest_that_runs_on_differently_fails_the_handover() {
    assert_eq!(Guest(&|request| Ok(answer(request))).handover_faults().unwrap(), [""; 0]);
    // The answer ends in the last frame's hash.
    let askew = |request: &[u8]| {
        let mut bytes = answer(request);
        *bytes.last_mut().unwrap() = b'x';
        Ok(bytes)
    };
    assert_eq!(Guest(&askew).handover_faults().unwrap()[0], "course first differs at frame 106");
}
