use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use track_collision::{CentreLine, Error, Limits, Options, Ribbon};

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
    check(&CLEAN.replace("1.5", "-1.5"), "point 1 of the centre line has a negative width");
    check(
        "x_m,y_m,w_tr_right_m,w_tr_left_m,banking_rad\n0,0,1,1,20",
        "point 1 of the centre line has a banking",
    );
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let mut limits = Limits::default();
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
