//! Parts that are measured from a GLB.

use race::{CarSpec, PartKind};
use serde_json::{Value, json};
use track_collision::MaterialTable;

use crate::bench::*;

/// A node's name, and its triangles' corners in metres.
type Node = (&'static str, Vec<[[f32; 3]; 3]>);

/// A closed prism of this many sides along Z, 0.1 m long.
fn prism(sides: u16, radius_m: f32) -> Vec<[[f32; 3]; 3]> {
    let rim = |side: u16, z: f32| {
        let (sin, cos) =
            libm::sincosf(std::f32::consts::TAU * f32::from(side % sides) / f32::from(sides));
        [radius_m * cos, radius_m * sin, z]
    };
    let faces = (0..sides).flat_map(|side| {
        let [a, b, c, d] =
            [rim(side, -0.05), rim(side + 1, -0.05), rim(side + 1, 0.05), rim(side, 0.05)];
        [[a, b, c], [a, c, d], [[0.0, 0.0, -0.05], b, a], [[0.0, 0.0, 0.05], d, c]]
    });
    faces.collect()
}

/// Each mesh is on an unnamed child of its node, as an optimiser leaves it.
fn glb(nodes: &[Node]) -> Vec<u8> {
    let mut root = json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": Vec::from_iter(0..nodes.len()) }] });
    let (mut binary, mut lists) = (Vec::new(), [const { Vec::new() }; 4]);
    for (at, (name, triangles)) in nodes.iter().enumerate() {
        lists[0].push(json!({ "name": name, "children": [nodes.len() + at] }));
        lists[1].push(json!({ "primitives": [{ "attributes": { "POSITION": at } }] }));
        lists[2].push(json!({ "bufferView": at, "componentType": 5126, "type": "VEC3", "count": 3 * triangles.len() }));
        lists[3].push(
            json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": 36 * triangles.len() }),
        );
        binary.extend(triangles.as_flattened().as_flattened().iter().flat_map(|x| x.to_le_bytes()));
    }
    lists[0].extend((0..nodes.len()).map(|at| json!({ "mesh": at })));
    for (name, list) in ["nodes", "meshes", "accessors", "bufferViews"].into_iter().zip(lists) {
        root[name] = list.into();
    }
    root["buffers"] = json!([{ "byteLength": binary.len() }]);
    let text = root.to_string();
    let text = format!("{text:0$}", text.len().next_multiple_of(4));
    let [whole, first, second] = [28 + text.len() + binary.len(), text.len(), binary.len()]
        .map(|n| (n as u32).to_le_bytes());
    [&b"glTF\x02\0\0\0"[..], &whole, &first, b"JSON", text.as_bytes(), &second, b"BIN\0", &binary]
        .concat()
}

/// The light car, with a body of this mesh.
fn open(nodes: &[Node], mesh: Value) -> Result<CarSpec, String> {
    let (folder, mut car) = (tempfile::tempdir().unwrap(), json("light"));
    let body = first(&mut car, "body");
    (body["proxies"], body["mesh"]) = (json!([]), mesh);
    std::fs::write(folder.path().join("body.glb"), glb(nodes)).unwrap();
    std::fs::write(folder.path().join("car.json"), car.to_string()).unwrap();
    CarSpec::open(folder.path().join("car.json"), &MaterialTable::default())
        .map_err(|error| error.to_string())
}

/// The stored form of each of the body's hulls.
fn hulls(car: &CarSpec) -> Vec<Value> {
    let mut stored: Value = serde_json::from_slice(&car.to_json()).unwrap();
    first(&mut stored, "body")["proxies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|proxy| proxy["shape"]["hull"].clone())
        .collect()
}

#[test]
fn a_meshs_volume_mass_areas_and_hulls_are_measured_and_then_stored() {
    let nodes = [
        ("shell", prism(4, 0.02)),
        ("keel", prism(400, 0.005).iter().map(|t| t.map(|[x, y, z]| [x, y, z / 2.0])).collect()),
    ];
    let car = open(
        &nodes,
        json!({ "file": "body.glb", "material": "wood", "materials": { "keel": "steel" } }),
    )
    .unwrap();
    let body = car.parts().iter().find(|part| part.kind() == PartKind::Body).unwrap();
    let (shell_cm3, keel_cm3) = (2.0 * 2.0 * 2.0 * 10.0, std::f64::consts::PI * 0.25 * 5.0);
    assert!((body.volume_m3() * 1e6 - shell_cm3 - keel_cm3).abs() < 1e-3);
    assert!((f64::from(body.mass_kg()) * 1e3 - 0.7 * shell_cm3 - 7.85 * keel_cm3).abs() < 1e-2);

    let [shell, keel] = &hulls(&car)[..] else { panic!() };
    assert_eq!([shell, keel].map(|hull| hull["points_mm"].as_array().unwrap().len()), [8, 26]);
    assert!((shell["areas_mm2"]["projected"][4].as_f64().unwrap() - 800.0).abs() < 1e-2);
    assert_eq!(keel["areas_mm2"]["exposed"], 0.0);

    let stored = CarSpec::admit(&car.to_json(), car.id(), &MaterialTable::default()).unwrap();
    let [mut opened, mut admitted] = [car, stored].map(|spec| alone(spec, 0.0));
    [&mut opened, &mut admitted].into_iter().for_each(|race| run(race, 60));
    assert!(
        opened.exact_hash() == admitted.exact_hash()
            && crate::bench::car(&opened).progress_m() > 1.0
    );
}

#[test]
fn a_mesh_that_cannot_be_used_names_the_part_the_file_and_the_cause() {
    let check = |triangles, mesh: Value, message: &str| {
        let error = open(&[("shell", triangles)], mesh).unwrap_err();
        assert!(error.starts_with("part \"body\": mesh ") && error.contains(message), "{error}");
    };
    let mesh = |file: &str| json!({ "file": file, "material": "pc" });
    check(prism(4, 0.02), mesh("../body.glb"), "in or under the car's folder");
    check(prism(4, 0.02), mesh("wing.glb"), "\"wing.glb\"");
    check(prism(4, 0.02)[..2].into(), mesh("body.glb"), "node \"shell\": ");
    check(prism(4, 20.0), mesh("body.glb"), "a coordinate, in mm, is 20000");
    check(
        prism(4, 0.02),
        json!({ "file": "body.glb", "material": "pc", "materials": { "hood": "pe" } }),
        "no node named \"hood\"",
    );
}
