use serde_json::{Value, json};
use track_collision::*;

use crate::meshes::*;

#[test]
fn a_stored_manifest_is_admitted_as_the_same_track() {
    let track = Fixture::Urban.track(None).unwrap();
    let options = Options::default().with_limits(Limits::default().for_ribbons());
    let admitted =
        Track::admit(&track.manifest().to_bytes(), track.manifest().id(), &options).unwrap();
    assert_eq!(
        (admitted.manifest(), admitted.pieces(), admitted.route()),
        (track.manifest(), track.pieces(), track.route())
    );
}

/// The stored file must open in every later version, and must never be rewritten.
#[test]
fn version_1_still_opens() {
    let digest =
        "6aa6aa1b10dd62ab00a9b3df93fb52a1fe0fcb5b9566201e4e3281afb3d901e2".parse().unwrap();
    let bytes = include_bytes!("../../../../fixtures/formats/track-manifest-v1.json");
    let track =
        Track::admit(bytes, ManifestId { version: 1, digest }, &Options::default()).unwrap();
    assert_eq!(
        (track.triangle_count(), track.pieces().len(), track.route().unwrap().points().len()),
        (32, 7, 3)
    );
    assert_eq!(
        (track.course().entities.len(), track.course().weather.kind),
        (5, WeatherKind::Rain)
    );

    // The file spells one number in a way that we do not.
    let text =
        str::from_utf8(bytes).unwrap().replace("1.0250339496687958e-05", "0.000010250339496687958");
    assert_eq!(String::from_utf8(track.manifest().to_bytes()).unwrap(), text);
}

#[test]
fn wind_and_gravity_default_to_still_air_on_earth() {
    let edit = |stored: &mut Value| {
        stored["course"]["wind"] = json!({});
        stored["course"]["gravity"] = json!({});
    };
    admit_edited(edit, false).unwrap();
}

/// Edits a stored manifest. `repair` then expects whatever digest it has.
fn admit_edited(edit: impl Fn(&mut Value), repair: bool) -> Result<Track, Error> {
    let manifest = import(&walled()).track.manifest().clone();
    let mut stored: Value = serde_json::from_slice(&manifest.to_bytes()).unwrap();
    edit(&mut stored);
    let admit =
        |id| Track::admit(&serde_json::to_vec_pretty(&stored).unwrap(), id, &Options::default());
    match admit(manifest.id()) {
        Err(Error::Rejected(Rejection::Digest { found, .. })) if repair => {
            admit(ManifestId { digest: found, ..manifest.id() })
        }
        result => result,
    }
}

#[test]
fn each_rejection_has_its_code() {
    let check = |pointer: &str, value: Value, repair: bool, code: &str| {
        let result =
            admit_edited(|stored| *stored.pointer_mut(pointer).unwrap() = value.clone(), repair);
        let Err(Error::Rejected(rejection)) = result else {
            panic!("{pointer}: {:?}", result.map(drop))
        };
        assert!(
            rejection.code() == code && rejection.to_string().starts_with(code),
            "{pointer}: {rejection}"
        );
    };
    assert!(admit_edited(|_| {}, false).is_ok());
    check("/format", json!("other"), false, "physics manifest malformed");
    check("/version", json!(2), false, "physics manifest version embedded invalid");
    check("/collision", Value::Null, false, "physics manifest collision missing");
    check("/regions/1/mesh/vertices/7/1", json!(1e-9), false, "physics manifest digest mismatch");
    check("/regions/1/mesh/triangles/0/2", json!(999), true, "physics manifest malformed");
    check("/regions/1/key/material", json!("a"), true, "physics manifest malformed");
    check("/collision/ground_cell_m", json!(5.9), true, "collision-invalid");
    check("/collision/single_collider_nodes", json!(["fence"]), true, "collision-invalid");
    check("/collision/single_collider_nodes", json!(["wall"]), true, "wall-strip-node-duplicate");
    check("/collision/wall_strips/0/rings/3", json!([]), true, "collision-invalid");
}

#[test]
fn admission_holds_a_manifest_to_the_limits_and_to_the_expected_version() {
    let manifest = import(&walled()).track.manifest().clone();
    let (bytes, id) = (manifest.to_bytes(), manifest.id());
    let check = |set: fn(&mut Limits), message: &str| {
        let mut options = Options::default();
        set(&mut options.limits);
        assert_refused(Track::admit(&bytes, id, &options), message);
    };
    check(|limits| limits.file_bytes = 99, "bytes, and the limit is 99");
    check(|limits| limits.pieces = 23, "collider-piece-count-exceeded");
    check(|limits| limits.wall_segments = 15, "collision-invalid");
    check(|limits| limits.ring_points = 3, "collision-invalid");
    assert_refused(
        Track::admit(&bytes, ManifestId { version: 2, ..id }, &Options::default()),
        "version 1, not 2",
    );
    assert_refused(Track::admit(&bytes[..bytes.len() / 2], id, &Options::default()), "malformed");
}

#[test]
fn a_manifest_may_be_respelt() {
    let track = import(&walled()).track;
    let text = String::from_utf8(track.manifest().to_bytes()).unwrap();
    let respelt = format!(
        "\u{feff}{}",
        text.replace("\"version\":1", "\"Version\":1.0").replace("[0,", "[0e0,")
    );
    let admitted = Track::admit(respelt.as_bytes(), track.manifest().id(), &Options::default());
    assert_eq!(admitted.unwrap().manifest(), track.manifest());
}
