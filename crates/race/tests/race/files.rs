//! Cars as files: admission, and each limit.

use race::{CarFault, CarId, CarSpec, Skill};
use serde_json::{Value, json};
use track_collision::MaterialTable;

use crate::bench::*;

fn read(bytes: &[u8]) -> Result<CarSpec, String> {
    CarSpec::from_json(bytes, &MaterialTable::default()).map_err(|error| error.to_string())
}

#[test]
fn the_built_in_cars_are_the_fixtures() {
    assert_eq!([CarSpec::light(), CarSpec::heavy()], ["light", "heavy"].map(fixture));
}

#[test]
fn the_way_that_a_file_is_saved_does_not_change_its_digest() {
    let text = std::fs::read_to_string(fixture_path("cars/light")).unwrap();
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let saved = [
        format!("\u{feff}\n\n{}", text.replace('\n', "\r\n")).into_bytes(),
        utf16.collect(),
        text.replace("600", "6.0e2").replace("\"tyre\"", "\"tire\"").into_bytes(),
        json("light").to_string().into_bytes(),
    ];
    assert!(saved.iter().all(|bytes| read(bytes) == Ok(CarSpec::light())));
    assert_ne!(read(text.replace("600", "599").as_bytes()), Ok(CarSpec::light()));
}

#[test]
fn letter_case_and_a_real_for_an_integer_do_not_change_a_car() {
    /// Every key and text, but for the names that are the author's own.
    fn shout(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.as_f64()),
            Value::String(text) => text.make_ascii_uppercase(),
            Value::Array(items) => items.iter_mut().for_each(shout),
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    if key != "name" || field.as_str().unwrap().starts_with("Mount") {
                        shout(&mut field);
                    }
                    fields.insert(key.to_uppercase(), field);
                }
            }
            _ => {}
        }
    }
    for name in ["light", "archer", "flail", "lodestone"] {
        let mut car = json(name);
        shout(&mut car);
        assert_eq!(read(car.to_string().as_bytes()), Ok(fixture(name)));
    }
}

#[test]
fn a_stored_car_is_admitted_only_if_it_is_the_one_expected() {
    let (car, materials) = (fixture("flail"), MaterialTable::default());
    let admit = |id| CarSpec::admit(&car.to_json(), id, &materials).map_err(|error| error.fault);
    assert_eq!(admit(car.id()), Ok(car.clone()));
    assert!(matches!(admit(CarSpec::light().id()), Err(CarFault::Digest { .. })));
    assert_eq!(
        admit(CarId { version: 2, ..car.id() }),
        Err(CarFault::Version { found: 1, expected: 2 })
    );
}

/// The stored file must open in every later version, and must never be rewritten.
#[test]
fn a_car_stored_in_version_1_still_opens() {
    let car = CarSpec::open(fixture_path("formats/car-v1"), &MaterialTable::default()).unwrap();
    assert_eq!(
        car.id().digest.to_string(),
        "0dc885e2fc985fd8b826405f29c1ffec02d48886b62bfd9053951ebf5477038b"
    );
    assert_eq!(
        (car.name(), car.parts().len(), car.allocation_pct(Skill::Weapon)),
        ("flail", 16, Some(20))
    );
    let again = CarSpec::admit(&car.to_json(), car.id(), &MaterialTable::default()).unwrap();
    assert_eq!(again.to_json(), car.to_json());
}

#[track_caller]
fn check(name: &str, edit: impl FnOnce(&mut Value), message: &str) {
    let error = edited(name, edit).unwrap_err().to_string();
    assert!(error.starts_with(message), "{error}");
}

/// Sets one value in the first part of a kind.
fn set(kind: &'static str, path: &'static str, value: Value) -> impl FnOnce(&mut Value) {
    move |car| {
        let place = path.split('/').fold(first(car, kind), |at, key| match key.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[key],
        });
        *place = value;
    }
}

