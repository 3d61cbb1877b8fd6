//! The registry, with plain Parry shapes.

use std::sync::Arc;

use shape_registry::parry3d::math::{Pose, Vector};
use shape_registry::parry3d::shape::{SharedShape, TriMesh};
use shape_registry::*;

fn mesh(size: f32) -> SharedShape {
    SharedShape::trimesh(vec![Vector::ZERO, Vector::X * size, Vector::Z], vec![[0, 2, 1]]).unwrap()
}

fn batch(shapes: &[&SharedShape]) -> Batch {
    Batch::of_parry(shapes.iter().map(|&shape| shape.clone())).unwrap()
}

#[test]
fn equal_content_is_one_batch_with_aliases() {
    let registry = Registry::default();
    let hull =
        || SharedShape::convex_hull(&[Vector::ZERO, Vector::X, Vector::Y, Vector::Z]).unwrap();
    let cars = [(); 8].map(|()| [mesh(1.0), hull()]);
    let tokens = cars.each_ref().map(|[a, b]| registry.register(batch(&[a, b])).unwrap());
    assert_eq!(tokens.iter().filter(|token| token.outcome() == Outcome::Aliased).count(), 7);
    let counts = registry.counts();
    assert_eq!((counts.batches, counts.shapes, counts.keyed, counts.tokens), (1, 2, 16, 8));

    let key = ShapeKey { batch: tokens[0].digest().id(), index: 1 };
    assert_eq!((registry.key_of(&cars[7][1]), registry.key_of(&hull())), (Some(key), None));
    assert!(Arc::ptr_eq(&registry.resolve(key).unwrap().0, &cars[0][1].0));
    let sent = bincode::serde::encode_to_vec(
        registry.to_wire(&cars[7][1], |_| ()),
        bincode::config::legacy(),
    );
    assert!(sent.unwrap().len() <= 16);
}

#[test]
fn an_id_or_a_shape_that_is_taken_is_refused() {
    let (registry, shape) = (Registry::default(), mesh(1.0));
    let token = registry.register(batch(&[&shape])).unwrap();
    let (id, before) = (token.id(), registry.counts());
    let refusal = |batch| registry.register(batch).unwrap_err();
    assert_eq!(refusal(batch(&[&mesh(2.0)]).with_id(id)), Error::ContentMismatch(id));
    assert_eq!(refusal(batch(&[&mesh(1.0), &mesh(1.0)]).with_id(id)), Error::ContentMismatch(id));
    assert_eq!(refusal(batch(&[&mesh(2.0), &shape])), Error::AlreadyRegistered(id));
    assert_eq!(Batch::of_parry([SharedShape::ball(1.0)]).unwrap_err(), Error::UnsupportedShape);
    assert_eq!(registry.counts(), before);
}

#[test]
fn a_released_batch_and_an_index_past_the_end_do_not_resolve() {
    let registry = Registry::default();
    let token = registry.register(batch(&[&mesh(1.0)])).unwrap();
    let [first, second] = [0, 1].map(|index| ShapeKey { batch: token.id(), index });
    assert_eq!(registry.resolve(second).unwrap_err(), Error::UnknownIndex(second));
    drop(token);
    assert_eq!(registry.resolve(first).unwrap_err(), Error::UnknownBatch(first.batch));
}

#[test]
fn a_batch_lasts_until_its_last_token_in_any_order() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let (registry, shared, alias) = (Registry::default(), mesh(1.0), mesh(1.0));
        let mut tokens =
            [&shared, &shared, &alias].map(|shape| registry.register(batch(&[shape])).ok());
        for at in order {
            assert!(registry.key_of(&shared).is_some_and(|key| registry.resolve(key).is_ok()));
            assert_eq!(registry.key_of(&alias).is_some(), tokens[2].is_some());
            let token = tokens[at].take();
            std::thread::spawn(move || drop(token)).join().unwrap();
        }
        assert_eq!(registry.counts(), Counts::default());
    }
}

#[test]
#[expect(clippy::disallowed_methods, reason = "Clippy must refuse this call everywhere else")]
fn editing_a_registered_shape_makes_a_copy_that_is_written_inline() {
    let (registry, mut shape) = (Registry::default(), mesh(1.0));
    let _token = registry.register(batch(&[&shape])).unwrap();
    let key = registry.key_of(&shape).unwrap();
    shape
        .make_mut()
        .as_shape_mut::<TriMesh>()
        .unwrap()
        .transform_vertices(&Pose::from_translation(Vector::Y));

    assert_eq!(registry.to_wire(&shape, |_| ()), WireShape::Inline(()));
    assert_eq!(Definition::of(&*registry.resolve(key).unwrap()), Definition::of(&*mesh(1.0)));
}

#[test]
fn the_digest_is_of_the_documented_bytes() {
    // SHA-256 of 02 00 00 00 00 00 00 00 ff 41.
    let id = Batch::new([((), Definition::custom(b"A"))]).id();
    assert_eq!(id.to_string(), "4f744c7087e9c55a");
}
