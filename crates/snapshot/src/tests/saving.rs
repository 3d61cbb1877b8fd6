//! Whatever an engine writes, it can load. Otherwise the save says why not.

use super::*;

type Edit = fn(&mut World);

fn body(world: &World, at: usize) -> BodyId {
    world.bodies().nth(at).unwrap().0
}

fn collider(world: &World, at: usize) -> ColliderId {
    world.colliders().nth(at).unwrap().0
}

/// Saves the busy yard after an edit. If that succeeds, a fresh engine must load it and go on alike.
#[track_caller]
fn save(policy: Policy, edit: Edit) -> Result<(), String> {
    let (mut ours, mut theirs) = (busy_yard(policy), engine(yard(), policy));
    edit(&mut ours.world);
    theirs.load_state(&ours.to_bytes().map_err(|error| error.to_string())?).unwrap();
    [&mut ours, &mut theirs].into_iter().for_each(|engine| run(engine, 5));
    assert_eq!(ours.world.exact_hash(), theirs.world.exact_hash());
    Ok(())
}

#[test]
fn a_sealed_world_saves_every_edit_that_leaves_its_definitions() {
    let edits: [Edit; 9] = [
        |w| {
            w.set_filter(collider(w, 0), CollisionFilter { member_of: 2, collides_with: 0 })
                .unwrap()
        },
        |w| w.set_damping(body(w, 0), Damping { linear_per_s: 1.0, angular_per_s: 2.0 }).unwrap(),
        |w| w.set_body_enabled(body(w, 0), false).unwrap(),
        |w| w.set_body_enabled(body(w, 1), false).unwrap(),
        |w| w.set_collider_enabled(collider(w, 6), false).unwrap(),
        |w| w.set_target(body(w, 5), Pose::IDENTITY).unwrap(),
        |w| w.add_torque(body(w, 4), Vec3::X).unwrap(),
        |w| w.remove_joint(w.joints().map(|(id, _)| id).min().unwrap()).unwrap(),
        |w| {
            let passing = add(w, BodyKind::Dynamic, [5.0; 3], cube(1.0));
            w.remove_body(passing).unwrap();
        },
    ];
    for (at, edit) in edits.into_iter().enumerate() {
        assert_eq!(
            [Policy::Sealed, open()].map(|policy| save(policy, edit)),
            [Ok(()), Ok(())],
            "{at}"
        );
    }
}

#[test]
fn only_an_open_world_saves_other_definitions() {
    let cases: [(Edit, &str); 6] = [
        (|w| _ = add(w, BodyKind::Dynamic, [5.0; 3], hull(40, 0.0)), "in its bodies"),
        (|w| w.remove_body(body(w, 1)).unwrap(), "in its bodies"),
        (|w| w.remove_collider(collider(w, 0)).unwrap(), "in its colliders"),
        (|w| w.set_pose(body(w, 6), Pose::IDENTITY).unwrap(), "body 6 differs"),
        (
            |w| {
                // It must go elsewhere first, as an edit to an equal pose is no edit.
                for place in [Vec3::Y, -Vec3::ZERO] {
                    w.set_pose(body(w, 0), Pose::from_translation(place)).unwrap();
                }
            },
            "in its definitions",
        ),
        (
            |w| {
                let [a, b] = [0, 4].map(|at| (body(w, at), Pose::IDENTITY));
                w.add_joint(JointDef::new(JointKind::Spherical, a, b)).unwrap();
            },
            "joint 3 differs",
        ),
    ];
    for (edit, message) in cases {
        let error = save(Policy::Sealed, edit).unwrap_err();
        assert!(error.contains(message), "{error:?} does not say {message:?}");
        assert_eq!(save(open(), edit), Ok(()));
    }
}

#[test]
fn no_world_is_saved_with_a_massless_body_other_settings_or_too_many_bodies() {
    for policy in [Policy::Sealed, open()] {
        let massless = save(policy, |w| w.set_collider_enabled(collider(w, 4), false).unwrap());
        assert!(massless.unwrap_err().contains("body 4 is dynamic but has no mass"));
        let replaced =
            save(policy, |w| *w = World::new(w.settings().with_length_unit(0.1)).unwrap());
        assert_eq!(replaced, Err(Error::Settings.to_string()));
    }
    let full = Policy::Open(OpenLimits { moving_bodies: 5, ..OpenLimits::default() });
    let crowded = save(full, |w| _ = add(w, BodyKind::Dynamic, [5.0; 3], cube(1.0)));
    assert_eq!(crowded.unwrap_err(), "the state has 6 moving bodies, and the limit is 5");
}

#[test]
fn a_hull_comes_back_the_same_whatever_points_it_was_made_from() {
    let mut ours = busy_yard(open());
    for at in 0..200_u16 {
        // Flattened towards a box, so that many points lie on faces and edges, or nearly do.
        let (turn, half_m) =
            (Quat::from_rotation_x(f32::from(at % 3)), 0.1 + 0.001 * f32::from(at));
        let points = sphere_points(8 + at, at.into()).into_iter();
        let points =
            points.map(|point| turn * point.clamp(Vec3::splat(-half_m), Vec3::splat(half_m)));
        let rock = ColliderDef::new(Shape::hull(points.collect()).unwrap());
        add(&mut ours.world, BodyKind::Dynamic, [at.into(), 9.0, 0.0], rock);
    }
    assert_eq!(busy_yard(open()).load_state(&ours.to_bytes().unwrap()), Ok(()));
}

#[test]
fn a_key_in_user_data_tells_apart_bodies_that_get_one_id_across_a_rollback() {
    let mut engine = busy_yard(open());
    let saved = engine.save_state();
    let [predicted, replayed] = [1_u64, 2].map(|player| {
        engine.load_own_state(&saved).unwrap();
        let key = player << 32 | u64::from(engine.world.frame().0);
        let shot =
            add(&mut engine.world, BodyKind::Dynamic, [5.0; 3], cube(0.1).with_user_data(key));
        engine.load_state(&engine.to_bytes().unwrap()).unwrap();
        let first = engine.world.body(shot).unwrap().colliders()[0];
        (shot, engine.world.collider(first).unwrap().def().user_data)
    });
    assert_eq!(predicted.0, replayed.0);
    assert_eq!([predicted.1, replayed.1], [1 << 32 | 12, 2 << 32 | 12]);
}
