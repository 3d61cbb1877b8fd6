//! Each check of a foreign load, failed once.

use serde_json::{Value, json};

use super::*;
use crate::cbor::to_cbor;
use crate::envelope::Envelope;
use crate::stored::V2;
use crate::{MAX_STATE_BYTES, packing};

/// The engine must refuse the bytes with this message, and stay as it was.
#[track_caller]
fn assert_refused(engine: &mut Engine<Game>, bytes: &[u8], message: &str) {
    let before = engine.to_bytes();
    let error = engine.load_state(bytes).unwrap_err();
    assert!(error.to_string().contains(message), "{error:?} does not say {message:?}");
    assert_eq!(engine.saved_state_frame(bytes, |_, _| Ok(())), Err(error));
    assert!(engine.to_bytes() == before);
}

/// The busy yard with its definitions written out, after an edit.
fn edit_world(edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    edit_world_of(&busy_yard(open()), edit)
}

fn edit_world_of(writer: &Engine<Game>, edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    forge(writer, |contents| {
        let mut parts =
            serde_json::to_value(native::decode_parts::<V2>(&contents.native).unwrap()).unwrap();
        edit(&mut parts);
        contents.native =
            native::encode_parts(&serde_json::from_value::<V2>(parts).unwrap()).unwrap();
    })
}

fn set(pointer: &str, value: Value) -> Vec<u8> {
    edit_world(|parts| *parts.pointer_mut(pointer).unwrap() = value)
}

#[test]
fn an_untouched_forgery_loads() {
    let mut engine = busy_yard(Policy::Sealed);
    let (bytes, before) = (edit_world(|_| {}), engine.to_bytes());
    assert_eq!(engine.saved_state_frame(&bytes, |_, _| Ok(())), Ok(Frame(12)));
    assert_eq!((engine.load_state(&bytes), engine.to_bytes()), (Ok(()), before));
}

