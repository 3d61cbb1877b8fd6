//! Scenes that any game might have, as plain data from which each engine builds its own.

use std::f32::consts::{FRAC_PI_2, TAU};

use physics_core::{Pose, Quat, Shape, Vec3};

use crate::Error;
use crate::scene::ragdoll::{self, Socket};

const STACK_HEIGHT: u16 = 4;
const PYRAMID_BASE: u16 = 20;
const PILE_SIDE: u16 = 8;
const CHAINS: u16 = 50;
const LINKS: u16 = 10;
const RAGDOLLS: u16 = 50;
/// From one joint of a chain to the next.
const LINK_M: f32 = 0.6;
/// The ground under the chains is a square of this many metres, with two triangles to each.
const HILLS_M: u32 = 60;

/// One fixed shape, and dynamic bodies of one collider each.
pub(super) struct Plan {
    pub(super) ground: (Shape, Pose),
    pub(super) bodies: Vec<(Shape, Pose)>,
    pub(super) joints: Vec<Socket>,
    pub(super) may_sleep: bool,
    /// Nothing in it should move.
    pub(super) stands: bool,
}

impl Plan {
    fn on_floor(bodies: impl Iterator<Item = (Shape, Pose)>) -> Result<Self, Error> {
        let floor = Shape::cuboid(Vec3::new(400.0, 1.0, 400.0))?;
        Ok(Self {
            ground: (floor, Pose::from_translation(Vec3::NEG_Y * 0.5)),
            bodies: bodies.collect(),
            joints: Vec::new(),
            may_sleep: false,
            stands: false,
        })
    }

    fn of_cubes(places: impl Iterator<Item = Vec3>) -> Result<Self, Error> {
        let cube = Shape::cuboid(Vec3::ONE)?;
        let bodies = places.map(|place| (cube.clone(), Pose::from_translation(place)));
        Ok(Self { stands: true, ..Self::on_floor(bodies)? })
    }

    /// Metre cubes, in stacks of four.
    pub(super) fn stacks(count: u16) -> Result<Self, Error> {
        Self::of_cubes((0..count).map(|number| {
            let (stack, level) = (number / STACK_HEIGHT, number % STACK_HEIGHT);
            let [x, y, z] = [stack % 50, level, stack / 50].map(f32::from);
            Vec3::new(2.0 * x - 49.0, 0.5 + y, 2.0 * z - 49.0)
        }))
    }

    /// The same, but each stack falls from a height of its own, so impacts come all the time.
    pub(super) fn falling_stacks(count: u16) -> Result<Self, Error> {
        let plan = Self::of_cubes((0..count).map(|number| {
            let (stack, level) = (number / STACK_HEIGHT, f32::from(number % STACK_HEIGHT));
            let [x, z, drop] = [stack % 16, stack / 16, stack % 25].map(f32::from);
            Vec3::new(2.0 * x, 0.5 + 1.1 * level + 0.1 * drop, 2.0 * z)
        }))?;
        Ok(Self { may_sleep: true, stands: false, ..plan })
    }

    /// 210 metre cubes, each on two others.
    pub(super) fn pyramid() -> Result<Self, Error> {
        Self::of_cubes((0..PYRAMID_BASE).flat_map(|level| {
            (0..PYRAMID_BASE - level).map(move |along| {
                let [along, level] = [along, level].map(f32::from);
                Vec3::new(1.1 * (along + level / 2.0), 0.5 + level, 0.0)
            })
        }))
    }

    /// 512 balls, boxes, capsules, cylinders and hulls, which fall onto each other.
    pub(super) fn pile() -> Result<Self, Error> {
        let rock = (0..16).map(|point: u16| {
            let y = (f32::from(point) - 7.5) / 8.0;
            let (sin, cos) = libm::sincosf(2.4 * f32::from(point));
            (Vec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt()).with_y(y) * Vec3::new(0.6, 0.45, 0.5)
        });
        let shapes = [
            Shape::ball(0.45)?,
            Shape::cuboid(Vec3::new(0.9, 0.6, 0.7))?,
            Shape::capsule(0.3, 0.6)?,
            Shape::cylinder(0.4, 0.8)?,
            Shape::hull(rock.collect())?,
        ];
        Self::on_floor((0..PILE_SIDE.pow(3)).map(|number| {
            let cell =
                [number % PILE_SIDE, number / PILE_SIDE.pow(2), number / PILE_SIDE % PILE_SIDE];
            let scatter =
                Vec3::from([1.0, 2.3, 3.7].map(|rate| libm::sinf(rate * f32::from(number))));
            let place = Vec3::from(cell.map(f32::from)) * 1.5 + scatter * 0.1 + Vec3::Y;
            let pose = Pose::from_parts(place, Quat::from_scaled_axis(2.0 * scatter));
            (shapes[usize::from(number) % shapes.len()].clone(), pose)
        }))
    }

    /// 50 chains of ten capsules on ball joints, which fall aslant onto hills.
    pub(super) fn chains() -> Result<Self, Error> {
        let link = Shape::capsule(0.12, 0.3)?;
        let bodies = (0..CHAINS * LINKS).map(|number| {
            let [x, z, along] =
                [number / LINKS % 5, number / LINKS / 5, number % LINKS].map(f32::from);
            let rotation = Quat::from_rotation_y(0.03 * (x + z)) * Quat::from_rotation_z(-1.3);
            let start = Vec3::new(8.0 + 9.0 * x, 1.0 + 0.1 * z, 8.0 + 4.5 * z);
            (
                link.clone(),
                Pose::from_parts(start + rotation * Vec3::Y * (LINK_M * along), rotation),
            )
        });
        let end = Vec3::Y * (LINK_M / 2.0);
        let later_links = (0..CHAINS * LINKS).filter(|number| number % LINKS > 0).map(usize::from);
        Ok(Self {
            ground: (hills()?, Pose::IDENTITY),
            joints: later_links.map(|at| Socket::free([(at - 1, end), (at, -end)])).collect(),
            ..Self::on_floor(bodies)?
        })
    }

    /// Fifty ragdolls of eleven limbs, which lie in ten layers and fall in one heap. Each `seed` gives another.
    pub(super) fn ragdolls(seed: u16) -> Result<Self, Error> {
        let mut plan = Self::on_floor(std::iter::empty())?;
        for number in 0..RAGDOLLS {
            let [place, layer] = [number % 5, number / 5].map(f32::from);
            let scatter = libm::sinf(f32::from(number + RAGDOLLS * seed));
            let round = Quat::from_rotation_y(TAU * place / 5.0 + 0.7 * layer + 0.1 * scatter);
            let lying = Pose::from_parts(
                Vec3::new(0.0, 0.4 + 0.55 * layer, 0.3),
                Quat::from_rotation_x(FRAC_PI_2 + 0.05 * scatter),
            );
            ragdoll::add(Pose::from_rotation(round) * lying, &mut plan.bodies, &mut plan.joints)?;
        }
        Ok(plan)
    }
}

fn hills() -> Result<Shape, Error> {
    let row = HILLS_M + 1;
    let vertices = (0..row * row).map(|at| {
        let [x, z] = [at / row, at % row].map(|metres| metres as f32);
        Vec3::new(x, 0.4 * libm::sinf(0.5 * x) * libm::cosf(0.4 * z), z)
    });
    let firsts = (0..HILLS_M).flat_map(|x| (0..HILLS_M).map(move |z| x * row + z));
    let triangles = firsts.flat_map(|a| [[a, a + 1, a + row + 1], [a, a + row + 1, a + row]]);
    Ok(Shape::mesh(vertices.collect(), triangles.collect())?)
}
