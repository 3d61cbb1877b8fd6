//! GLB files of parts, as a modeller exports them.

use physics_core::{Pose, Vec3};
use race::CarSpec;
use serde_json::{Value, json};
use track_collision::MaterialTable;

use crate::bench::*;
/// A node's name, and its triangles' corners in metres.
pub(crate) type Node = (&'static str, Vec<[[f32; 3]; 3]>);

/// A closed prism of this many sides along Z, 0.1 m long.
pub(crate) fn prism(sides: u16, radius_m: f32) -> Vec<[[f32; 3]; 3]> {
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
pub(crate) fn glb(nodes: &[Node], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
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
    edit(&mut root);
    let text = root.to_string();
    let text = format!("{text:0$}", text.len().next_multiple_of(4));
    let [whole, first, second] = [28 + text.len() + binary.len(), text.len(), binary.len()]
        .map(|n| (n as u32).to_le_bytes());
    [&b"glTF\x02\0\0\0"[..], &whole, &first, b"JSON", text.as_bytes(), &second, b"BIN\0", &binary]
        .concat()
}

/// Stretches some triangles along the axes, and then moves them.
pub(crate) fn moved(triangles: &[[[f32; 3]; 3]], scale: Vec3, pose: Pose) -> Vec<[[f32; 3]; 3]> {
    let corner = |corner: [f32; 3]| (pose * (Vec3::from(corner) * scale)).to_array();
    triangles.iter().map(|triangle| triangle.map(corner)).collect()
}

/// Adds an empty to a file's scene.
pub(crate) fn add_empty(root: &mut Value, name: &str, pose: Pose) {
    let nodes = root["nodes"].as_array_mut().unwrap();
    nodes.push(json!({ "name": name, "translation": pose.translation, "rotation": pose.rotation }));
    let index = nodes.len() - 1;
    root["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
}

/// A fixture car, in which each part of a kind has `part.glb` for its mesh, and no mount or proxy.
pub(crate) fn with_mesh(
    (name, kind, material): (&str, &str, &str),
    file: &[u8],
    mut edit: impl FnMut(&mut Value),
) -> Result<CarSpec, String> {
    let (folder, mut car) = (tempfile::tempdir().unwrap(), json(name));
    for part in parts(&mut car, kind) {
        (part["proxies"], part["mounts"]) = (json!([]), json!([]));
        part["mesh"] = json!({ "file": "part.glb", "material": material });
        edit(part);
    }
    std::fs::write(folder.path().join("part.glb"), file).unwrap();
    std::fs::write(folder.path().join("car.json"), car.to_string()).unwrap();
    CarSpec::open(folder.path().join("car.json"), &MaterialTable::default())
        .map_err(|error| error.to_string())
}

/// A tyre 32 mm across and 12 wide, about the X of a mount, and its corners.
pub(crate) fn tyre(sides: u16, mount: Pose) -> (Vec<u8>, Vec<Vec3>) {
    let onto_x = Pose::from_rotation(physics_core::Quat::from_rotation_arc(Vec3::Z, Vec3::X));
    let triangles = moved(&prism(sides, 0.016), Vec3::new(1.0, 1.0, 0.12), mount * onto_x);
    let corners = triangles.as_flattened().iter().map(|&corner| corner.into()).collect();
    (glb(&[("Tyre", triangles)], |root| add_empty(root, "mount_tire.001", mount)), corners)
}

/// Far from its file's origin, and turned every way.
pub(crate) fn askew() -> Pose {
    Pose::new(Vec3::new(0.03, -0.02, 0.05), Vec3::new(0.4, -0.9, 0.6))
}
