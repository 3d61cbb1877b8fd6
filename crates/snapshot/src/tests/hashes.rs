//! The exact hash covers all that is stored.

use std::collections::BTreeSet;

use serde_cbor::Value::{Bool, Float, Integer};
use serde_cbor::value::{from_value, to_value};

use super::*;
use crate::stored::V2;
use crate::{world_from_inline, world_to_inline};

#[test]
fn each_stored_number_and_flag_moves_the_exact_hash() {
    let mut world = busy_rigged_yard(open()).world;
    let rock = add(&mut world, BodyKind::Kinematic, [3.0; 3], hull(5, 0.0));
    world.set_target(rock, Pose::IDENTITY).unwrap();
    let bytes = world_to_inline(&world).unwrap();
    let mut tree = to_value(native::decode_parts::<V2>(&bytes).unwrap()).unwrap();
    let (count, mut hashes) = (numbers(&mut tree).len(), BTreeSet::from([world.exact_hash()]));
    for at in 0..count {
        let mut edited = tree.clone();
        match numbers(&mut edited).swap_remove(at) {
            Bool(flag) => *flag = !*flag,
            Integer(number) => *number ^= 1,
            Float(number) => *number = f32::from_bits((*number as f32).to_bits() ^ 1).into(),
            _ => unreachable!(),
        }
        let bytes = native::encode_parts(&from_value::<V2>(edited).unwrap()).unwrap();
        // Some edits leave no sound world, such as a fixed body with a velocity.
        if let Ok(other) = world_from_inline(&bytes) {
            assert!(hashes.insert(other.exact_hash()), "value {at}");
        }
    }
    assert!(hashes.len() > count * 3 / 4, "{} of {count}", hashes.len());
}

#[test]
fn each_variant_and_option_moves_the_exact_hash() {
    let hash = |kind, collider: ColliderDef, joint: fn(JointDef) -> JointDef| {
        let mut world = World::new(Settings::default()).unwrap();
        let [a, b] = [(kind, collider), (BodyKind::Dynamic, cube(1.0))]
            .map(|(kind, collider)| (add(&mut world, kind, [0.0; 3], collider), Pose::IDENTITY));
        world.add_joint(joint(JointDef::new(JointKind::Revolute, a, b))).unwrap();
        world.exact_hash()
    };
    let edited = |edit: fn(&mut ColliderDef)| {
        let mut collider = cube(1.0);
        edit(&mut collider);
        hash(BodyKind::Fixed, collider, |joint| joint)
    };
    let jointed = |edit| hash(BodyKind::Fixed, cube(1.0), edit);
    let hashes = [
        edited(|_| {}),
        edited(|def| def.mass = Mass::Kg(1000.0)),
        edited(|def| def.surface.friction_rule = Combine::Max),
        edited(|def| def.surface.restitution_rule = Combine::Max),
        edited(|def| def.mesh_group = Some(1.try_into().unwrap())),
        edited(|def| def.shape = Shape::cylinder(1.0, 1.0).unwrap()),
        edited(|def| def.shape = Shape::capsule(1.0, 1.0).unwrap()),
        edited(|def| def.user_data = 1 << 40),
        jointed(|joint| joint.with_limits(0.0, 0.0)),
        jointed(|joint| joint.with_motor(Motor::new(0.0, 0.0))),
        jointed(|mut joint| {
            joint.kind = JointKind::Prismatic;
            joint
        }),
        hash(BodyKind::Kinematic, cube(1.0), |joint| joint),
    ];
    assert_eq!(BTreeSet::from(hashes).len(), hashes.len());
}
