//! Each check of a foreign load, failed once.

use serde_json::{Value, json};

use super::*;
use crate::envelope::{Envelope, to_cbor};
use crate::stored::V2;
use crate::{Error, MAX_STATE_BYTES, OpenLimits};

/// The engine must refuse the bytes with this message, and stay as it was.
#[track_caller]
fn assert_refused(engine: &mut Engine<Game>, bytes: &[u8], message: &str) {
    let before = engine.to_bytes();
    let error = engine.load_state(bytes).unwrap_err();
    assert!(error.to_string().contains(message), "{error:?} does not say {message:?}");
    assert_eq!(engine.saved_state_frame(bytes, |_, _| Ok(())), Err(error));
    assert!(engine.to_bytes() == before);
}

fn edit_world(engine: &Engine<Game>, edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    forge(engine, |contents| {
        let mut parts =
            serde_json::to_value(native::decode_parts::<V2>(&contents.native).unwrap()).unwrap();
        edit(&mut parts);
        contents.native =
            native::encode_parts(&serde_json::from_value::<V2>(parts).unwrap()).unwrap();
    })
}

fn set(engine: &Engine<Game>, pointer: &str, value: Value) -> Vec<u8> {
    edit_world(engine, |parts| *parts.pointer_mut(pointer).unwrap() = value)
}

#[test]
fn an_untouched_forgery_loads() {
    let mut engine = busy_yard(Policy::Sealed);
    let bytes = edit_world(&engine, |_| {});
    assert_eq!(engine.saved_state_frame(&bytes, |_, _| Ok(())), Ok(Frame(12)));
    assert_eq!((engine.load_state(&bytes), engine.to_bytes()), (Ok(()), Ok(bytes)));
}

#[test]
fn a_bad_envelope_is_refused_before_the_world_is_decoded() {
    let mut engine = busy_yard(Policy::Sealed);
    // Its world cannot be decoded, so each other message shows an earlier check.
    let undecodable = forge(&engine, |contents| contents.native.truncate(9));
    let mut check = |edit: fn(&mut Envelope), message: &str| {
        let mut envelope = <Envelope>::read(&undecodable).unwrap();
        edit(&mut envelope);
        assert_refused(&mut engine, &to_cbor("", &envelope).unwrap(), message);
    };
    check(|_| {}, "the world cannot be converted");
    check(|e| e.format.push('!'), "not a saved state");
    check(|e| e.version = 3, "format version 3");
    check(|e| e.engine_version.push('!'), "and this engine is");
    check(|e| e.engine_version = "x".repeat(129), "out of range");
    check(|e| e.digest[0] ^= 1, "digest does not match");
    check(|e| e.packed[3] ^= 1, "digest does not match");
    check(
        |e| (e.native_bytes, e.game_bytes) = (e.native_bytes + 1, e.game_bytes - 1),
        "digest does not match",
    );
    check(|e| e.native_bytes = 16_000_000, "digest does not match");
    check(|e| e.native_bytes = u32::MAX, "the limit is 16777216");
    check(|e| e.static_shape_batches.truncate(1), "shape batches");
    check(|e| e.static_shape_batches.push(([1; 8].into(), [1; 32].into())), "shape batches");
    check(|e| e.static_shape_batches.reverse(), "shape batches");
    check(|e| e.static_shape_batches[0].1[31] ^= 1, "shape batches");
}

#[test]
fn missing_unknown_and_reordered_fields_are_refused() {
    let mut engine = busy_yard(Policy::Sealed);
    let fields: std::collections::BTreeMap<String, serde_cbor::Value> =
        serde_cbor::from_slice(&engine.to_bytes().unwrap()).unwrap();
    let (mut fewer, mut more) = (fields.clone(), fields.clone());
    fewer.remove("frame");
    more.insert("note".into(), 1.into());
    for (fields, message) in
        [(fewer, "missing field `frame`"), (more, "unknown field `note`"), (fields, "out of order")]
    {
        assert_refused(&mut engine, &to_cbor("", &fields).unwrap(), message);
    }
}

