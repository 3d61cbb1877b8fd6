//! A character on our own tracks. `physics-core` tests it among plain shapes.

use physics_core::*;
use track_collision::{Fixture, Layout, Options};

/// The character is a person at this scale, and so is the millimetre that it may jitter by.
const SCALE: f32 = 0.1;
const JITTER_M: f32 = 0.001 * SCALE;

#[test]
fn a_character_walks_over_each_cut_track_for_a_minute_without_a_catch() {
    for fixture in [Fixture::Oval, Fixture::Snowy, Fixture::Urban, Fixture::Jungle] {
        let in_pieces = Options::default().with_layout(Layout::PerPiece);
        let track = fixture.source(None).unwrap().import(&in_pieces).unwrap().track;
        let mut world = World::new(Settings::default().with_length_unit(SCALE)).unwrap();
        track.add_to(&mut world).unwrap();
        let (route, mut def) = (track.route().unwrap(), Character::default());
        (def.skin_m, def.step_height_m, def.snap_m) = (0.01 * SCALE, 0.3 * SCALE, 0.3 * SCALE);
        let mut place = route.start().position + Vec3::Y * SCALE;
        let body = world.add_body(BodyDef::new(BodyKind::Kinematic).at(place)).unwrap();
        world
            .add_collider(body, ColliderDef::new(Shape::capsule(0.3 * SCALE, 1.2 * SCALE).unwrap()))
            .unwrap();
        let (mut along_um, mut colliders) = (route.nearest(place).distance_um, Vec::new());
        for frame in 0..60 * FRAMES_PER_SECOND {
            along_um = route.follow(along_um, place).distance_um;
            let way = (route.point_at(along_um + 200_000).position - place).with_y(0.0).normalize();
            let moved = world.move_character(body, &def, way + Vec3::NEG_Y).unwrap();
            world.step().unwrap();
            let (before, case) = (
                std::mem::replace(&mut place, moved.pose.translation),
                format!("{} at {frame}", fixture.name()),
            );
            assert!((place - before).with_y(0.0).distance(way * FRAME_S) < JITTER_M, "{case}");
            let heel = place - Vec3::Y * 0.6 * SCALE;
            let ground =
                world.nearest_point(heel, 1.0, |_, other| other.body() != body).unwrap().unwrap();
            assert!(
                (ground.distance_m - 0.3 * SCALE - def.skin_m).abs() < JITTER_M,
                "{case}: {ground:?}"
            );
            colliders.push(moved.footing.expect(&case).collider);
        }
        colliders.dedup();
        assert!(colliders.len() > 3, "{} crossed no seams", fixture.name());
    }
}
