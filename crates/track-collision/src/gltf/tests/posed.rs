//! Morph targets, skins and GPU instances.

use std::f64::consts::FRAC_1_SQRT_2;

use super::*;

const PRIMITIVE: &str = "meshes/0/primitives/0";
const INSTANCES: &str = "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";

impl File {
    /// Adds an accessor of `f32`s, and sets `path` to its index.
    pub(super) fn vectors<const N: usize>(self, path: &str, vectors: &[[f64; N]]) -> Self {
        let [accessor, view] =
            ["accessors", "bufferViews"].map(|list| self.json[list].as_array().unwrap().len());
        let shape = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        let source = json!({ "bufferView": view, "componentType": 5126, "count": vectors.len(), "type": shape });
        self.view(view, &floats(vectors))
            .with(&format!("accessors/{accessor}"), source)
            .with(path, accessor)
    }
}

/// The square, with each corner moved.
fn moved(to: impl Fn([f64; 3]) -> [f64; 3]) -> [Triangle; 2] {
    SQUARE.map(|triangle| triangle.map(&to))
}

#[test]
fn morph_targets_add_up_by_the_nodes_weights_or_else_the_meshs() {
    let file = (File::square().with(&format!("{PRIMITIVE}/targets"), json!([{}, {}, {}])))
        .vectors(&format!("{PRIMITIVE}/targets/0/POSITION"), &[[0.0, 0.0, 4.0]; 4])
        .vectors(&format!("{PRIMITIVE}/targets/2/POSITION"), &[A, B, A, B]);
    check(file.clone(), Ok(&SQUARE));
    let file = file.with("meshes/0/weights", [0.5, 1.0, 2.0]);
    let shaped = moved(|[x, y, _]| [3.0 * x, y, 2.0]);
    check(file.clone(), Ok(&shaped));
    let twin = file.clone().with("nodes/1", json!({ "mesh": 0, "weights": [-1, 0, 0] }));
    check(twin.clone(), Ok(&[shaped, moved(|[x, y, _]| [x, y, -4.0])].concat()));
    check(file.with("accessors/2/count", 3), Err("accessor 2 has not as many elements"));
    check_survives_damage(&twin);
}

/// The left corners follow joint 0, and the right ones joints 0 and 1 equally.
fn skinned() -> File {
    let bound_at_z_4 =
        [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, -4.0, 1.0];
    let [left, right] = [[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]];
    (File::square().with("skins", json!([{ "joints": [1, 2] }])))
        .with("nodes/0", json!({ "name": "Gate", "mesh": 0, "skin": 0, "translation": [9, 9, 9] }))
        .with("nodes/1", json!({ "translation": [0, 0, 4], "children": [2] }))
        .with("nodes/2", json!({}))
        .vectors("skins/0/inverseBindMatrices", &[bound_at_z_4; 2])
        .vectors(&format!("{PRIMITIVE}/attributes/JOINTS_0"), &[[0.0, 1.0, 0.0, 0.0]; 4])
        .vectors(&format!("{PRIMITIVE}/attributes/WEIGHTS_0"), &[left, right, left, right])
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    check(skinned(), Ok(&SQUARE));
    check(
        skinned().with("skins/0/inverseBindMatrices", Value::Null),
        Ok(&moved(|[x, y, _]| [x, y, 4.0])),
    );
    check(
        skinned().with("nodes/2/translation", [0, 0, 6]),
        Ok(&moved(|[x, y, _]| [x, y, 3.0 * x])),
    );
    let mirrored = moved(|[x, y, z]| [-x, y, z]).map(|[a, b, c]| [a, c, b]);
    check(skinned().with("nodes/1/scale", [-1, 1, 1]), Ok(&mirrored));

    let second_set = (skinned().with("nodes/2/translation", [0, 0, 8]))
        .vectors(&format!("{PRIMITIVE}/attributes/JOINTS_1"), &[[1.0; 4]; 4])
        .vectors(&format!("{PRIMITIVE}/attributes/WEIGHTS_1"), &[[1.0, 0.0, 0.0, 0.0]; 4]);
    check(second_set, Ok(&moved(|[x, y, _]| [x, y, 4.0 + 2.0 * x])));
    check_survives_damage(&skinned());
}

#[test]
fn a_bad_skin_is_named() {
    check(skinned().with("nodes/0/skin", 3), Err("\"Gate\" refers to skin 3"));
    check(skinned().with("skins/0/joints", [1, 7]), Err("\"Gate\" has node 7 as a joint"));
    check(skinned().with("skins/0/joints", [1]), Err("uses a joint that its skin lacks"));
    check(skinned().with("skins/0/joints", [1, 2, 2]), Err("accessor 2 has not as many"));
    check(skinned().with("accessors/4/count", 3), Err("lacks joints or weights"));
}

#[test]
fn each_instance_is_placed_within_its_node() {
    let file =
        (File::square().with("nodes/0/translation", [0, 0, 1]).with("nodes/0/scale", [2, 2, 2]))
            .with("extensionsRequired", ["EXT_mesh_gpu_instancing"])
            .vectors(&format!("{INSTANCES}/TRANSLATION"), &[A, [5.0, 0.0, 0.0]])
            .vectors(
                &format!("{INSTANCES}/ROTATION"),
                &[[0.0, 0.0, 0.0, FRAC_1_SQRT_2], [0.0, 0.0, 1.0, 0.0]],
            )
            .vectors(&format!("{INSTANCES}/SCALE"), &[[-1.0, 1.0, 1.0], [1.0, 3.0, 1.0]]);
    let mirrored = moved(|[x, y, _]| [-2.0 * x, 2.0 * y, 1.0]).map(|[a, b, c]| [a, c, b]);
    let turned = moved(|[x, y, _]| [10.0 - 2.0 * x, -6.0 * y, 1.0]);
    check(file.clone(), Ok(&[mirrored, turned].concat()));
    check(file.clone().with("accessors/4/count", 1), Err("accessor 4 has not as many"));
    check_survives_damage(&file);

    let copies =
        |count| File::square().vectors(&format!("{INSTANCES}/TRANSLATION"), &vec![A; count]);
    check(copies(501), Err("limit of 1000 triangles"));
    check(copies(1).with("accessors/2/count", u64::MAX), Err("limit of 30000 nodes"));
}
