//! Large states load, and the work of a load is bounded by counts.

use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::stored::V2;
use crate::{MAX_STATE_BYTES, MAX_UNPACKED_BYTES, Subject, diff};

/// An open engine that was made with only a floor.
fn bare(limits: OpenLimits) -> Engine<Game> {
    let mut world = World::new(Settings::default()).unwrap();
    let floor = ColliderDef::new(Shape::cuboid(Vec3::new(900.0, 1.0, 900.0)).unwrap());
    add(&mut world, BodyKind::Fixed, [0.0, -0.5, 0.0], floor);
    engine(world, Policy::Open(limits))
}

/// A place on the floor, 2 m from any other.
fn place(at: u16) -> [f32; 3] {
    [2.01 * f32::from(at % 100), 0.5, 2.03 * f32::from(at / 100)]
}

#[test]
fn ten_thousand_resting_boxes_load_and_diff_with_the_default_limits() {
    const BOXES: u16 = 10_000;
    let mut ours = bare(OpenLimits::default());
    let mut theirs = ours.clone();
    for at in 0..BOXES {
        let turn = Quat::from_rotation_y(at.into());
        let pose = Pose::from_parts(place(at).into(), turn);
        let body = ours.world.add_body(BodyDef::new(BodyKind::Dynamic).with_pose(pose)).unwrap();
        ours.world.add_collider(body, cube(1.0)).unwrap();
    }
    let start = ours.to_bytes().unwrap();
    run(&mut ours, 2);
    assert_eq!(ours.world.contacts().len(), usize::from(BOXES));
    let bytes = ours.to_bytes().unwrap();
    theirs.load_state(&bytes).unwrap();
    assert_eq!(theirs.world.exact_hash(), ours.world.exact_hash());
    let unpacked = <Contents>::from_bytes(&bytes).unwrap().native.len();
    assert!(bytes.len() < MAX_STATE_BYTES / 3 && unpacked < MAX_UNPACKED_BYTES / 3);

    assert!(diff(&start, &bytes).unwrap().len() > usize::from(BOXES));
    let last = ours.world.bodies().last().unwrap().0;
    theirs.world.add_force(last, Vec3::X).unwrap();
    let found = diff(&bytes, &theirs.to_bytes().unwrap()).unwrap();
    assert!(found.iter().all(|found| found.subject == Subject::Body(BOXES.into())));
    assert_eq!(
        Vec::from_iter(found.iter().map(|found| &*found.field)),
        ["force_n.x", "still_frames"]
    );
}

#[test]
fn a_hull_that_many_bodies_have_is_written_and_built_once() {
    let (mut ours, rock) = (bare(OpenLimits::default()), hull(1024, 0.0));
    let mut theirs = bare(OpenLimits { new_hull_points: 1024, ..OpenLimits::default() });
    (0..1300).for_each(|at| _ = add(&mut ours.world, BodyKind::Dynamic, place(at), rock.clone()));
    let bytes = ours.to_bytes().unwrap();
    assert!(bytes.len() < 30_000, "{}", bytes.len());
    theirs.load_state(&bytes).unwrap();
    let shape = theirs.world.colliders().last().unwrap().1.def().shape.parry();
    assert_eq!(Arc::strong_count(&shape.0), 1300);
}

#[test]
fn a_hull_that_is_written_again_is_still_built_once() {
    let mut engine = bare(OpenLimits::default());
    (0..3).for_each(|at| _ = add(&mut engine.world, BodyKind::Dynamic, place(at), hull(9, 0.0)));
    let bytes = forge(&engine, |contents| {
        let mut world = json!(V2::read(2, &contents.native).unwrap());
        let colliders = &mut world["definitions"]["Written"]["colliders"];
        colliders[3][1]["shape"] = colliders[1][1]["shape"].clone();
        contents.native =
            native::encode_parts(&serde_json::from_value::<V2>(world).unwrap()).unwrap();
    });
    engine.load_state(&bytes).unwrap();
    let shape = engine.world.colliders().last().unwrap().1.def().shape.parry();
    assert_eq!(Arc::strong_count(&shape.0), 3);
}

#[test]
fn new_hulls_and_meshes_are_held_to_their_limits_in_a_load_and_in_a_save() {
    let mut ours = bare(OpenLimits::default());
    for at in 0..4 {
        add(&mut ours.world, BodyKind::Dynamic, place(at), hull(100, at.into()));
    }
    add(&mut ours.world, BodyKind::Fixed, [0.0; 3], ColliderDef::new(floor([5, 5])));
    let bytes = ours.to_bytes().unwrap();
    let limits = |new_hull_points, new_mesh_triangles| OpenLimits {
        new_hull_points,
        new_mesh_triangles,
        ..OpenLimits::default()
    };
    assert_eq!(bare(limits(400, 50)).load_state(&bytes), Ok(()));
    for (limits, what, count) in [
        (limits(399, 50), "points in new hulls", 400),
        (limits(400, 49), "triangles in new meshes", 50),
    ] {
        let (mut theirs, error) = (bare(limits), Error::TooMany { what, count, limit: count - 1 });
        assert_eq!(theirs.load_state(&bytes), Err(error.clone()));
        theirs.world = ours.world.clone();
        assert_eq!(theirs.to_bytes(), Err(error));
    }
    // Those that an engine was made with are not new, with or without a registry.
    let mut maker = Engine::new(ours.world, (), Policy::Open(limits(0, 0)), None).unwrap();
    assert_eq!(maker.load_state(&maker.to_bytes().unwrap()), Ok(()));
}

#[test]
fn a_load_looks_for_no_contact_among_bodies_on_one_spot() {
    let mut ours = bare(OpenLimits::default());
    let mut theirs = ours.clone();
    for _ in 0..512 {
        let body = add(&mut ours.world, BodyKind::Dynamic, place(0), cube(1.0));
        ours.world.add_collider(body, cube(0.9)).unwrap();
    }
    theirs.load_state(&ours.to_bytes().unwrap()).unwrap();
    assert_eq!(theirs.world.exact_hash(), ours.world.exact_hash());
}
