//! The commands that need little more than a test each.

use serde_json::Value;

use crate::{json, xtask};

#[test]
fn race_reads_a_file_and_counts_its_finishers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("square.csv");
    std::fs::write(
        &path,
        "x_m;y_m;w_tr_right_m;w_tr_left_m\n20;0;5;5\n0;20;5;5\n-20;0;5;5\n0;-20;5;5\n",
    )
    .unwrap();
    let arguments = [
        "race",
        path.to_str().unwrap(),
        "--scale",
        "0.15",
        "--lanes",
        "--cars",
        "2",
        "--laps",
        "1",
    ];
    let numbers = [
        "frames",
        "escaped",
        "hard_impacts/wall",
        "hard_impacts/car",
        "top_speed_mps",
        "penetration_mm/p99",
        "penetration_mm/max",
        "joint_error_mm/p95",
        "joint_error_mm/max",
        "state_bytes_max",
    ];
    let result = json(&arguments, &numbers);
    assert_eq!(result["finished"], 2);
    assert!(xtask(&arguments).unwrap().contains(result["exact_hash"].as_str().unwrap()));
}

/// The example track, as one binary file.
fn example_glb(edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut gltf =
        serde_json::from_slice(include_bytes!("../../../fixtures/tracks/example.gltf")).unwrap();
    edit(&mut gltf);
    let text = gltf.to_string();
    let text = format!("{text:width$}", width = text.len().next_multiple_of(4));
    let [file_bytes, text_bytes] =
        [text.len() + 20, text.len()].map(|bytes| (bytes as u32).to_le_bytes());
    [b"glTF", &2_u32.to_le_bytes()[..], &file_bytes, &text_bytes, b"JSON", text.as_bytes()].concat()
}

#[test]
fn race_runs_a_glb_to_its_standings_or_names_the_node_at_fault() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("course.glb");
    let arguments = ["race", path.to_str().unwrap()];
    std::fs::write(&path, example_glb(|_| {})).unwrap();
    let result = json(&arguments, &["end/frame", "standings/7/finished_at", "patches_max"]);
    assert_eq!(
        (&result["end"]["reason"], &result["entities_broken"]),
        (&"completed".into(), &1.into())
    );

    let table = xtask(&arguments).unwrap();
    let last = Vec::from_iter(table.lines().last().unwrap().split_whitespace());
    let seconds = format!("{:.2}", result["end"]["frame"].as_f64().unwrap() / 60.0);
    assert_eq!(
        last[..7],
        [
            "8",
            &result["standings"][7]["slot"].to_string(),
            "light",
            "1",
            &seconds,
            "s",
            "finished,"
        ]
    );

    std::fs::write(
        &path,
        example_glb(|gltf| gltf["nodes"][1]["extras"]["conveyor_velocity_m_s"] = 12.into()),
    )
    .unwrap();
    assert!(xtask(&arguments).unwrap_err().contains("node \"belt\": conveyor_velocity_m_s is 12"));
}

#[test]
fn bench_prints_its_ratios() {
    let numbers = [
        "step_vs_stock",
        "save_load_vs_stock",
        "frame_ms/p50",
        "frame_ms/p95",
        "rollback8_ms",
        "rollback5_ms",
        "scenes/5/frame_ms/p99",
        "scenes/5/foreign_load_ms",
        "growth/triangles_ms/1",
        "growth/cars_ms/7",
        "ordinary/4/stock/rollback8_ms",
        "ordinary/2/ours/overlap_mm",
        "scaling/9/times_ms/1",
        "budgets/54/figure",
    ];
    assert_eq!(json(&["bench", "--rounds", "1"], &numbers)["frames"], 30);
}

#[test]
fn track_reports_and_draws_and_a_spreadsheet_changes_no_digest() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_string();
    let clean = "x_m,y_m,w_tr_right_m,w_tr_left_m\n9.5,0,1,1\n0,3,1,1\n-9,0,1,1\n0,-3,1,1\n";
    std::fs::write(path("clean.csv"), clean).unwrap();
    std::fs::write(
        path("saved.CSV"),
        format!("My track\n{}", clean.replace(',', ";").replace('.', ",").to_uppercase()),
    )
    .unwrap();

    let numbers =
        ["triangles_in", "ground_pieces", "wall_pieces", "ghost_triangles", "warnings/0/place/0"];
    let report = json(&["track", &path("clean.csv"), "--svg", &path("plan.svg")], &numbers);
    assert!(
        xtask(&["track", &path("saved.CSV")]).unwrap().contains(report["digest"].as_str().unwrap())
    );
    assert!(std::fs::read_to_string(path("plan.svg")).unwrap().contains("1. tight-bend"));
}