#[test]
fn a_bad_envelope_is_refused_before_the_world_is_decoded() {
    let mut engine = busy_yard(Policy::Sealed);
    // Its world cannot be decoded, so each other message shows an earlier check.
    let undecodable = forge(&engine, |contents| _ = contents.native.pop());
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
    check(|e| e.packed.push(0), "digest does not match");
    check(|e| _ = e.packed.pop(), "digest does not match");
    check(
        |e| (e.native_bytes, e.game_bytes) = (e.native_bytes + 1, e.game_bytes - 1),
        "digest does not match",
    );
    check(|e| e.native_bytes = 16_000_000, "digest does not match");
    check(|e| e.native_bytes = u32::MAX, "the limit is 33554432");
    check(|e| e.static_shape_batches.clear(), "shape batches");
    check(|e| e.static_shape_batches.push(([1; 8].into(), [1; 32].into())), "shape batches");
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
    assert_refused(&mut engine, &vec![0; MAX_STATE_BYTES + 1], "the limit is 16777216");
    // A CBOR string of 2⁶³ bytes, then as many bodies in bincode, then as many of the game's floats.
    assert_refused(
        &mut engine,
        b"\xa1\x66format\x7b\x7f\xff\xff\xff\xff\xff\xff\xff",
        "not a saved state",
    );
    let bodies = forge(&engine, |contents| {
        // The digest of the definitions is last, after its variant's number.
        contents.native.truncate(contents.native.len() - 33);
        contents.native.extend(b"\0\xfd\xff\xff\xff\xff\xff\xff\xff\x7f");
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
    let shape = |collider: u8| format!("/definitions/Written/colliders/{collider}/1/shape");
    let [(batch, _)] = engine.origin.catalogue.batches[..].try_into().unwrap();
    let reference =
        |batch: [u8; 8], index: u32| json!({ "Reference": { "batch": batch, "index": index } });
    let cases = [
        (0, reference([9; 8], 0), "there is no batch 0909"),
        (0, reference(batch.0, 2), "has no shape 2"),
        (0, reference(batch.0, 1), "collider 0 differs from the sealed world's in its shape"),
        (0, json!({ "Repeat": 0 }), "repeats one that is not there"),
        (0, json!({ "Inline": floor([2, 3]).def() }), "in its shape"),
        (1, json!({ "Inline": { "Ball": { "radius_m": 0.25 } } }), "in its shape"),
    ];
    for (collider, value, message) in cases {
        let bytes = set(&shape(collider), value);
        assert_refused(&mut engine, &bytes, message);
    }
    let inline = edit_world(|world| {
        // The pusher and the sensor repeat the cart's box, which is now the second shape that is written.
        *world.pointer_mut(&shape(0)).unwrap() = json!({ "Inline": floor([2, 2]).def() });
        for repeater in [5, 6] {
            *world.pointer_mut(&shape(repeater)).unwrap() = json!({ "Repeat": 1 });
        }
    });
    assert_eq!(engine.load_state(&inline), Ok(()));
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
        ("/settings/frames_per_second", json!(30), "settings"),
        ("/state/bodies/rows/1/1/velocity/linear_mps/0", json!(2e3), "a speed is"),
        ("/state/contacts/0/colliders/1", json!(99), "there is no collider 99"),
        ("/state/contacts/0/normal/0", json!(2.0), "normal's length"),
        (
            "/definitions/Written/bodies/5/1/kind",
            json!("Dynamic"),
            "body 5 differs from the sealed world's in its kind",
        ),
        ("/definitions/Written/bodies/1/1/gravity_scale", json!(0.0), "gravity scale"),
        (
            "/definitions/Written/bodies/0/1/fixed_pose/translation/1",
            json!(1.0),
            "body 0 differs from the sealed world's in its pose",
        ),
        ("/definitions/Written/colliders/6/1/body", json!(0), "in its body"),
        ("/definitions/Written/colliders/1/1/pose/translation/0", json!(0.1), "in its pose"),
        ("/definitions/Written/colliders/1/1/mass", json!({ "KgPerM3": 999.0 }), "in its mass"),
        ("/definitions/Written/colliders/1/1/surface/friction", json!(9.0), "in its surface"),
        ("/definitions/Written/colliders/1/1/surface/restitution", json!(1.0), "in its surface"),
        ("/definitions/Written/colliders/1/1/sensor", json!(true), "in its sensor flag"),
        ("/definitions/Written/colliders/0/1/mesh_group", json!(1), "in its mesh group"),
        ("/definitions/Written/colliders/1/1/user_data", json!(1), "in its user data"),
        (
            "/definitions/Written/joints/2/1/kind",
            json!("Prismatic"),
            "joint 2 differs from the sealed world's in its kind",
        ),
        ("/definitions/Written/joints/2/1/bodies/0", json!(0), "in its bodies"),
        ("/definitions/Written/joints/2/1/frames/1/translation/2", json!(-0.7), "in its frames"),
        ("/definitions/Written/joints/2/1/limits", Value::Null, "in its limits"),
        ("/definitions/Written/joints/2/1/collide", json!(true), "in its collide flag"),
        ("/definitions/Written/joints/0/1/axle", Value::Null, "in its role"),
    ];
    for (pointer, value, message) in cases {
        let bytes = set(pointer, value);
        assert_refused(&mut engine, &bytes, message);
    }
}

/// Each case is a place in the rigged yard, a value for it, and what the refusal says.
fn check_rigged<const N: usize>(policy: Policy, cases: [(&str, Value, &str); N]) {
    let (mut engine, writer) = (busy_rigged_yard(policy), busy_rigged_yard(open()));
    assert_eq!(engine.load_state(&edit_world_of(&writer, |_| {})), Ok(()));
    for (place, value, message) in cases {
        let pointer = place
            .replace("cart", "/definitions/Written/bodies/7/1/options")
            .replace("defined", "/definitions/Written/joints")
            .replace("joints:", "/state/joints/rows");
        let bytes =
            edit_world_of(&writer, |parts| *parts.pointer_mut(&pointer).expect(place) = value);
        assert_refused(&mut engine, &bytes, message);
    }
}

#[test]
fn a_bad_mass_spring_limit_suspension_or_event_is_refused() {
    check_rigged(
        open(),
        [
            ("cart/mass/kg", json!(0.0), "a body's mass is 0"),
            ("cart/mass/centre_m/0", json!(1e5), "a centre of mass is"),
            ("cart/mass/moments_kgm2/1", json!(-1.0), "a moment of inertia is"),
            ("cart/mass/axes/0", json!(0.5), "a rotation's length is"),
            ("defined/3/1/axle/suspension/travel_m", json!(0.0), "a suspension's travel is"),
            ("defined/3/1/axle/suspension/stiffness_n_m", json!(-1.0), "a spring's stiffness is"),
            ("defined/3/1/axle/suspension/damping_ns_m", json!(1e30), "a spring's damping is"),
            ("defined/3/1/axle/max_steer_rad", json!(4.0), "a wheel's steering limit is"),
            ("joints:/3/1/steer_rad", json!(0.6), "a wheel's steering is"),
            ("joints:/4/1/steer_rad", json!(0.1), "do not match"),
            ("defined/4/1/swing_limit_rad", json!(-0.1), "a joint's swing limit is"),
            ("defined/5/1/swing_limit_rad", json!(0.1), "no free axis"),
            ("defined/4/1/limits/1", json!(4.0), "a joint's upper limit is"),
            ("defined/4/1/friction", json!(-1.0), "a joint's friction is"),
            ("joints:/4/1/spring/stiffness", json!(-1.0), "a spring's stiffness is"),
            ("joints:/4/1/spring/target", json!(9.0), "a spring's target is"),
            ("joints:/4/1/spring/target_rotation/3", json!(0.0), "a rotation's length is"),
            ("joints:/4/1/spring/max_effort", json!(-1.0), "a spring's effort is"),
            ("joints:/4/1/borne/0", json!(1e30), "a joint's load is"),
            ("defined/5/1/limits/0", json!(-1.0), "a joint's lower limit is"),
            ("defined/5/1/strength/force_n", json!(-1.0), "a joint's strength is"),
            ("/state/events/0/0", json!(5), "do not match"),
            ("/state/events/0/2", json!(99), "there is no collider 99"),
            ("/state/events/0", json!([4, 99, 0]), "there is no joint 99"),
        ],
    );
}

#[test]
fn a_sealed_world_keeps_its_locks_masses_groups_and_mountings() {
    check_rigged(
        Policy::Sealed,
        [
            ("cart/locks/rotation/0", json!(false), "in its locks"),
            ("cart/mass/kg", json!(1.0), "in its mass"),
            ("cart/group", Value::Null, "in its group"),
            ("cart/user_data", json!(1), "in its user data"),
            ("defined/3/1/axle/suspension", Value::Null, "in its mounting"),
            ("defined/3/1/axle/max_steer_rad", json!(1.0), "in its mounting"),
            ("defined/4/1/swing_limit_rad", json!(1.0), "in its swing limit"),
            ("defined/4/1/friction", json!(0.0), "in its friction"),
            ("defined/5/1/strength", Value::Null, "in its strength"),
        ],
    );
}

#[test]
fn a_sealed_world_gains_nothing_and_may_only_lose_joints() {
    let mut engine = busy_yard(Policy::Sealed);
    let ids: Vec<BodyId> = engine.world.bodies().map(|(id, _)| id).collect();
    let mut check = |edit: &dyn Fn(&mut World), message: &str| {
        let mut other = busy_yard(open());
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
    let arm = engine.world.joints().last().unwrap().0;
    for mut other in [Policy::Sealed, open()].map(busy_yard) {
        other.world.remove_joint(arm).unwrap();
        assert_eq!(engine.load_state(&other.to_bytes().unwrap()), Ok(()));
    }
}

#[test]
fn a_sealed_state_opens_only_where_its_definitions_are() {
    let bytes = busy_yard(Policy::Sealed).to_bytes().unwrap();
    let mut moved = yard();
    moved.set_pose(moved.bodies().last().map(|(id, _)| id).unwrap(), Pose::IDENTITY).unwrap();
    for policy in [Policy::Sealed, open()] {
        assert_refused(&mut engine(moved.clone(), policy), &bytes, "in its definitions");
        // Where its moving bodies were when it was made is no matter.
        assert_eq!(engine(busy_yard(policy).world, policy).load_state(&bytes), Ok(()));
    }
}

#[test]
fn each_row_needs_its_definition_and_each_body_one_pose() {
    let mut engine = busy_yard(open());
    for bytes in [
        set("/state/joints/rows", json!([])),
        set("/definitions/Written/bodies/1/0", json!(9)),
        set("/state/bodies/rows/1/1/pose", Value::Null),
    ] {
        assert_refused(&mut engine, &bytes, "do not match");
    }
}

#[test]
fn more_rows_than_a_reader_would_make_are_not_packed() {
    let contents = <Contents>::from_bytes(&busy_yard(Policy::Sealed).to_bytes().unwrap()).unwrap();
    let mut state = serde_json::to_value(V2::read(2, &contents.native).unwrap().state).unwrap();
    state["sensor_touches"] = vec![json!([0, 0]); 1 << 19].into();
    let state: stored::v2::State = serde_json::from_value(state).unwrap();
    let native = native::encode_parts(&state).unwrap();
    assert!(matches!(packing::pack(2, &native), Err(Error::TooMany { what: "rows", .. })));
}

#[test]
fn an_open_world_is_held_to_its_counts() {
    let fitting = OpenLimits {
        moving_bodies: 5,
        moving_colliders: 5,
        of_each_kind: 7,
        new_hull_points: 0,
        new_mesh_triangles: 0,
    };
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
fn the_last_checks_are_the_hash_the_game_and_the_masses() {
    let mut engine = busy_yard(Policy::Sealed);
    let forgeries = [
        (forge(&engine, |contents| contents.settings.sub_steps = 3), "settings"),
        (forge(&engine, |contents| contents.runtime_hash.0[0] ^= 1), "recorded frame and hash"),
        (forge(&engine, |contents| contents.frame.0 += 1), "recorded frame and hash"),
        (
            set("/state/colliders/rows/4/1/enabled", json!(false)),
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
    let mut old = <Contents>::from_bytes(&set("/settings/sub_steps", json!(4))).unwrap();
    old.engine_version = "backtrack 0".into();
    assert_refused(&mut engine, &old.to_bytes().unwrap(), "the state is from \"backtrack 0\"");
    run(&mut engine, 2);
    engine.migrate_state(&old.to_bytes().unwrap(), |_, _| Ok(())).unwrap();
    assert!(engine.to_bytes() == current);
}
