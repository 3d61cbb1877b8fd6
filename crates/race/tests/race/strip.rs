//! A flat strip, to which each test adds the one feature that it is about.

use physics_core::{Pose, Vec3};
use race::{CarSpec, PartKind, Race, RaceDef};
use track_collision::{
    Course, Entity, EntityKind, MeshNode, Options, Prop, RouteDef, RouteKind, RoutePoint, Track,
    TrackSource,
};

use crate::bench::*;

/// A car's origin is this far above the ground that it stands on.
pub(crate) const STANDING_M: f32 = 0.005;

/// A level rectangle between two values of x, and two of z.
pub(crate) fn floor(
    name: &str,
    [left, right]: [f64; 2],
    [far, near]: [f64; 2],
    y: f64,
) -> MeshNode {
    let corners = vec![[left, y, near], [right, y, near], [right, y, far], [left, y, far]];
    MeshNode::new(name, corners, vec![[0, 1, 2], [0, 2, 3]])
}

/// Asphalt, 8 m wide, from z = 4 to −40. The route is 2 m wide, and ends at z = −20.
pub(crate) fn source() -> TrackSource {
    let mut source = TrackSource::new(vec![floor("road", [-4.0, 4.0], [-40.0, 4.0], 0.0)]);
    let ends = [0.0, -20.0].map(|z| RoutePoint::new(Vec3::Z * z, Vec3::NEG_Z, Vec3::Y, 2.0));
    source.course.route = Some(RouteDef::new(RouteKind::Linear, ends.into()));
    source
}

pub(crate) fn import(source: &TrackSource) -> Track {
    source.import(&Options::default()).unwrap().track
}

pub(crate) fn strip_with(cars: Vec<CarSpec>, edit: impl FnOnce(&mut Course)) -> Race {
    let mut source = source();
    edit(&mut source.course);
    Race::new(RaceDef::new(import(&source), cars)).unwrap()
}

/// With light cars.
pub(crate) fn strip(cars: usize, edit: impl FnOnce(&mut Course)) -> Race {
    strip_with(vec![CarSpec::light(); cars], edit)
}

/// An entity of one box.
pub(crate) fn block(kind: EntityKind, material: &str, centre: Vec3, size_m: Vec3) -> Entity {
    Entity::new(
        "block",
        Pose::from_translation(centre),
        kind,
        vec![Prop::cuboid("box", material, Vec3::ZERO, size_m)],
    )
}

/// Stands a car on the road, facing along −Z.
pub(crate) fn put(race: &mut Race, slot: usize, [x, z]: [f32; 2], velocity_mps: Vec3) {
    race.place_car(slot, Pose::from_translation(Vec3::new(x, STANDING_M, z)), velocity_mps)
        .unwrap();
}

/// Breaks all of a car's parts of one kind.
pub(crate) fn strip_off(race: &mut Race, slot: usize, kind: PartKind) {
    let spec = nth(race, slot).spec().clone();
    for (index, _) in spec.parts().iter().enumerate().filter(|(_, part)| part.kind() == kind) {
        race.break_part(slot, index).unwrap();
    }
}

pub(crate) fn centre(race: &Race, slot: usize) -> Vec3 {
    nth(race, slot).primary().centre_of_mass()
}

pub(crate) fn velocity(race: &Race, slot: usize) -> Vec3 {
    nth(race, slot).primary().velocity().linear_mps
}

/// Steps until something holds, and returns that frame.
#[track_caller]
pub(crate) fn until(race: &mut Race, mut holds: impl FnMut(&Race) -> bool) -> u32 {
    let found = (0..4000).any(|_| race.step(&[]).is_ok_and(|_| holds(race)));
    assert!(found, "it never happened");
    race.frame().0
}
