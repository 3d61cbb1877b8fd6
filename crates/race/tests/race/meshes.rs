//! Parts that are measured from a GLB.

use physics_core::{Pose, Quat, Vec3};
use race::{CarSpec, PartKind, Skill};
use serde_json::{Value, json};
use track_collision::MaterialTable;

use crate::bench::*;
use crate::gltf::*;

/// The light car, with a body of this mesh.
fn open(nodes: &[Node], mesh: Value) -> Result<CarSpec, String> {
    with_mesh(("light", "body", "pc"), &glb(nodes, |_| {}), |body| {
        (body["mesh"], body["mounts"]) = (mesh.clone(), json!([{ "name": "Mount_Body" }]));
    })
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
        json!({ "file": "part.glb", "material": "wood", "materials": { "keel": "steel" } }),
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
    check(prism(4, 0.02), mesh("../part.glb"), "in or under the car's folder");
    check(prism(4, 0.02), mesh("wing.glb"), "\"wing.glb\"");
    check(prism(4, 0.02)[..2].into(), mesh("part.glb"), "node \"shell\": ");
    check(prism(4, 20.0), mesh("part.glb"), "a coordinate, in mm, is 20000");
    check(
        prism(4, 0.02),
        json!({ "file": "part.glb", "material": "pc", "materials": { "hood": "pe" } }),
        "no node named \"hood\"",
    );
}

fn stored(car: &CarSpec, kind: &str) -> Value {
    first(&mut serde_json::from_slice(&car.to_json()).unwrap(), kind).take()
}

#[test]
fn a_tyre_with_more_sides_than_a_hull_can_have_is_round_about_its_mount() {
    let shape = |sides| {
        let car = with_mesh(("light", "tyre", "rubber"), &tyre(sides, askew()).0, |_| {}).unwrap();
        stored(&car, "tyre")["proxies"][0]["shape"].take()
    };
    for sides in [14, 32, 200] {
        let size_mm = ["diameter_mm", "length_mm"]
            .map(|size| shape(sides)["cylinder"][size].as_f64().unwrap());
        assert!(
            (size_mm[0] - 32.0).abs() < 1e-3 && (size_mm[1] - 12.0).abs() < 1e-3,
            "{size_mm:?}"
        );
    }
    for sides in [4, 13] {
        assert_eq!(
            shape(sides)["hull"]["points_mm"].as_array().unwrap().len(),
            2 * usize::from(sides)
        );
    }
}

