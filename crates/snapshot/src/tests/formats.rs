//! The stored files must open in every later version, and must never be rewritten.

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::*;
use crate::envelope::Envelope;
use crate::stored::{Definitions, V1, V2};
use crate::{FORMAT_VERSION, cbor, diff, inspect};

const VERSION_1: [&str; 3] = ["state-v1", "race-state-v1", "course-state-v1"];

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("../../fixtures/formats/{name}.cbor")).unwrap()
}

fn tree(value: impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

fn rows<'a>(world: &'a mut Value, table: &str) -> impl Iterator<Item = &'a mut Value> {
    world[table]["rows"].as_array_mut().unwrap().iter_mut().map(|row| &mut row[1])
}

/// A state of version 1 with an edit to its world.
fn edit_version_1(mut contents: Contents, edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut world = tree(native::decode_parts::<V1>(&contents.native).unwrap());
    edit(&mut world);
    contents.native = native::encode_parts(&serde_json::from_value::<V1>(world).unwrap()).unwrap();
    contents.to_bytes().unwrap()
}

/// What `docs/formats.md` says that a world of version 1 becomes, laid out as live parts are.
fn migrated(bytes: &[u8], settings: &Settings) -> Value {
    let contents = <Contents>::from_bytes(bytes).unwrap();
    let mut world = tree(native::decode_parts::<V1>(&contents.native).unwrap());
    world["settings"] = tree(settings);
    rows(&mut world, "bodies").for_each(|body| body["remainder_m"] = tree([0.0; 3]));
    rows(&mut world, "joints").for_each(|joint| {
        let is_axle = joint.as_object_mut().unwrap().remove("is_axle").unwrap() == true;
        let rigid = json!({ "suspension": null, "max_steer_rad": 0.0, "steer_rad": 0.0 });
        (joint["load"], joint["axle"]) = (tree([0.0; 6]), tree(is_axle.then_some(rigid)));
    });
    rows(&mut world, "colliders").for_each(|collider| {
        let def = &mut collider["def"];
        def["shape"] = def["shape"]["Inline"].take();
    });
    world["contact_loads"].as_array_mut().unwrap().retain_mut(|load| {
        let key = load.as_object_mut().unwrap().remove("key").unwrap();
        load["colliders"] = key["colliders"].clone();
        key["bump_stop"] == false
    });
    world
}