#[test]
fn truncated_random_and_oversized_bytes_are_refused() {
    let mut engine = busy_yard(Policy::Sealed);
    let bytes = engine.to_bytes().unwrap();
    for length in 0..bytes.len() {
        assert!(
            engine.load_state(&bytes[..length]).is_err()
                && engine.load_state(&bytes[length + 1..]).is_err()
        );
    }
    assert_refused(&mut engine, &vec![0; MAX_STATE_BYTES + 1], "the limit is 4194304");
    // A CBOR string of 2⁶³ bytes, then as many bodies in bincode, then as many of the game's floats.
    assert_refused(
        &mut engine,
        b"\xa1\x66format\x7b\x7f\xff\xff\xff\xff\xff\xff\xff",
        "not a saved state",
    );
    let bodies = forge(&engine, |contents| {
        drop(contents.native.splice(21..22, *b"\xfd\xff\xff\xff\xff\xff\xff\xff\x7f"))
    });
    assert_refused(&mut engine, &bodies, "the world cannot be converted");
    let floats = forge(&engine, |contents| {
        contents.game = b"\x82\x07\x9b\x7f\xff\xff\xff\xff\xff\xff\xff".into()
    });
    assert_refused(&mut engine, &floats, "the game cannot be converted");
}

#[test]
fn a_reference_must_lead_to_the_sealed_geometry() {
    let mut engine = busy_yard(Policy::Sealed);
    let shape = |collider: u8| format!("/colliders/rows/{collider}/1/def/shape");
    let [floor_batch, _] = engine.origin.shapes.batches[..].try_into().unwrap();
    let reference =
        |batch: [u8; 8], index: u32| json!({ "Reference": { "batch": batch, "index": index } });
    let cases = [
        (0, reference([9; 8], 0), "there is no batch 0909"),
        (0, reference(floor_batch.0.0, 1), "has no shape 1"),
        (
            0,
            reference(engine.origin.shapes.batches[1].0.0, 0),
            "collider 0 differs from the sealed world's in its shape",
        ),
        (0, json!({ "Inline": floor([2, 3]).def() }), "in its shape"),
        (1, json!({ "Inline": { "Ball": { "radius_m": 0.25 } } }), "in its shape"),
    ];
    for (collider, value, message) in cases {
        let bytes = set(&engine, &shape(collider), value);
        assert_refused(&mut engine, &bytes, message);
    }
    assert_eq!(
        engine.load_state(&set(&engine, &shape(0), json!({ "Inline": floor([2, 2]).def() }))),
        Ok(())
    );
}

#[test]
fn each_locked_or_sealed_field_is_refused_when_altered() {
    let mut engine = busy_yard(Policy::Sealed);
    let cases = [
        ("/settings/gravity_mps2/1", json!(-9.8), "settings"),
        ("/settings/length_unit_m", json!(0.1), "settings"),
        ("/settings/sub_steps", json!(3), "settings"),
        ("/settings/solver_iterations", json!(7), "settings"),
        ("/settings/max_cuts", json!(255), "settings"),
        ("/bodies/rows/1/1/velocity/linear_mps/0", json!(2e3), "a speed is"),
        ("/contacts/0/colliders/1", json!(99), "there is no collider 99"),
        ("/contacts/0/normal/0", json!(2.0), "normal's length"),
        (
            "/bodies/rows/5/1/kind",
            json!("Dynamic"),
            "body 5 differs from the sealed world's in its kind",
        ),
        ("/bodies/rows/1/1/gravity_scale", json!(0.0), "gravity scale"),
        (
            "/bodies/rows/0/1/pose/translation/1",
            json!(1.0),
            "body 0 differs from the sealed world's in its pose",
        ),
        ("/colliders/rows/6/1/body", json!(0), "in its body"),
        ("/colliders/rows/1/1/def/pose/translation/0", json!(0.1), "in its pose"),
        ("/colliders/rows/1/1/def/mass", json!({ "KgPerM3": 999.0 }), "in its mass"),
        ("/colliders/rows/1/1/def/surface/friction", json!(9.0), "in its surface"),
        ("/colliders/rows/1/1/def/surface/restitution", json!(1.0), "in its surface"),
        ("/colliders/rows/1/1/def/filter/collides_with", json!(0), "in its filter"),
        ("/colliders/rows/1/1/def/sensor", json!(true), "in its sensor flag"),
        ("/colliders/rows/0/1/def/mesh_group", json!(1), "in its mesh group"),
        ("/colliders/rows/1/1/def/user_data", json!(1), "in its user data"),
        (
            "/joints/rows/2/1/def/kind",
            json!("Prismatic"),
            "joint 2 differs from the sealed world's in its kind",
        ),
        ("/joints/rows/2/1/def/bodies/0", json!(0), "in its bodies"),
        ("/joints/rows/2/1/def/frames/1/translation/2", json!(-0.7), "in its frames"),
        ("/joints/rows/2/1/def/limits", Value::Null, "in its limits"),
        ("/joints/rows/2/1/def/collide", json!(true), "in its collide flag"),
        ("/joints/rows/0/1/is_axle", json!(false), "in its role"),
    ];
    for (pointer, value, message) in cases {
        let bytes = set(&engine, pointer, value);
        assert_refused(&mut engine, &bytes, message);
    }
}