#[test]
fn a_wheel_that_is_round_about_another_axis_stays_a_hull() {
    let (file, _) = tyre(32, Pose::IDENTITY);
    let off_centre = |tyre: &mut Value| {
        tyre["mounts"] = json!([{ "name": "Mount_Tire", "position_mm": [0, 1, 0] }])
    };
    let car = with_mesh(("light", "tyre", "rubber"), &file, off_centre).unwrap();
    let tyre = stored(&car, "tyre");
    assert!(tyre["proxies"][0]["shape"]["hull"].is_object());
    // What the car's file lists comes first.
    assert_eq!(tyre["mounts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_chassis_takes_its_mounts_from_its_empties() {
    let mut light = json("light");
    let deck =
        moved(&prism(4, 0.04), Vec3::new(1.0, 0.05, 1.3), Pose::from_translation(Vec3::Y * 0.002));
    let file = glb(&[("deck", deck)], |root| {
        for mount in first(&mut light, "chassis")["mounts"].as_array().unwrap() {
            let position: Vec3 = serde_json::from_value(mount["position_mm"].clone()).unwrap();
            let turn = if mount["axes"].is_null() { 0.0 } else { std::f32::consts::FRAC_PI_2 };
            let pose = Pose::from_parts(position / 1e3, Quat::from_rotation_z(turn));
            add_empty(root, mount["name"].as_str().unwrap(), pose);
        }
        add_empty(root, "Camera", Pose::IDENTITY);
    });
    let cars = [with_mesh(("light", "chassis", "abs"), &file, |_| {}).unwrap(), CarSpec::light()];
    let [found, listed] = cars.map(|car| alone(car, 0.0).render_frame().cars.remove(0).parts);
    for (found, listed) in found.iter().zip(listed) {
        let off = found.placement.unwrap().pose.inv_mul(&listed.placement.unwrap().pose);
        assert!(off.translation.length() < 1e-6 && off.rotation.is_near_identity());
    }
}

#[test]
fn a_mount_that_is_scaled_mirrored_or_missing_is_refused_but_not_one_in_a_scaled_model() {
    let open = |own: [f32; 3], whole: f32, name: &str| {
        let file = glb(
            &[("shell", moved(&prism(4, 0.015), Vec3::splat(1.0 / whole), Pose::IDENTITY))],
            |root| {
                let nodes = root["nodes"].as_array_mut().unwrap();
                nodes.push(json!({ "name": name, "scale": own }));
                nodes.push(
                    json!({ "name": "Model", "scale": [whole, whole, whole], "children": [0, 2] }),
                );
                root["scenes"][0]["nodes"] = json!([3]);
            },
        );
        with_mesh(("light", "body", "pc"), &file, |_| {})
    };
    assert!(open([1.0; 3], 0.001, "Mount_Body").is_ok());
    assert!(open([2.0; 3], 1.0, "Mount_Body").unwrap_err().contains("its axes are scaled"));
    assert!(
        open([-1.0, 1.0, 1.0], 1.0, "Mount_Body").unwrap_err().contains("its axes are mirrored")
    );
    assert!(
        open([1.0; 3], 1.0, "Mount_Bod").unwrap_err().contains("none of the part's own mounts")
    );
}

/// A base, and two bars that stand on their own nodes, the second under the first.
fn weapon_glb() -> Vec<u8> {
    let bar = |length| moved(&prism(4, 0.003), Vec3::new(1.0, 1.0, length), Pose::IDENTITY);
    glb(&[("base", bar(0.2)), ("Arm", bar(0.2)), ("tip", bar(0.1))], |root| {
        root["nodes"][1]["translation"] = json!([0, 0.02, 0]);
        root["nodes"][1]["rotation"] = json!(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
        root["nodes"][1]["children"] = json!([4, 2]);
        root["nodes"][2]["translation"] = json!([0, 0, -0.015]);
        root["scenes"][0]["nodes"] = json!([0, 1]);
        add_empty(root, "Mount_Weapon", Pose::IDENTITY);
    })
}

fn armed(weapon: Value) -> Result<CarSpec, String> {
    with_mesh(("heavy", "weapon", "steel"), &weapon_glb(), |part| part["weapon"] = weapon.clone())
}

fn rotor(links: &[&str]) -> Value {
    let links = Value::from_iter(links.iter().map(|name| json!({ "name": name })));
    json!({ "actuated": { "actuators": [{ "max_angle_deg": 360, "links": links }] } })
}

#[test]
fn a_weapons_links_are_its_nodes_and_turn_about_their_x() {
    let car = armed(rotor(&["arm", "tip"])).unwrap();
    let weapon = car.parts().iter().find(|part| part.kind() == PartKind::Weapon).unwrap();
    assert_eq!(Vec::from_iter(weapon.shapes().map(|shape| shape.node)), [None, Some(0), Some(1)]);
    assert_eq!(
        CarSpec::admit(&car.to_json(), car.id(), &MaterialTable::default()),
        Ok(car.clone())
    );

    let mut race = aloft(vec![car], &[(Vec3::ZERO, 0.0)]);
    let nodes = hold(&mut race, 10, &[Skill::Weapon]).remove(9).vehicles.remove(0).weapon_nodes;
    let [arm, tip] = [0, 1].map(|at| nodes[at].pose.translation);
    assert!(arm.distance(Vec3::new(0.0, 0.022, -0.08)) < 1e-4 && (tip.y - arm.y).abs() < 1e-4);
    assert!((tip.distance(arm) - 0.015).abs() < 1e-4 && (tip - arm).z > -0.014);
}

#[test]
fn a_projectile_is_its_node_and_a_node_that_is_lacking_is_named() {
    let launcher = |names: &[&str]| {
        armed(
            json!({ "launch": { "projectiles": Value::from_iter(names.iter().map(|name| json!({ "name": name }))) } }),
        )
    };
    let mut race = aloft(vec![launcher(&["tip"]).unwrap()], &[(Vec3::ZERO, 0.0)]);
    let tip = hold(&mut race, 1, &[])[0].vehicles[0].weapon_nodes[0].pose.translation;
    assert!(tip.distance(Vec3::new(0.0, 0.022, -0.095)) < 1e-5);
    let before_kg = car(&race).mass_kg();
    hold(&mut race, 1, &[Skill::Weapon]);
    assert!((before_kg - car(&race).mass_kg() - 18.0 * 10.0 * 7.85e-6).abs() < 1e-6);

    assert!(launcher(&["dart"]).unwrap_err().contains("no node named \"dart\""));
    assert!(launcher(&["tip", "TIP"]).unwrap_err().contains("is used twice"));
    assert!(launcher(&["Arm"]).unwrap_err().contains("meshes in projectile \"Arm\" is 2"));
    assert!(
        armed(rotor(&["Mount_Weapon"]))
            .unwrap_err()
            .contains("meshes in link \"Mount_Weapon\" is 0")
    );
}

#[test]
fn what_is_measured_of_a_ball_or_of_fins_is_never_taken_for_a_false_claim() {
    let point = |ring: u16, side: u16| {
        let turn = Quat::from_rotation_y(f32::from(side % 24) / 24.0 * std::f32::consts::TAU)
            * Quat::from_rotation_x(f32::from(ring) / 12.0 * std::f32::consts::PI);
        (turn * Vec3::Y * 0.015).to_array()
    };
    let quads = (0..12).flat_map(|ring| (0..24).map(move |side| (ring, side)));
    let ball = quads.flat_map(|(ring, side)| {
        let [a, b, c, d] = [
            point(ring, side),
            point(ring + 1, side),
            point(ring + 1, side + 1),
            point(ring, side + 1),
        ];
        [[a, b, c], [a, c, d]]
    });
    let fins = (0..40_u8).flat_map(|fin| {
        moved(
            &prism(4, 0.015),
            Vec3::new(1.0, 1.0, 0.01),
            Pose::from_translation(Vec3::Z * 0.002 * f32::from(fin)),
        )
    });
    for triangles in [ball.collect(), fins.collect()] {
        open(&[("shell", triangles)], json!({ "file": "part.glb", "material": "pc" })).unwrap();
    }
}
