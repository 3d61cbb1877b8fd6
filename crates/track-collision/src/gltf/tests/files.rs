//! Containers, extensions and external buffers.

use std::fs;

use super::*;

#[test]
fn the_container_is_told_by_content() {
    let check = |bytes: &[u8], expected| check_result(read(bytes, None, BUDGET), expected);
    check(&["\u{feff}".as_bytes(), &File::square().embedded()].concat(), Ok(&SQUARE));
    check(b"solid cube", Err("neither glTF nor GLB"));
    check(br#"{ "nodes": {}, "asset": { "version": "1.0" } }"#, Err("version 1.0"));
    check(&File::square().with("buffers/0/uri", "data:;base64,!").text(), Err("not valid base64"));
    for bytes in [File::square().glb(), File::square().embedded()] {
        (4..bytes.len()).for_each(|length| check(&bytes[..length], Err("truncated")));
    }
}

#[test]
fn only_what_geometry_needs_matters() {
    let looks = ["EXT_texture_webp", "KHR_materials_unlit", "KHR_lights_punctual"];
    let file = (File::square().with("extensionsRequired", looks))
        .with("images", json!([{ "uri": "missing.webp" }]))
        .with("buffers/1/uri", "missing.bin");
    check(file.clone(), Ok(&SQUARE));
    for name in
        ["KHR_node_visibility", "KHR_physics_rigid_bodies", "EXT_mesh_features", "ACME_score"]
    {
        let file = file.clone().with("extensionsRequired/1", name);
        let file = file.with(&format!("nodes/0/extensions/{name}"), json!({}));
        let document = read(&file.glb(), None, BUDGET).unwrap();
        assert_eq!(
            document.unknown_extensions,
            Vec::from_iter(name.starts_with("ACME").then_some(name))
        );
    }
    check(file.clone().with("extensionsRequired/1", "ACME_mesh_warp"), Err("ACME_mesh_warp"));
    for part in ["meshes/0/primitives/0", "accessors/0", "bufferViews/0", "buffers/0"] {
        let zipped = file.clone().with(&format!("{part}/extensions/ACME_zip"), json!({}));
        check(zipped.clone(), Ok(&SQUARE));
        check(zipped.with("extensionsRequired/1", "ACME_zip"), Err("needs the extension ACME_zip"));
    }
}

#[test]
fn a_later_minor_version_is_read_unless_it_says_that_it_cannot_be() {
    let later = File::square().with("asset/version", "2.1");
    check(later.clone().with("asset/minVersion", "2.0"), Ok(&SQUARE));
    for least in ["2.1", "2.10", "3.0"] {
        check(later.clone().with("asset/minVersion", least), Err("minVersion asks for glTF"));
    }
}

#[test]
fn external_buffers_stay_within_the_folder_and_the_budget() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, outside) = (outer.path().join("track"), outer.path().join("outside.bin"));
    let binary = File::square().binary;
    fs::create_dir_all(folder.join("data")).unwrap();
    fs::write(folder.join("data/a b.bin"), &binary).unwrap();
    fs::write(folder.join("short.bin"), &binary[..50]).unwrap();
    fs::write(&outside, &binary).unwrap();
    let text = |uri: &str| File::square().with("buffers/0/uri", uri).text();
    let check = |uri, expected| check_result(read(&text(uri), Some(&folder), BUDGET), expected);

    check("./data/a%20b.bin", Ok(&SQUARE));
    check("data\\a b.bin", Ok(&SQUARE));
    check("short.bin", Err("buffer 0 is truncated"));
    check("missing.bin", Err("cannot read buffer 0 from \"missing.bin\""));
    check("data", Err("not a regular file"));
    let absolute = outside.to_str().unwrap();
    for uri in ["../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", "file:a.bin", absolute]
    {
        check(uri, Err("within the file's folder"));
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.bin")).unwrap();
        check("link.bin", Err("within the file's folder"));
    }

    let text = text("data/a b.bin");
    check_result(read(&text, None, BUDGET), Err("no folder was given"));
    let tight = Budget { file_bytes: (text.len() + binary.len() - 1) as u64, ..BUDGET };
    check_result(read(&text, Some(&folder), tight), Err("the file and its buffers exceed"));
}