#[test]
fn diff_names_what_a_frame_changed() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["1", "2"].map(|frames| {
        let path = folder.path().join(frames).to_str().unwrap().to_string();
        xtask(&["race", "oval", "--cars", "1", "--frames", frames, "--save", &path]).unwrap();
        path
    });
    assert_eq!(xtask(&["diff", &a, &a]), Ok("differences: 0\n".into()));
    let table = xtask(&["diff", &a, &b]).unwrap();
    assert!(
        table.lines().any(|line| line.starts_with("body 1") && line.contains("pose.translation.y")),
        "{table}"
    );
    assert!(
        xtask(&["diff", &a, "Cargo.toml"])
            .unwrap_err()
            .contains("Cargo.toml: this is not a saved state")
    );
}

#[test]
fn gates_continue_a_state_in_another_process() {
    let table = xtask(&["gates", "open world"]).unwrap();
    assert!(table.lines().any(|line| line.contains("in another process")
        && line.contains("≤ 0")
        && line.contains("ok")));
}

#[test]
fn net_agrees_with_an_offline_race_on_a_simulated_link_and_between_processes() {
    for transport in [&[][..], &["--udp"]] {
        let arguments =
            [&["net", "--peers", "2", "--loss", "0.1", "--frames", "100"], transport].concat();
        let report = json(&arguments, &["rollbacks", "desyncs", "bytes_per_second_per_peer"]);
        assert!(report["rollbacks"].as_u64() > Some(0) && report["desyncs"] == 0, "{report}");
        assert_eq!(report["settled_hashes"], Value::Array(vec![report["offline_hash"].clone(); 2]));
    }
}

#[test]
fn net_takes_a_host_and_a_late_joiner_on_either_transport() {
    for options in [&["--host"][..], &["--join-at", "30"], &["--host", "--join-at", "170"]] {
        for transport in [&[][..], &["--udp"]] {
            let arguments =
                [&["net", "--peers", "2", "--frames", "360"], options, transport].concat();
            let report = json(&arguments, &["frames", "waits", "replayed_frames"]);
            assert_eq!(report.as_object().unwrap().len(), 8, "{report}");
            assert_eq!(
                report["settled_hashes"],
                Value::Array(vec![report["offline_hash"].clone(); 2])
            );
        }
    }
}

#[test]
fn race_takes_a_users_car_or_fleet_and_names_the_part_at_fault() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_string();
    let light = include_str!("../../../fixtures/cars/light.json");
    for (name, text) in [
        ("a.json", light),
        ("b.json", &light.replace("copper", "brass")),
        ("fleet.json", r#"["a.json", "b.json"]"#),
    ] {
        std::fs::write(path(name), text).unwrap();
    }
    let race =
        |fleet: &str| xtask(&["race", "oval", "--cars", "2", "--frames", "5", "--fleet", fleet]);
    assert_eq!(race(&path("a.json")).unwrap(), race("light").unwrap());
    assert!(
        race(&path("fleet.json"))
            .unwrap_err()
            .contains(r#"b.json: part "motor": material "brass" is unknown"#)
    );
    assert!(race("hevy").unwrap_err().contains("hevy: it is not light, heavy, mixed or a file"));
}

#[test]
fn golden_checks_one_scene() {
    assert_eq!(xtask(&["golden", "pile-up"]), Ok("pile-up  same\n".into()));
}

#[test]
fn a_failure_is_one_message_that_names_the_cause() {
    let check = |arguments: &[&str], message: &str| {
        let error = xtask(arguments).unwrap_err();
        assert!(error.starts_with("error: ") && error.contains(message), "{error}");
    };
    check(&["race", "nowhere.csv"], "nowhere.csv: there is no such file or fixture");
    check(&["race", "oval", "--scale", "-1"], "the scale is -1");
    check(&["race", "oval", "--scale", "0.15"], "8 cars need a start 0.36 m wide");
    check(&["race", "oval", "--cars", "9"], "1..=8");
    check(&["net", "--loss", "1.5"], "from 0 to 1");
    check(&["net", "--loss", "1"], "peer 0: the match could not start");
    check(&["net", "--host", "--loss", "1"], "there was no answer from the host");
    check(&["net", "--frames", "50", "--join-at", "50"], "nobody can join at frame 50");
    check(&["net", "--peers", "2", "--frames", "50", "--join-at", "45"], "peer 1");
    check(&["golden", "moon"], "choose from lanes");
}

#[test]
fn race_with_drivers_fights_and_records_the_same_race_only_if_asked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fight.race");
    let plain = ["race", "loop", "--fleet", "mixed", "--frames", "120"];
    let [idle, driven, recorded] =
        [&[][..], &["--drivers"], &["--drivers", "--record", path.to_str().unwrap()]]
            .map(|more| json(&[&plain, more].concat(), &["shots"])["exact_hash"].take());
    assert!(idle != driven && driven == recorded);
    assert_eq!(json(&["replay", path.to_str().unwrap()], &[])["exact_hash"], driven);
}