#[test]
fn a_fault_in_a_part_names_the_part() {
    let size = "proxies/0/shape/box/size_mm";
    let skills = |list: &[(&str, f64)]| {
        Value::from_iter(
            list.iter().map(|(skill, pct)| json!({ "skill": skill, "allocation_pct": pct })),
        )
    };
    let cases = [
        ("body", "colour", json!("red"), "part \"body\": unknown field `colour`"),
        (
            "body",
            "proxies/0/material",
            json!("cheese"),
            "part \"body\": material \"cheese\" is unknown",
        ),
        (
            "body",
            "proxies/0/material",
            json!("asphalt"),
            "part \"body\": material \"asphalt\" is for tracks",
        ),
        ("body", "proxies/0/material", json!("oil"), "part \"body\": material \"oil\" is a fluid"),
        (
            "body",
            "proxies",
            json!([]),
            "part \"body\": the number of proxies is 0, and must be from 1 to 32",
        ),
        ("body", "proxies/0/volume_cm3", json!(400), "part \"body\": a proxy's volume_cm3 is 400"),
        (
            "body",
            "proxies/0/volume_cm3",
            json!(0.1),
            "part \"body\": the heaviest part's mass ÷ its own is 416.",
        ),
        ("body", "proxies/0/position_mm", json!([0, 1e39, 0]), "part \"body\": a coordinate"),
        (
            "body",
            "proxies/0/position_mm",
            json!([0, -11.5, 0]),
            "part \"body\": its ground clearance, in mm, is 0.",
        ),
        (
            "body",
            "proxies/0/shape",
            json!({ "hull": { "points_mm": vec![[0; 3]; 27] } }),
            "part \"body\": the number of a hull's points is 27",
        ),
        (
            "body",
            "proxies/0/shape",
            json!({ "hull": { "points_mm": vec![[0; 3]; 4] } }),
            "part \"body\": ",
        ),
        ("body", "torque_ratio", json!(5), "part \"body\": a motor, and nothing else"),
        (
            "body",
            "mesh",
            json!({ "file": "a.glb", "material": "pc" }),
            "part \"body\": a `mesh` can be read only",
        ),
        ("body", "name", json!("motor"), "part \"motor\": another part has the same name"),
        (
            "body",
            "mounts/0/name",
            json!("Mount_Bod"),
            "part \"body\": mount \"Mount_Body_RC\": none of the part's own",
        ),
        (
            "body",
            "slot",
            json!("Mount_Body_F"),
            "part \"body\": mount \"Mount_Body_F\": the chassis lacks it",
        ),
        (
            "body",
            "slot",
            json!("Mount_Chip"),
            "part \"body\": mount \"Mount_Chip\": this kind of part goes on",
        ),
        (
            "body",
            "mounts/0/axes",
            json!([[2, 0, 0], [0, 1, 0], [0, 0, 1]]),
            "part \"body\": mount \"Mount_Body\": its axes are scaled",
        ),
        (
            "body",
            "mounts/0/axes",
            json!([[-1, 0, 0], [0, 1, 0], [0, 0, 1]]),
            "part \"body\": mount \"Mount_Body\": its axes are mirrored",
        ),
        ("tyre", "slot", Value::Null, "part \"front left tyre\": it fits several mounts"),
        (
            "tyre",
            "slot",
            json!("Mount_Tire_FR"),
            "part \"front right tyre\": mount \"Mount_Tire_FR\": another part",
        ),
        ("motor", "torque_ratio", json!(101), "part \"motor\": torque_ratio is 101"),
        (
            "battery",
            "output_w",
            json!(1441),
            "part \"battery\": output_w is 1441, and must be from 0.001 to 1440",
        ),
        (
            "chip",
            "skills",
            skills(&[("weapon", 60.0), ("jump", 41.0)]),
            "part \"chip\": the sum of its allocations is 101",
        ),
        (
            "chip",
            "skills",
            skills(&[("weapon", 1.0), ("weapon", 1.0)]),
            "part \"chip\": it lists a skill twice",
        ),
        (
            "chip",
            "skills",
            skills(&[("weapon", 1.5)]),
            "part \"chip\": a percentage must be a whole",
        ),
        ("chip", "skills", skills(&[("jump", 1.0)]), "part \"ram\": a weapon needs a chip"),
        (
            "chip",
            "proxies/0/volume_cm3",
            json!(2.9),
            "part \"chip\": the number of skills on a chip of this volume is 3, and must be from 0 to 2",
        ),
        (
            "weapon",
            "weapon",
            json!({ "magnet": { "weight_split_pct": 50 } }),
            "part \"ram\": unknown field `weight_split_pct`",
        ),
        ("weapon", "axis", json!([0, 0, 0]), "part \"ram\": its `axis` has no direction"),
        (
            "weapon",
            "proxies",
            json!([{ "material": "steel", "shape": { "box": { "size_mm": [40, 0.9, 20] } } }]),
            "part \"ram\": its size along an axis, in mm, is 0.9",
        ),
        (
            "chassis",
            "proxies/0/volume_cm3",
            json!(0.9),
            "part \"chassis\": its mass, in g, is 0.945",
        ),
        ("body", size, json!([131, 30, 126]), "the car's width, in mm, is 131"),
        ("body", size, json!([76, 30, 251]), "the car's length, in mm, is 25"),
        ("body", "proxies/0/position_mm", json!([0, 59, 0]), "the car's height, in mm, is 101"),
        ("body", "proxies/0/volume_cm3", json!(280), "the car's mass, in g, is 521.8"),
        ("tyre", "kind", json!("roller"), "the number of tyre parts is 3, and must be from 4 to 4"),
    ];
    for (kind, path, value, message) in cases {
        check("light", set(kind, path, value), message);
    }
}

