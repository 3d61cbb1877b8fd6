//! Builds a car in a world. Tyres and rollers are bodies of their own, and all other parts make
//! up the *primary* body.

use physics_core::{
    BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Combine, Contact, Mass, Pose, Quat, Shape,
    Vec3, Velocity, Wheel, WheelDef, World,
};
use track_collision::MaterialTable;

use crate::spec::{Form, Part, PartKind};
use crate::{CarSpec, Error};

/// A car's bodies and joints. This never changes during a race.
#[derive(Debug)]
pub(crate) struct Assembly {
    pub(crate) spec: CarSpec,
    pub(crate) primary: BodyId,
    /// The tyres and rollers, in the order of their parts.
    pub(crate) wheels: Vec<CarWheel>,
    pub(crate) mass_kg: f32,
}

#[derive(Debug)]
pub(crate) struct CarWheel {
    pub(crate) ids: Wheel,
    pub(crate) is_tyre: bool,
    pub(crate) radius_m: f32,
}

impl Assembly {
    pub(crate) fn new(
        world: &mut World,
        spec: CarSpec,
        materials: &MaterialTable,
        pose: Pose,
    ) -> Result<Self, Error> {
        let primary = world.add_body(BodyDef::new(BodyKind::Dynamic).with_pose(pose))?;
        let mut wheels = Vec::new();
        for part in &spec.parts {
            let collider = collider(part, materials)?;
            match (part.kind, part.form) {
                (PartKind::Tyre | PartKind::Roller, Form::Cylinder { radius_m, axis, .. }) => {
                    let ids = world.add_wheel(primary, wheel(collider, axis))?;
                    wheels.push(CarWheel { ids, is_tyre: part.kind == PartKind::Tyre, radius_m });
                }
                _ => drop(world.add_collider(primary, collider)?),
            }
        }
        let mut car = Self { spec, primary, wheels, mass_kg: 0.0 };
        car.mass_kg =
            car.bodies().map(|id| Ok(world.body(id)?.mass_kg())).sum::<Result<_, Error>>()?;
        Ok(car)
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyId> {
        [self.primary].into_iter().chain(self.wheels.iter().map(|wheel| wheel.ids.body))
    }

    /// The primary's colliders, but for the chassis's.
    pub(crate) fn loose_parts<'a>(&self, world: &'a World) -> &'a [ColliderId] {
        world.body(self.primary).map_or(&[], |primary| &primary.colliders()[1..])
    }

    pub(crate) fn tyres(&self) -> impl Iterator<Item = &CarWheel> {
        self.wheels.iter().filter(|wheel| wheel.is_tyre)
    }

    /// Moves all that is attached as one, and sets them going without spin, on tyres that already roll.
    pub(crate) fn place(
        &self,
        world: &mut World,
        pose: Pose,
        linear_mps: Vec3,
    ) -> Result<(), Error> {
        world.set_pose(self.primary, pose)?;
        world.set_velocity(self.primary, Velocity::linear(linear_mps))?;
        let pose = world.body(self.primary)?.pose();
        for wheel in &self.wheels {
            let Ok(axle) = world.joint(wheel.ids.axle) else { continue };
            let hub = pose * axle.frames[0];
            let rolling = (pose.rotation * Vec3::Y).cross(linear_mps) / wheel.radius_m;
            let angular_rad_s = rolling.project_onto_normalized(hub.rotation * Vec3::X);
            world.set_pose(wheel.ids.body, hub)?;
            world.set_velocity(wheel.ids.body, Velocity { linear_mps, angular_rad_s })?;
        }
        Ok(())
    }
}

impl CarWheel {
    /// Its contacts in the last frame, each with what it touched.
    pub(crate) fn contacts<'a>(
        &self,
        world: &'a World,
    ) -> impl Iterator<Item = (ColliderId, &'a Contact)> + use<'a> {
        let own = self.ids.collider;
        world.contacts().iter().filter_map(move |contact| match contact.colliders {
            [a, other] | [other, a] if a == own => Some((other, contact)),
            _ => None,
        })
    }
}

/// A part's collider, in the car's frame.
fn collider(part: &Part, materials: &MaterialTable) -> Result<ColliderDef, Error> {
    let (id, material) = materials.find(part.material)?;
    let (shape, rotation) = match part.form {
        Form::Cuboid { size_m } => (Shape::cuboid(size_m)?, Quat::IDENTITY),
        Form::Cylinder { radius_m, length_m, axis } => {
            (Shape::cylinder(radius_m, length_m)?, Quat::from_rotation_arc(Vec3::Y, axis))
        }
    };
    Ok(ColliderDef::new(shape)
        .with_pose(Pose::from_parts(part.centre, rotation))
        .with_mass(Mass::Kg(part.volume_cm3 * material.density_g_cm3 * part.mass_factor / 1e3))
        .with_surface(material.surface)
        .with_user_data(id.user_data()))
}

fn wheel(collider: ColliderDef, axis: Vec3) -> WheelDef {
    let mount = Pose::from_parts(collider.pose.translation, Quat::from_rotation_arc(Vec3::X, axis));
    let on_hub = mount.inv_mul(&collider.pose);
    let mut wheel = WheelDef::new(collider.with_pose(on_hub));
    wheel.mount = mount;
    wheel.collider.surface.restitution_rule = Combine::Min;
    wheel
}
