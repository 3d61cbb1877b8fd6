//! Builds a car in a world. Wheels, a weapon's links and projectiles are bodies of their own, and
//! all else makes up the *primary* body.

use physics_core::{
    BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Combine, JointDef, JointId, JointKind,
    Mass, Pose, Vec3, Velocity, Wheel, WheelDef, World,
};
use track_collision::MaterialTable;

use super::Disc;
use crate::error::Error;
use crate::spec::{CarSpec, Fastening, HeatBody, Part, PartKind, Proxy};

/// A car's bodies, colliders and joints. This never changes during a race.
#[derive(Debug)]
pub(crate) struct Assembly {
    pub(crate) spec: CarSpec,
    pub(crate) primary: BodyId,
    /// By part.
    pub(crate) parts: Vec<Fitted>,
    /// By projectile. Only one of a fluid has one.
    pub(crate) discs: Vec<Option<Disc>>,
    /// Nothing that is attached gets further than this from the primary body's origin.
    pub(crate) reach_m: f32,
}

/// One part in the world.
#[derive(Debug)]
pub(crate) struct Fitted {
    /// By proxy.
    pub(crate) colliders: Vec<ColliderId>,
    /// By piece: its body, and the joint that holds it.
    pub(crate) pieces: Vec<(BodyId, JointId)>,
    /// For a tyre or a roller, with its radius.
    pub(crate) wheel: Option<(Wheel, f32)>,
    pub(crate) heat: HeatBody,
}

impl Assembly {
    pub(crate) fn new(
        world: &mut World,
        spec: CarSpec,
        materials: &MaterialTable,
        pose: Pose,
    ) -> Result<Self, Error> {
        let primary = world.add_body(BodyDef::new(BodyKind::Dynamic).with_pose(pose))?;
        let parts = spec.parts().iter().map(|part| fit(world, primary, part, materials));
        let parts = parts.collect::<Result<_, _>>()?;
        let discs = spec.projectiles().map(|proxy| {
            (!proxy.is_solid()).then(|| Disc::add(world, proxy, materials)).transpose()
        });
        let discs = discs.collect::<Result<_, _>>()?;
        Ok(Self {
            reach_m: spec.parts().iter().map(Part::reach_m).fold(0.0, f32::max),
            spec,
            primary,
            parts,
            discs,
        })
    }

    /// The body of a launcher's projectile.
    pub(crate) fn projectile(&self, shot: usize) -> BodyId {
        let launcher = self.spec.0.weapon.as_ref().expect("only a weapon has projectiles");
        self.parts[launcher.part].pieces[shot].0
    }

    /// The primary, and then every piece.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyId> {
        [self.primary].into_iter().chain(self.pieces().map(|&(body, _)| body))
    }

    /// Those that have been neither broken off nor fired.
    pub(crate) fn attached(&self, world: &World) -> impl Iterator<Item = BodyId> {
        let held = self.pieces().filter(|(_, joint)| world.joint(*joint).is_ok());
        [self.primary].into_iter().chain(held.map(|&(body, _)| body))
    }

    /// The colliders of those, that are enabled and not sensors.
    pub(crate) fn solids(&self, world: &World) -> impl Iterator<Item = ColliderId> {
        let bodies = self.attached(world).filter_map(|id| world.body(id).ok());
        let colliders = bodies.filter(|body| body.is_enabled()).flat_map(|body| body.colliders());
        colliders.copied().filter(|&id| {
            world.collider(id).is_ok_and(|found| found.is_enabled() && !found.def().sensor)
        })
    }

    fn pieces(&self) -> impl Iterator<Item = &(BodyId, JointId)> {
        self.parts.iter().flat_map(|part| &part.pieces)
    }

    pub(crate) fn mass_kg(&self, world: &World) -> f32 {
        self.attached(world).filter_map(|id| Some(world.body(id).ok()?.mass_kg())).sum()
    }

    /// Each with its part, whether or not it is still there.
    pub(crate) fn tyres(&self) -> impl Iterator<Item = (&Part, &Fitted)> {
        self.spec.parts().iter().zip(&self.parts).filter(|(part, _)| part.kind == PartKind::Tyre)
    }

    /// How deep it would be in some colliders if it were moved by `shift`. None if it would touch none.
    pub(crate) fn overlap_m(
        &self,
        world: &World,
        shift: Pose,
        counts: impl Fn(ColliderId) -> bool,
    ) -> Result<Option<f32>, Error> {
        let mut overlaps = Vec::new();
        for id in self.solids(world) {
            let (shape, pose) =
                (&world.collider(id)?.def().shape, shift * world.collider_pose(id)?);
            overlaps.extend(world.overlaps(shape, pose, |other, _| counts(other))?);
        }
        Ok(overlaps.iter().map(|overlap| overlap.depth_m).reduce(f32::max))
    }

    /// Multiplies the speed and the spin of all that is attached.
    pub(crate) fn scale_velocities(&self, world: &mut World, kept: f32) -> Result<(), Error> {
        let before = self.attached(world).map(|id| Ok((id, world.body(id)?.velocity())));
        for (body, Velocity { linear_mps, angular_rad_s }) in
            before.collect::<Result<Vec<_>, Error>>()?
        {
            world.set_velocity(
                body,
                Velocity { linear_mps: linear_mps * kept, angular_rad_s: angular_rad_s * kept },
            )?;
        }
        Ok(())
    }

    /// Moves all that is attached as one, and sets it going without spin, on wheels that already roll.
    pub(crate) fn place(
        &self,
        world: &mut World,
        pose: Pose,
        linear_mps: Vec3,
    ) -> Result<(), Error> {
        let old = world.body(self.primary)?.pose();
        let before = self.attached(world).map(|id| Ok((id, old.inv_mul(&world.body(id)?.pose()))));
        for (body, on_car) in before.collect::<Result<Vec<_>, Error>>()? {
            world.set_pose(body, if body == self.primary { pose } else { pose * on_car })?;
            world.set_velocity(body, Velocity::linear(linear_mps))?;
        }
        let pose = world.body(self.primary)?.pose();
        for (wheel, radius_m) in self.parts.iter().filter_map(|part| part.wheel) {
            let Ok(axle) = world.joint(wheel.axle) else { continue };
            let hub = pose * axle.frames[0];
            let rolling = (pose.rotation * Vec3::Y).cross(linear_mps) / radius_m;
            let angular_rad_s = rolling.project_onto_normalized(hub.rotation * Vec3::X);
            world.set_pose(wheel.body, hub)?;
            world.set_velocity(wheel.body, Velocity { linear_mps, angular_rad_s })?;
        }
        Ok(())
    }
}

