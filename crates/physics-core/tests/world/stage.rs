//! What the scenes are built from.

use physics_core::*;

pub(crate) const G: f32 = 9.81;

/// A body with one collider.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Thing {
    pub(crate) body: BodyId,
    pub(crate) collider: ColliderId,
}

impl Thing {
    pub(crate) fn add(world: &mut World, body: BodyDef, collider: ColliderDef) -> Self {
        let body = world.add_body(body).unwrap();
        Self { body, collider: world.add_collider(body, collider).unwrap() }
    }

    pub(crate) fn pose(self, world: &World) -> Pose {
        world.body(self.body).unwrap().pose()
    }

    pub(crate) fn position(self, world: &World) -> Vec3 {
        self.pose(world).translation
    }

    pub(crate) fn velocity(self, world: &World) -> Vec3 {
        world.body(self.body).unwrap().velocity().linear_mps
    }

    pub(crate) fn spin(self, world: &World) -> Vec3 {
        world.body(self.body).unwrap().velocity().angular_rad_s
    }
}

pub(crate) fn earth(length_unit_m: f32) -> World {
    World::new(Settings::default().with_length_unit(length_unit_m)).unwrap()
}

pub(crate) fn space(length_unit_m: f32) -> World {
    World::new(Settings::default().with_length_unit(length_unit_m).with_gravity(Vec3::ZERO))
        .unwrap()
}

pub(crate) fn fixed() -> BodyDef {
    BodyDef::new(BodyKind::Fixed)
}

pub(crate) fn dynamic(position: [f32; 3], velocity: [f32; 3]) -> BodyDef {
    BodyDef::new(BodyKind::Dynamic)
        .at(position.into())
        .with_velocity(Velocity::linear(velocity.into()))
}

/// A dynamic body that never sleeps.
pub(crate) fn restless(position: Vec3) -> BodyDef {
    let mut def = BodyDef::new(BodyKind::Dynamic).at(position);
    def.may_sleep = false;
    def
}

pub(crate) fn ball(radius_m: f32, mass_kg: f32) -> ColliderDef {
    ColliderDef::new(Shape::ball(radius_m).unwrap()).with_mass(Mass::Kg(mass_kg))
}

pub(crate) fn cuboid(size_m: [f32; 3], mass_kg: f32) -> ColliderDef {
    ColliderDef::new(Shape::cuboid(size_m.into()).unwrap()).with_mass(Mass::Kg(mass_kg))
}

/// A level grid of square tiles, centred on the origin and facing up.
pub(crate) fn tiles([along_x, along_z]: [u32; 2], tile_m: f32) -> Shape {
    let place = |at: u32, count: u32| (at as f32 - count as f32 / 2.0) * tile_m;
    let corners =
        |x| (0..=along_z).map(move |z| Vec3::new(place(x, along_x), 0.0, place(z, along_z)));
    let firsts = (0..along_x).flat_map(|x| (0..along_z).map(move |z| x * (along_z + 1) + z));
    let triangles =
        firsts.flat_map(|a| [[a, a + 1, a + along_z + 2], [a, a + along_z + 2, a + along_z + 1]]);
    Shape::mesh((0..=along_x).flat_map(corners).collect(), triangles.collect()).unwrap()
}

/// A 40 m floor of 1 m tiles.
pub(crate) fn floor(world: &mut World, surface: Surface) -> Thing {
    Thing::add(world, fixed(), ColliderDef::new(tiles([40, 40], 1.0)).with_surface(surface))
}

/// A box as wide as that floor, with its top at y = 0.
pub(crate) fn slab(world: &mut World, surface: Surface) -> Thing {
    Thing::add(
        world,
        fixed().at(Vec3::NEG_Y * 0.5),
        cuboid([40.0, 1.0, 40.0], 1.0).with_surface(surface),
    )
}

/// A chassis on four wheels, facing −Z and resting on y = 0.
pub(crate) struct Car {
    pub(crate) chassis: Thing,
    pub(crate) wheels: [Wheel; 4],
}

impl Car {
    /// `wheel` has this radius, and the other sizes follow from it.
    pub(crate) fn add(
        world: &mut World,
        z: f32,
        radius_m: f32,
        mass_kg: f32,
        wheel: &WheelDef,
    ) -> Self {
        let shell = cuboid([5.0, 1.0, 12.0].map(|size| size * radius_m), 0.92 * mass_kg);
        let chassis = Thing::add(world, dynamic([0.0, 1.2 * radius_m, z], [0.0; 3]), shell);
        let wheels = [[-3.0, -4.5], [3.0, -4.5], [-3.0, 4.5], [3.0, 4.5]].map(|[x, z]| {
            let mut def = wheel.clone().at(Vec3::new(x, -0.2, z) * radius_m);
            def.collider = def
                .collider
                .with_mass(Mass::Kg(0.02 * mass_kg))
                .with_surface(Surface::new(1.0, 0.0));
            world.add_wheel(chassis.body, def).unwrap()
        });
        Self { chassis, wheels }
    }

    pub(crate) fn drive(&self, world: &mut World, spin_rad_s: f32, torque_nm: f32) {
        for wheel in self.wheels {
            if world.joint(wheel.axle).is_ok() {
                world.set_motor(wheel.axle, Some(Motor::new(-spin_rad_s, torque_nm))).unwrap();
            }
        }
    }
}

pub(crate) fn run(world: &mut World, frames: u32) {
    for _ in 0..frames {
        world.step().unwrap();
    }
}

pub(crate) fn momentum(world: &World) -> Vec3 {
    world.bodies().map(|(_, body)| body.velocity().linear_mps * body.mass_kg()).sum()
}

pub(crate) fn widest_joint_m(world: &World) -> f32 {
    world.joints().map(|(id, _)| world.joint_error_m(id).unwrap()).fold(0.0, f32::max)
}

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

/// A body's angular momentum about its centre.
pub(crate) fn spin_momentum(body: &Body) -> Vec3 {
    let [x, y, z] = Vec3::AXES.map(|axis| body.spin_from(axis));
    glam::Mat3::from_cols(x, y, z).inverse() * body.velocity().angular_rad_s
}

/// Kinetic, and potential from y = 0.
pub(crate) fn energy_j(world: &World) -> f32 {
    let of = |body: &Body| {
        let (velocity, fall) =
            (body.velocity(), world.settings().gravity_mps2.dot(body.centre_of_mass()));
        body.mass_kg() * (velocity.linear_mps.length_squared() / 2.0 - fall)
            + spin_momentum(body).dot(velocity.angular_rad_s) / 2.0
    };
    world
        .bodies()
        .filter(|(_, body)| body.kind() == BodyKind::Dynamic)
        .map(|(_, body)| of(body))
        .sum()
}

/// The mean time between the upward crossings of 0 in so many frames, each of which `measure` follows.
pub(crate) fn period_s(world: &mut World, frames: u16, measure: impl Fn(&World) -> f32) -> f32 {
    let (mut crossings, mut before) = (Vec::new(), measure(world));
    for frame in 0..frames {
        run(world, 1);
        let now = measure(world);
        crossings.extend(
            (before < 0.0 && now >= 0.0).then(|| f32::from(frame) + before / (before - now)),
        );
        before = now;
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32
        * world.settings().frame_s()
}

pub(crate) fn kinematic(position: [f32; 3]) -> BodyDef {
    BodyDef::new(BodyKind::Kinematic).at(position.into())
}