#[test]
fn a_chassis_holds_its_mounts_to_their_limits() {
    let cases = [
        ("Mount_Tire_RL", "position_mm", json!([-46, 11, 49]), "the wheelbase, in mm, is 97"),
        (
            "Mount_Tire_RL",
            "axes",
            json!([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
            "mount \"Mount_Tire_RL\": the sine of its axle's tilt is 1",
        ),
        (
            "Mount_Chip",
            "position_mm",
            json!([0, 16, 0]),
            "mount \"Mount_Chip\": its distance from \"Mount_Battery\", in mm, is 2",
        ),
        (
            "Mount_Chip",
            "position_mm",
            json!([0, 35, 20]),
            "mount \"Mount_Chip\": its distance outside the chassis, in mm, is 3",
        ),
        ("Mount_Chip", "name", json!("Mount_Wing"), "mount \"Mount_Wing\": no kind of part"),
    ];
    for (name, field, value, message) in cases {
        check(
            "light",
            |car| mount(car, name)[field] = value,
            &format!("part \"chassis\": {message}"),
        );
    }
}

#[test]
fn a_weapon_is_held_to_its_counts() {
    let repeat = |path: &'static str, count| {
        move |car: &mut Value| {
            let list = first(car, "weapon").pointer_mut(path).unwrap();
            *list = vec![list[0].clone(); count].into();
        }
    };
    check(
        "archer",
        repeat("/weapon/launch/projectiles", 9),
        "part \"launcher\": the number of projectiles is 9",
    );
    check(
        "heavy",
        repeat("/weapon/actuated/actuators", 9),
        "part \"rotor\": the number of actuators is 9",
    );
    check(
        "heavy",
        repeat("/weapon/actuated/actuators/0/links", 17),
        "part \"rotor\": the number of links is 17",
    );
    check(
        "heavy",
        set("weapon", "weapon/actuated/actuators/0/max_angle_deg", json!(361)),
        "part \"rotor\": max_angle_deg",
    );
}

#[test]
fn what_is_not_a_car_is_refused_with_the_cause() {
    let text = json("light").to_string();
    assert!(read(&text.as_bytes()[..500]).unwrap_err().contains("EOF while parsing"));
    assert!(read(&vec![b' '; 5 << 20]).unwrap_err().starts_with("the number of bytes in the file"));
    check("light", |car| car["version"] = json!(2), "the car is of format version 2, and not 1");
    check(
        "light",
        |car| car["format"] = json!("boat"),
        "its format is not backtrack-car, but \"boat\"",
    );
}

#[test]
fn a_proxy_inside_another_of_its_part_does_not_cool() {
    let settled_celsius = |core_x_mm: f64| {
        let cored = edited("light", |car| {
            let core = json!({ "material": "copper", "shape": { "box": { "size_mm": [10, 10, 10] } }, "position_mm": [core_x_mm, 0, 0], "volume_cm3": 0.001 });
            first(car, "motor")["proxies"].as_array_mut().unwrap().push(core);
        });
        let mut race = alone(cored.unwrap(), 0.0);
        run(&mut race, 120);
        state(&race, 0, "motor").celsius
    };
    let mut bare = alone(CarSpec::light(), 0.0);
    run(&mut bare, 120);
    let bare_celsius = state(&bare, 0, "motor").celsius;
    assert!(
        (settled_celsius(0.0) - bare_celsius).abs() < 0.002
            && settled_celsius(25.0) < bare_celsius - 0.02
    );
}

#[test]
fn volumes_and_areas_that_a_shape_could_not_have_are_refused() {
    let error = CarSpec::open(fixture_path("cars/refused/false_areas"), &MaterialTable::default());
    assert!(error.unwrap_err().to_string().starts_with("part \"battery\": a proxy's exposed area"));

    let corners =
        Vec::from_iter((0..8).map(|at| [at & 1, at >> 1 & 1, at >> 2].map(|bit| bit * 30 - 15)));
    let cube = |exposed: f64, side: f64| json!({ "hull": { "points_mm": corners, "areas_mm2": { "exposed": exposed, "projected": ([side; 6]) } } });
    assert!(edited("light", set("body", "proxies/0/shape", cube(5400.0, 900.0))).is_ok());
    let tetrahedron =
        json!({ "hull": { "points_mm": [corners[0], corners[1], corners[2], corners[4]] } });
    let shell = json!({ "material": "pc", "shape": cube(10_000.0, 900.0), "volume_cm3": 0.5 });
    let faces = json!(vec![json!({ "area_mm2": 50_000, "centre_mm": [0, 22, 0] }); 6]);
    let cases = [
        ("proxies/0/shape", cube(100_000.0, 900.0), "a proxy's exposed area"),
        ("proxies/0/shape", cube(0.0, 0.0), "a proxy's exposed area"),
        ("proxies/0/shape", cube(5400.0, 50_000.0), "a proxy's projected area"),
        ("proxies/0/shape", tetrahedron, "a proxy's volume_cm3 is 15, and must be from 0 to 4.95"),
        ("proxies", vec![shell; 32].into(), "the exposed area of its proxies together"),
        ("aero/faces", faces, "a face's area_mm2"),
    ];
    for (path, value, message) in cases {
        check("light", set("body", path, value), &format!("part \"body\": {message}"));
    }
}
