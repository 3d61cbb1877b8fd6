//! Tracks in a plain Rapier world.

use physics_core::rapier3d::prelude::*;
use physics_core::{RapierSettings, RapierWorld, Vec3};
use track_collision::*;

/// 48 m of flat road along X, in quads of 0.75 m: asphalt, and from x = 24 on, grass.
fn road(layout: Layout) -> Track {
    let nodes = [("asphalt", 0.0), ("grass", 24.0)].map(|(material, from_m)| {
        let vertices = (0..=32).flat_map(|x| {
            (0..=8).map(move |z| [from_m + 0.75 * f64::from(x), 0.0, 0.75 * f64::from(z) - 3.0])
        });
        let firsts = (0..32).flat_map(|x| (0..8).map(move |z| 9 * x + z));
        let triangles = firsts.flat_map(|a| [[a, a + 1, a + 10], [a, a + 10, a + 9]]);
        MeshNode::new(material, vertices.collect(), triangles.collect()).with_material(material)
    });
    TrackSource::new(nodes.into()).import(&Options::default().with_layout(layout)).unwrap().track
}

fn slide(
    track: &Track,
    collider: ColliderBuilder,
    offset_m: f32,
) -> (RapierWorld, RapierTrack, RigidBodyHandle) {
    let mut world = RapierWorld::new(RapierSettings::default()).unwrap();
    let placed = track.add_to_rapier(&mut world);
    let body = RigidBodyBuilder::dynamic()
        .translation(Vec3::new(2.0 + offset_m, 0.247, offset_m))
        .linvel(Vec3::X * 20.0);
    let (body, _) = world
        .insert(body, collider.friction(0.0).friction_combine_rule(CoefficientCombineRule::Min));
    (world, placed, body)
}

fn two_boxes() -> ColliderBuilder {
    ColliderBuilder::compound(
        [-0.3, 0.3]
            .map(|x| (Pose::from_translation(Vec3::X * x), SharedShape::cuboid(0.25, 0.25, 0.25)))
            .into(),
    )
}

#[test]
fn compounds_and_round_shapes_slide_over_a_cut_track_without_a_hop() {
    for layout in [Layout::PerGroup, Layout::PerPiece] {
        let track = road(layout);
        assert_eq!(track.colliders().len() > 2, layout == Layout::PerPiece);
        for collider in [two_boxes(), ColliderBuilder::round_cuboid(0.2, 0.2, 0.2, 0.05)] {
            for offset in 0..8_u8 {
                let (mut world, _, body) =
                    slide(&track, collider.clone(), 0.093 * f32::from(offset));
                let start = world.bodies[body].translation();
                for _ in 0..120 {
                    world.step().unwrap();
                    assert!(
                        (world.bodies[body].translation().y - 0.25).abs() < 0.006,
                        "{layout:?} {offset}"
                    );
                }
                assert!(world.bodies[body].translation().distance(start + Vec3::X * 40.0) < 0.05);
            }
        }
    }
}

#[test]
fn a_slide_is_one_event_for_each_region_and_knows_its_material() {
    for layout in [Layout::PerGroup, Layout::PerPiece] {
        let (mut world, placed, body) = slide(&road(layout), two_boxes(), 0.0);
        let (mut tracker, mut touched) = (TouchTracker::default(), Vec::new());
        for _ in 0..120 {
            world.step().unwrap();
            for event in tracker.update_rapier(&world, &placed, |collider| {
                (collider.parent() == Some(body)).then_some('a')
            }) {
                let [own, ground] = event.colliders.map(|handle| &world.colliders[handle]);
                let material = placed.material_of(ground).unwrap();
                assert_eq!(
                    (&material.name, material.surface.friction),
                    (&event.key.material, ground.friction())
                );
                assert_eq!((placed.key_of(own), placed.material_of(own)), (None, None));
                touched.push(event.key.material);
            }
        }
        assert_eq!(touched, ["asphalt", "grass"]);
    }
}