fn fit(
    world: &mut World,
    primary: BodyId,
    part: &Part,
    materials: &MaterialTable,
) -> Result<Fitted, Error> {
    let (colliders, pieces, wheel) = Default::default();
    let mut fitted = Fitted { colliders, pieces, wheel, heat: HeatBody::of(&part.proxies) };
    for proxy in &part.proxies {
        let def = collider(part, proxy, materials)?;
        let collider = match proxy.piece.map(|piece| fitted.pieces.get(piece)) {
            None => world.add_collider(primary, def)?,
            Some(Some(&(body, _))) => world.add_collider(body, def)?,
            Some(None) => add_piece(world, primary, part, &mut fitted, def)?,
        };
        fitted.colliders.push(collider);
    }
    Ok(fitted)
}

/// Adds a part's next piece, with its first collider.
fn add_piece(
    world: &mut World,
    primary: BodyId,
    part: &Part,
    fitted: &mut Fitted,
    collider: ColliderDef,
) -> Result<ColliderId, Error> {
    let at = fitted.pieces.len();
    let (piece, car) = (&part.pieces[at], world.body(primary)?.pose());
    let (kind, holder) = match piece.fastening {
        Fastening::Axle(mount) => {
            let mut def = WheelDef::new(collider);
            def.mount = mount;
            let wheel = world.add_wheel(primary, def)?;
            world.set_pose(wheel.body, car * piece.pose)?;
            fitted.pieces.push((wheel.body, wheel.axle));
            fitted.wheel = part.is_wheel().then(|| (wheel, part.radius_m()));
            return Ok(wheel.collider);
        }
        Fastening::Link(kind) => {
            (kind, (fitted.pieces[at - 1].0, part.pieces[at - 1].pose.inv_mul(&piece.pose)))
        }
        Fastening::Hold => (JointKind::Fixed, (primary, piece.pose)),
    };
    let body = world.add_body(BodyDef::new(BodyKind::Dynamic).with_pose(car * piece.pose))?;
    fitted
        .pieces
        .push((body, world.add_joint(JointDef::new(kind, holder, (body, Pose::IDENTITY)))?));
    Ok(world.add_collider(body, collider)?)
}

/// A proxy's collider, in the frame of its body.
fn collider(part: &Part, proxy: &Proxy, materials: &MaterialTable) -> Result<ColliderDef, Error> {
    let (material, _) = materials.find(&proxy.material.name)?;
    let mut def = ColliderDef::new(proxy.shape.clone())
        .with_pose(proxy.piece.map_or(proxy.pose, |at| part.pieces[at].pose.inv_mul(&proxy.pose)))
        .with_mass(Mass::Kg(proxy.mass_kg))
        .with_surface(proxy.material.surface)
        .with_user_data(material.user_data());
    // A projectile of a fluid holds together until it lands.
    def.sensor = !proxy.is_solid() && !part.is_projectile(proxy);
    if part.is_wheel() {
        def.surface.restitution_rule = Combine::Min;
    }
    Ok(def)
}