#[test]
fn a_sealed_world_gains_nothing_and_may_only_lose_joints() {
    let mut engine = busy_yard(Policy::Sealed);
    let ids: Vec<BodyId> = engine.world.bodies().map(|(id, _)| id).collect();
    let mut check = |edit: &dyn Fn(&mut World), message: &str| {
        let mut other = engine.clone();
        edit(&mut other.world);
        assert_refused(&mut engine, &other.to_bytes().unwrap(), message);
    };
    let replace_sensor = |world: &mut World| {
        world.remove_body(ids[6]).unwrap();
        add(world, BodyKind::Fixed, [0.0, 0.0, 0.8], cube(0.5).into_sensor());
    };
    let weld = JointDef::new(JointKind::Fixed, (ids[0], Pose::IDENTITY), (ids[1], Pose::IDENTITY));
    check(&|world| _ = add(world, BodyKind::Dynamic, [5.0; 3], cube(1.0)), "in its bodies");
    check(&|world| world.remove_body(ids[6]).unwrap(), "in its bodies");
    check(&|world| _ = world.add_collider(ids[0], cube(1.0)).unwrap(), "in its colliders");
    check(&replace_sensor, "body 7 differs from the sealed world's in its id");
    check(
        &|world| _ = world.add_joint(weld).unwrap(),
        "joint 3 differs from the sealed world's in its id",
    );
    assert_eq!(
        engine.load_state(&edit_world(&engine, |parts| drop(
            parts["joints"]["rows"].as_array_mut().unwrap().pop()
        ))),
        Ok(())
    );
}

#[test]
fn an_open_world_is_held_to_its_counts() {
    let fitting = OpenLimits { moving_bodies: 5, moving_colliders: 5, of_each_kind: 7 };
    let cases = [
        (OpenLimits { moving_bodies: 4, ..fitting }, "5 moving bodies"),
        (OpenLimits { moving_colliders: 4, ..fitting }, "5 moving colliders"),
        (OpenLimits { of_each_kind: 6, ..fitting }, "7 bodies"),
    ];
    let bytes = busy_yard(Policy::Sealed).to_bytes().unwrap();
    assert_eq!(busy_yard(Policy::Open(fitting)).load_state(&bytes), Ok(()));
    for (limits, message) in cases {
        assert_refused(&mut busy_yard(Policy::Open(limits)), &bytes, message);
    }
}

#[test]
fn the_last_checks_are_the_hash_the_game_and_a_step() {
    let mut engine = busy_yard(Policy::Sealed);
    let forgeries = [
        (forge(&engine, |contents| contents.settings.sub_steps = 3), "settings"),
        (forge(&engine, |contents| contents.runtime_hash.0[0] ^= 1), "recorded frame and hash"),
        (forge(&engine, |contents| contents.frame.0 += 1), "recorded frame and hash"),
        (
            set(&engine, "/colliders/rows/4/1/enabled", json!(false)),
            "does not survive a step: body 4 is dynamic but has no mass",
        ),
    ];
    for (bytes, message) in forgeries {
        assert_refused(&mut engine, &bytes, message);
    }
    let (earlier, before) =
        (super::engine(yard(), Policy::Sealed).to_bytes().unwrap(), engine.to_bytes());
    let result = engine
        .load_state_with(&earlier, |world, game| Err(format!("{} at {}", game.0, world.frame())));
    assert_eq!((result, engine.to_bytes()), (Err(Error::Game("7 at 0".into())), before));
}

#[test]
fn a_migration_adopts_this_engines_physics_and_settings() {
    let mut engine = busy_yard(Policy::Sealed);
    let current = engine.to_bytes();
    let mut old = <Contents>::from_bytes(&set(&engine, "/settings/sub_steps", json!(4))).unwrap();
    old.engine_version = "backtrack 0".into();
    assert_refused(&mut engine, &old.to_bytes().unwrap(), "the state is from \"backtrack 0\"");
    run(&mut engine, 2);
    engine.migrate_state(&old.to_bytes().unwrap(), |_, _| Ok(())).unwrap();
    assert!(engine.to_bytes() == current);
}