/// Each value of `expected` must be in `found`. A shape that was a reference is not compared.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value, path: &str) {
    match (found, expected) {
        (_, Value::Null) if path.ends_with("/shape") => {}
        (Value::Object(_), Value::Object(fields)) => {
            for (name, value) in fields.iter().filter(|(name, _)| *name != "padding") {
                assert_holds(&found[name], value, &format!("{path}/{name}"));
            }
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| assert_holds(a, b, path));
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

/// The engine must migrate the state with nothing lost, save it as one that loads, and step on.
#[track_caller]
fn assert_opens_whole<G>(mut engine: Engine<G>, bytes: &[u8])
where
    G: Serialize + serde::de::DeserializeOwned,
{
    assert!(matches!(engine.load_state(bytes), Err(Error::EngineVersion { .. })));
    engine.migrate_state(bytes, |_, _| Ok(())).unwrap();
    let saved = engine.to_bytes().unwrap();
    assert_eq!(<Envelope>::read(&saved).unwrap().version, FORMAT_VERSION);
    assert_eq!(engine.load_state(&saved), Ok(()));
    assert_holds(&tree(engine.world.parts()), &migrated(bytes, engine.world.settings()), "");
    (0..30).for_each(|_| _ = engine.world.step().unwrap());
}

#[test]
fn version_1_is_written_back_as_the_same_bytes() {
    for name in VERSION_1 {
        let bytes = file(name);
        let contents = <Contents>::from_bytes(&bytes).unwrap();
        assert!(edit_version_1(contents, |_| {}) == bytes, "{name}");
    }
}

#[test]
fn version_1_keeps_its_digests() {
    for name in VERSION_1 {
        let bytes = file(name);
        let (info, envelope) = (inspect(&bytes).unwrap(), <Envelope>::read(&bytes).unwrap());
        assert_eq!((envelope.version, *envelope.digest), (1, info.digest.0), "{name}");
        assert!(info.engine_version.contains("; rapier "), "{name}");
    }
}

#[test]
fn version_1_still_opens() {
    let bytes = &file("state-v1");
    let mut engine = engine(yard(), Policy::Sealed);
    assert_opens_whole(engine.clone(), bytes);
    engine.migrate_state(bytes, |_, _| Ok(())).unwrap();
    assert_eq!(
        (engine.world.frame(), inspect(bytes).unwrap().frame, &engine.game),
        (Frame(12), Frame(12), &(19, vec![0.5]))
    );
    let pusher = engine.world.bodies().nth(5).unwrap().1;
    assert!((pusher.pose().translation.z + 0.4).abs() < 1e-5);
    assert_eq!(pusher.velocity(), Velocity::linear(Vec3::Z));
    assert!(!engine.world.contacts().is_empty());
}

/// This crate cannot build a race's meshes and hulls, so a ball stands in for each.
#[test]
fn the_races_of_version_1_open_whole() {
    for name in ["race-state-v1", "course-state-v1"] {
        let mut contents = <Contents>::from_bytes(&file(name)).unwrap();
        contents.batches.clear();
        let game: cbor::Value = cbor::from_cbor("game", &contents.game).unwrap();
        let bytes = edit_version_1(contents, |world| {
            let shapes = rows(world, "colliders").map(|collider| &mut collider["def"]["shape"]);
            for shape in shapes.filter(|shape| shape.get("Reference").is_some()) {
                *shape = json!({ "Inline": { "Ball": { "radius_m": 0.01 } } });
            }
        });
        let empty = World::new(Settings::default()).unwrap();
        assert_opens_whole(Engine::new(empty, game, open(), None).unwrap(), &bytes);
    }
}

#[test]
fn a_bump_stops_load_is_dropped_and_shows_in_a_diff() {
    let stored = file("state-v1");
    let bytes = edit_version_1(<Contents>::from_bytes(&stored).unwrap(), |world| {
        let loads = world["contact_loads"].as_array_mut().unwrap();
        let mut stop = loads[0].clone();
        stop["key"]["bump_stop"] = true.into();
        loads.push(stop);
    });
    assert_eq!(diff(&stored, &bytes).unwrap().len(), 1);
    assert_opens_whole(engine(yard(), Policy::Sealed), &bytes);
}

#[test]
fn version_1_is_checked_like_any_other() {
    let mut engine = engine(yard(), Policy::Sealed);
    let before = engine.to_bytes();
    let cases = [
        ("/bodies/rows/1/1/velocity/linear_mps/0", json!(2e3), "a speed is"),
        ("/bodies/next", json!(0), "bodies"),
        ("/contact_loads/0/force/normal", json!(-1.0), "a contact's force"),
        ("/colliders/rows/1/1/def/user_data", json!(1), "in its user data"),
    ];
    for (pointer, value, message) in cases {
        let contents = <Contents>::from_bytes(&file("state-v1")).unwrap();
        let bytes = edit_version_1(contents, |world| *world.pointer_mut(pointer).unwrap() = value);
        let error = engine.migrate_state(&bytes, |_, _| Ok(())).unwrap_err();
        assert!(error.to_string().contains(message), "{error:?} does not say {message:?}");
        assert!(engine.to_bytes() == before);
    }
}

/// The stored yard, with its floor and its square wheel each on a second collider too. If they
/// `share`, those have the first ones' references, and otherwise the batches list them again.
fn doubled_yard(share: bool) -> (World, Vec<u8>) {
    let mut world = yard();
    let originals = [0, 3].map(|at| world.colliders().nth(at).unwrap().1.clone());
    for original in originals {
        let mut def = original.def().clone();
        if !share {
            def.shape = Shape::new(def.shape.def()).unwrap();
        }
        world.add_collider(original.body(), def).unwrap();
    }
    let origin = engine(world.clone(), Policy::Sealed).origin;
    let mut contents = <Contents>::from_bytes(&file("state-v1")).unwrap();
    contents.batches.clone_from(&origin.registered.batches);
    let bytes = edit_version_1(contents, |stored| {
        let table = &mut stored["colliders"];
        for (id, original) in [(7, 0), (8, 3)] {
            let row = json!([id, table["rows"][original][1]]);
            table["rows"].as_array_mut().unwrap().push(row);
        }
        table["next"] = json!(9);
        for (row, (_, live)) in rows(stored, "colliders").zip(world.colliders()) {
            if let Some(key) = origin.registered.key_of(&live.def().shape) {
                row["def"]["shape"] = json!({ "Reference": key });
            }
        }
    });
    (world, bytes)
}

#[test]
fn version_1_opens_whether_or_not_either_world_shares_its_shapes() {
    let yards = [true, false].map(doubled_yard);
    assert!(yards[0].1 != yards[1].1);
    for ((world, _), (_, bytes)) in yards.iter().flat_map(|a| yards.iter().map(move |b| (a, b))) {
        assert_opens_whole(engine(world.clone(), Policy::Sealed), bytes);
    }
}

#[test]
fn version_1_of_another_floor_is_refused() {
    let mut engine = engine(on_floor([3, 3]), open());
    assert_eq!(engine.migrate_state(&file("state-v1"), |_, _| Ok(())), Err(Error::Batches));
}

/// If one of these moves, so has the layout of version 2, its packing, or the migration to it.
#[test]
fn version_1_migrates_to_these_bytes_of_version_2() {
    let digests = VERSION_1.map(|name| {
        let mut contents = <Contents>::from_bytes(&file(name)).unwrap();
        contents.native = native::encode_parts(&V2::read(1, &contents.native).unwrap()).unwrap();
        contents.version = 2;
        short_digest(&contents.to_bytes().unwrap())
    });
    assert_eq!(digests, ["bd4e3f504753e1cf", "cc58bbad7b747373", "1adf5b3dd8f9d0f2"]);
}

/// If this moves, no sealed state that was stored before will open.
#[test]
fn the_yards_definitions_have_this_digest() {
    let mut world = yard();
    let capsule = ColliderDef::new(Shape::capsule(0.1, 0.5).unwrap());
    add(&mut world, BodyKind::Kinematic, [0.0; 3], capsule);
    let Definitions::Sealed(digest) = V2::sealed(&world).unwrap().definitions else { panic!() };
    assert_eq!(&StateHash(digest).to_string()[..16], "746b3836c31c6149");
}

fn short_digest(bytes: &[u8]) -> String {
    StateHash(Sha256::digest(bytes).into()).to_string()[..16].into()
}

#[test]
fn an_unknown_version_is_refused() {
    let mut engine = busy_yard(Policy::Sealed);
    for version in [0, 3] {
        let bytes = forge(&engine, |contents| contents.version = version);
        let refusal = Some(Error::Version(version));
        assert_eq!(engine.load_state(&bytes).err(), refusal);
        assert_eq!(engine.migrate_state(&bytes, |_, _| Ok(())).err(), refusal);
        assert_eq!(inspect(&bytes).err(), refusal);
    }
}
