use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use track_collision::{CentreLine, Error, Import, Limits, Options, Ribbon};

use crate::example::assert_warns;

const CLEAN: &str = "x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,1.5,1\n10.25,0,1,1\n10,-12.5,1,1\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<CentreLine, Error> {
    CentreLine::from_csv(bytes.as_ref(), &Limits::default())
}

#[test]
fn the_files_y_is_our_minus_z() {
    let line = read(CLEAN).unwrap();
    let [first, _, last] = line.points() else { panic!() };
    assert_eq!((first.right_m, first.left_m, first.banking_rad), (1.5, 1.0, 0.0));
    assert_eq!(last.position, [10.0, 0.0, 12.5]);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), read(CLEAN));
    let saved = [
        format!("# {CLEAN}"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.to_uppercase(),
        CLEAN.replace("_m", " (m)").replace('-', "−"),
        CLEAN.replacen('\n', "\nm,m,m,m\n", 1),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', ",,\n,,,\n\n"),
        format!("My \"circuit, with x_m to the east\n\n{CLEAN}# the end"),
        format!(
            "\"{}\"",
            CLEAN.trim().replace(',', "\",\"").replace('\n', "\"\n\"").replace('.', ",")
        ),
        "note,w_tr_left_m,y_m,x_m,w_tr_right_m\n#1,1,0,0,1.5\n,1,0,1.025e1,1\nb,1,-12.5,10,1"
            .into(),
        "# x_m,y_m,\"note, free\",w_tr_right_m,w_tr_left_m,v_mps\n0,0,,1.5,1,9\n10.25,0,\"a, b\",1,1,9\n10,-12.5,,1,1,9"
            .into(),
        CLEAN.replace('\n', ",\n").replacen(",\n", ",\"a\nnote\"\n", 1),
        CLEAN.replacen('\n', &"\n".repeat(2 << 20), 1),
    ];
    for text in saved {
        assert_eq!(read(&text), read(CLEAN), "{text}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause_and_place() {
    let check = |text: &str, message: &str| {
        let error = read(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error:?} does not start with {message:?}");
    };
    check("", "no header found");
    check("0,0,1,1\n", "no header found");
    check("x_m, y_m, \"a, b\", w_tr_right_m, w_tr_left_m", "line 1: remove the space");
    check(&format!("{CLEAN}{}", ",".repeat(2 << 20)), "line 5 is over the limit");
    check(&format!("{CLEAN}{}", ",,\"\n\"".repeat(1 << 20)), "line 5 is over the limit");
    for end in ["\r", "\r\n"] {
        check(&format!("{CLEAN}\n1,?,1,1").replace('\n', end), "line 6: y_m is");
    }
    check("title\nx_m,y_m,w_tr_right_m\n", "line 2: the header has no column w_tr_left_m");
    check(&format!("x_m,{CLEAN}"), "line 1: the header has the column x_m twice");
    check(&CLEAN.replace("10.25", "ten"), "line 3: x_m is \"ten\"");
    check(&format!("{CLEAN}\n\n1,NaN,1,1"), "line 7: y_m is \"NaN\"");
    check(&format!("{CLEAN}1,2,3\n"), "line 5: w_tr_left_m is missing");
    check(&CLEAN.replace('.', ","), "line 2 has 5 cells and the header 4");
    check(&CLEAN.replace("10.25", "\"1,010\""), "line 3: x_m is \"1,010\", but the file has both");
    check(
        &CLEAN.replace("10.25", "# bend,\"the hairpin\n10.25"),
        "line 3: a quotation mark is not closed",
    );
    check(
        &CLEAN.replace("1.5", "-1.5"),
        "point 1 of the centre line has widths that add up to no road",
    );
    check(
        "x_m,y_m,w_tr_right_m,w_tr_left_m,banking_rad\n0,0,1,1,20",
        "point 1 of the centre line has a banking",
    );
}

/// Anticlockwise from above, with these cells after `x_m` and `y_m`.
fn circle(columns: &str, cells: impl Fn(f64) -> String) -> Import {
    let rows = (0..64)
        .map(|step| f64::from(step) / 64.0 * std::f64::consts::TAU)
        .map(|rad| format!("{},{},{}\n", 10.0 * libm::cos(rad), 10.0 * libm::sin(rad), cells(rad)));
    let line = read(format!("x_m,y_m,{columns}\n{}", String::from_iter(rows))).unwrap();
    Ribbon::new(line).source(&Limits::default()).unwrap().import(&Options::default()).unwrap()
}

/// How far the road's two edges are from the middle of the circle, seen from above.
fn radii_m(import: &Import) -> [f32; 2] {
    let start = import.track.route().unwrap().start();
    [-0.5, 0.5]
        .map(|side| (start.position + start.right() * side * start.width_m).with_y(0.0).length())
}

#[test]
fn heights_one_sided_widths_and_banked_widths_follow_the_format() {
    let hill =
        circle("z_m,w_tr_right_m,w_tr_left_m", |rad| format!("{},1,1", 1.0 - libm::cos(rad)));
    let route = hill.track.route().unwrap();
    assert!((route.point_at(route.length_um() / 2).position.y - 2.0).abs() < 1e-3);

    let cases = [("-1,3,0", [7.0, 9.0]), ("14,-12,0", [22.0, 24.0]), ("1,1,-0.6", [9.0, 11.0])];
    for (cells, expected_m) in cases {
        let import = circle("w_tr_right_m,w_tr_left_m,banking_rad", |_| cells.into());
        let errors_m =
            radii_m(&import).into_iter().zip(expected_m).map(|(found, meant)| found - meant);
        assert!(errors_m.map(f32::abs).all(|m| m < 1e-4), "{cells}: {:?}", radii_m(&import));
        assert_eq!(import.report.warnings, []);
    }
}

#[test]
fn a_column_that_is_nearly_one_of_ours_is_named() {
    let import = circle("w_tr_right_m,w_tr_left_m,Z,banking_deg,v_mps", |_| "1,1,0,0,0".into());
    assert_warns(Ok(import), &["did you mean \"z_m\"", "did you mean \"banking_rad\""]);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let mut limits = Limits::default();
    limits.centre_points = 2;
    assert!(matches!(
        CentreLine::from_csv(CLEAN.as_bytes(), &limits),
        Err(Error::TooMany { count: 3, .. })
    ));
    limits.file_bytes = CLEAN.len() as u64 - 1;
    assert!(matches!(
        CentreLine::from_csv(CLEAN.as_bytes(), &limits),
        Err(Error::TooMany { what: "bytes", .. })
    ));
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_builds_a_sound_track_or_is_refused(
        edits in prop::collection::vec((30..CLEAN.len(), prop::sample::select(&b"09-.,;e\n\"#\xff"[..])), 1..4),
    ) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(track) = read(bytes).and_then(|line| Ribbon::new(line).build(&Options::default())) {
            prop_assert!(track.route().unwrap().points().iter().all(|point| point.up.is_normalized()));
        }
    }
}
