//! Each test reads the same JSON directly and through a reader.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The value, or the error's words, place and kind, must be the same. Returns whether it was read.
#[track_caller]
fn check<'a, T: Deserialize<'a> + Debug>(json: &'a str) -> bool {
    let parser = || serde_json::Deserializer::from_str(json);
    let outcome = |read: serde_json::Result<T>| match read {
        Ok(value) => Ok(format!("{value:?}")),
        Err(error) => Err((error.to_string(), error.classify())),
    };
    let direct = outcome(T::deserialize(&mut parser()));
    assert_eq!(outcome(super::deserialize(&mut parser())), direct, "{json}");
    direct.is_ok()
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lap {
    number: u8,
    #[serde(alias = "time")]
    time_s: Option<Seconds>,
    #[serde(default)]
    events: Vec<Event>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Seconds(f32);

#[derive(Debug, PartialEq, Deserialize)]
enum Event {
    Start,
    Gate(u32),
    Hit(i8, i8),
    Stop { reason: String },
}

#[test]
fn every_kind_of_value_is_read_as_it_is_directly() {
    assert!(check::<(bool, char, (), &str, String)>(r#"[true, "é", null, "kept", "a\nb"]"#));
    assert!(check::<(u64, i64, u128, i128)>(
        "[18446744073709551615, -9, 36893488147419103232, -36893488147419103232]"
    ));
    assert!(check::<BTreeMap<u8, [f64; 2]>>(r#"{"7": [0.1, -0.0]}"#));
    assert!(check::<Vec<&RawValue>>(r#"[{"a": 1}, 2.50]"#));
    assert!(check::<serde_json::Value>(r#"{"a": [1, -1, 0.5, null, {"b": "c"}]}"#));
    assert!(check::<Vec<Lap>>(r#"[{"number": 1, "time": 2.5}, {"number": 2, "time_s": null}]"#));
    assert!(check::<Vec<Event>>(
        r#"["Start", {"Gate": 3}, {"Hit": [1, -1]}, {"Stop": {"reason": "fuel"}}]"#
    ));
}

#[test]
fn a_single_is_rounded_once() {
    // As a double it is half-way between two singles, and would then round down.
    assert!(check::<f32>("1.00000005960464477539062500001"));
}

#[test]
fn types_that_buffer_their_input_are_read() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(untagged)]
    enum Either {
        Count(u8),
        Lap(Lap),
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Flat {
        name: String,
        #[serde(flatten)]
        rest: BTreeMap<String, Either>,
    }
    assert!(check::<Flat>(r#"{"a": 1, "name": "n", "b": {"number": 2}}"#));
}

#[test]
fn errors_keep_their_words_place_and_kind() {
    for json in [
        r#"{"number": 256}"#,
        r#"{"number": null}"#,
        r#"{"number": 1, "number": 2}"#,
        r#"{"number": 1, "colour": 2}"#,
        r#"{"time": 1 }"#,
        r#"{"number": 1, "events": ["Pit" ]}"#,
        r#"{"number": 1, "events": ["Gate"]}"#,
        r#"{"number": 1, "events": [{"Hit": [1]}]}"#,
        r#"{"number": 1, "events": [{"Hit": [1, 2, 3]}]}"#,
        r#"{"number": 1, "events": [{"Stop": {"reason": 5}}]}"#,
        r#"{"number": 1, "events": [{"Stop": {"reason": "fu"#,
        r#"{"number": 1; "events": []}"#,
    ] {
        assert!(!check::<Lap>(json), "{json}");
    }
    assert!(!check::<serde_json::Value>(&"[".repeat(100_000)));
}

#[test]
fn a_struct_is_read_from_a_list_only_if_that_is_asked_for() {
    let parser = || serde_json::Deserializer::from_str(r#"[[1, 2, [{"Stop": ["fuel"]}]]]"#);
    let lenient = super::read_with(&mut parser(), |reader: super::Reader<true>| {
        Vec::<Lap>::deserialize(reader)
    });
    assert_eq!(lenient.unwrap(), Vec::<Lap>::deserialize(&mut parser()).unwrap());

    let read = super::deserialize::<Vec<Lap>, _>(&mut parser());
    let complaint = read.unwrap_err().to_string();
    assert!(complaint.starts_with("invalid type: sequence, expected struct Lap"), "{complaint}");
}
