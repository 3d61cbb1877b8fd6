use conformance::golden::{self, Golden, Verdict};
use conformance::{Error, Scene};
use physics_core::PHYSICS_REVISION;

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
    assert_eq!(golden.bless(&run, folder).unwrap(), Verdict::New);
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
    let moved = blessed.replace("\n   21 ", "\n   21 x");
    assert_eq!(check(&moved), Verdict::Moved { frame: 21 });
    assert!(matches!(golden.bless(&run, folder), Err(Error::RevisionNotRaised { frame: 21, .. })));

    check(&moved.replace(&format!("revision: {PHYSICS_REVISION}"), "revision: 0"));
    assert_eq!(golden.bless(&run, folder).unwrap(), Verdict::Moved { frame: 21 });
    assert_eq!(golden.check(&run, folder).unwrap(), Verdict::Same);
}
