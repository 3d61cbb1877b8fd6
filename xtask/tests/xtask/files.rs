//! No command destroys a file.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{command, outcome};

const CIRCUIT: &str = "x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,1,1\n20,0,1,1\n20,20,1,1\n0,20,1,1\n";

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(path)
}

/// A circuit, a track with a buffer, a car with meshes, and a fleet that lists it.
fn workshop() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let put = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    put("a.csv", CIRCUIT.as_bytes());
    put("fleet.json", br#"["mesh_wheels.json"]"#);
    for name in ["mesh_wheels.json", "tyre32.glb", "roller32.glb"] {
        put(name, &fs::read(fixture("cars/wheels").join(name)).unwrap());
    }
    put(
        "road.bin",
        [0.0_f32, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0].map(f32::to_le_bytes).as_flattened(),
    );
    let road = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": "road.bin" }],
    });
    put("road.gltf", road.to_string().as_bytes());
    folder
}

fn run_in(folder: &TempDir, line: &str) -> Command {
    let mut command = command(&Vec::from_iter(line.split(' ')));
    command.current_dir(folder);
    command
}

/// Each name in a folder, with what reading it gives.
fn contents(folder: &TempDir) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut all = Vec::from_iter(paths.map(|path| (path.clone(), fs::read(path).ok())));
    all.sort();
    all
}

#[test]
fn an_output_is_never_an_input_or_another_output_however_it_is_spelt() {
    let folder = workshop();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("sub")).unwrap();
    fs::hard_link(path("a.csv"), path("hard.csv")).unwrap();
    for (target, link) in [("a.csv", "soft.csv"), (".", "here"), ("new", "dangling")] {
        symlink(target, path(link)).unwrap();
    }
    outcome(&mut run_in(&folder, "race oval --cars 1 --frames 1 --record old.race")).unwrap();
    let (before, race) = (contents(&folder), "race a.csv --cars 1 --frames 1");
    let lines = [
        "track a.csv --svg a.csv".into(),
        "track a.csv --svg sub/../a.csv".into(),
        "track soft.csv --svg a.csv".into(),
        "track a.csv --svg here/soft.csv".into(),
        "track a.csv --svg hard.csv".into(),
        "track road.gltf --svg road.bin".into(),
        "replay old.race --html ./old.race".into(),
        format!("{race} --record a.csv"),
        format!("{race} --record new --save a.csv"),
        format!("{race} --fleet mesh_wheels.json --save mesh_wheels.json"),
        format!("{race} --fleet fleet.json --save fleet.json"),
        format!("{race} --fleet fleet.json --save mesh_wheels.json"),
        format!("{race} --fleet fleet.json --record tyre32.glb"),
        format!("{race} --record new --save sub/../new"),
        format!("{race} --record here/new --save dangling"),
    ];
    for line in lines {
        let error = outcome(&mut run_in(&folder, &line)).expect_err(&line);
        assert!(error.contains("one file is named for two jobs"), "{line}: {error}");
        assert_eq!(contents(&folder), before, "{line}");
    }

    let printed = fs::File::create(path("out")).unwrap();
    let error = outcome(run_in(&folder, "track a.csv --svg out").stdout(printed)).unwrap_err();
    assert!(error.contains("another output goes there"), "{error}");
}

#[test]
fn an_output_is_written_through_a_link_and_keeps_its_mode() {
    let folder = workshop();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("private"), "old").unwrap();
    for (target, link) in [("private", "link"), ("new", "dangling"), ("circle", "circle")] {
        symlink(target, path(link)).unwrap();
    }
    for mode in [0o600, 0o664] {
        fs::set_permissions(path("private"), Permissions::from_mode(mode)).unwrap();
        outcome(&mut run_in(&folder, "track road.gltf --svg link")).unwrap();
        assert_eq!(fs::metadata(path("private")).unwrap().permissions().mode() & 0o777, mode);
    }
    outcome(&mut run_in(&folder, "track road.gltf --svg dangling")).unwrap();
    assert!(path("link").is_symlink() && path("dangling").is_symlink());
    assert!(
        ["private", "new"]
            .iter()
            .all(|name| fs::read_to_string(path(name)).unwrap().contains("<svg"))
    );
    let error = outcome(&mut run_in(&folder, "track road.gltf --svg circle")).unwrap_err();
    assert!(error.contains("links never end"), "{error}");
}

#[test]
fn an_error_exits_with_1_even_if_nobody_reads_it() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(command(&["track", "missing.csv"]).stderr(writer).status().unwrap().code(), Some(1));
}

#[test]
fn a_car_may_be_piped_in() {
    let mut cat =
        Command::new("cat").arg(fixture("cars/heavy.json")).stdout(Stdio::piped()).spawn().unwrap();
    let mut race =
        command(&["race", "oval", "--cars", "1", "--frames", "1", "--fleet", "/dev/stdin"]);
    let table = outcome(race.stdin(cat.stdout.take().unwrap())).unwrap();
    assert!(
        cat.wait().unwrap().success() && table.contains(race::CarSpec::heavy().name()),
        "{table}"
    );
}

#[test]
fn a_race_shows_its_tracks_warnings() {
    let track = fixture("tracks/exports/invisible.glb");
    let output =
        command(&["race", "--cars", "1", "--frames", "1", "--json"]).arg(track).output().unwrap();
    assert!(
        String::from_utf8(output.stderr).unwrap().contains("warning: hidden-solid: \"Cutter\"")
    );
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(summary["warnings"][0]["node_name"], "Cutter");
}
