//! The baseline: the same race, as a user of plain Rapier would write it.
//!
//! One `FIX_INTERNAL_EDGES` mesh for each material, cylinders on motorised revolute joints with
//! fast rotation allowed, and 32 steps a frame of one solver iteration. CCD is off, since it tears
//! the wheels off, and with fewer steps the wheels sink and stall.

use std::collections::BTreeMap;

use physics_core::rapier3d::prelude::*;
use physics_core::{
    BodyId, BodyKind, ColliderDef, Combine, FRAME_S, Mass, RapierWorld, StateHash, StateHasher,
    World,
};
use race::{Car, Race};
use track_collision::Track;

use crate::Error;

pub(crate) const STEPS_PER_FRAME: u32 = 32;
/// So strong that a motor is limited by its greatest torque alone.
const MOTOR_GAIN: f32 = 1e9;

/// A race in a plain Rapier world.
pub struct StockRace {
    world: PhysicsWorld,
    primaries: Vec<RigidBodyHandle>,
}

impl StockRace {
    /// Copies the track and the cars of a race, as they are now.
    pub fn new(race: &Race) -> Result<Self, Error> {
        let ours = race.world();
        let integration_parameters = IntegrationParameters {
            dt: FRAME_S / STEPS_PER_FRAME as f32,
            num_solver_iterations: 1,
            max_ccd_substeps: 0,
            length_unit: ours.settings().length_unit_m,
            warmstart_joints: true,
            contact_recycling: false,
            ..IntegrationParameters::default()
        };
        let world = PhysicsWorld { integration_parameters, ..PhysicsWorld::default() };
        let mut stock = Self { world, primaries: Vec::new() };
        for (id, _) in ours.bodies().filter(|(_, body)| body.kind() == BodyKind::Fixed) {
            stock.add_body(ours, id, InteractionGroups::all())?;
        }
        for (slot, car) in race.cars().enumerate() {
            stock.add_car(ours, &car, Group::from_bits_truncate(1 << slot))?;
        }
        Ok(stock)
    }

    fn add_body(
        &mut self,
        ours: &World,
        id: BodyId,
        groups: InteractionGroups,
    ) -> Result<RigidBodyHandle, Error> {
        let body = ours.body(id)?;
        let is_fixed = body.kind() == BodyKind::Fixed;
        let builder =
            if is_fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
        let builder =
            builder.linvel(body.velocity().linear_mps).angvel(body.velocity().angular_rad_s);
        let handle = self.world.insert_body(builder.pose(body.pose()).allow_fast_rotation(true));
        for &id in body.colliders() {
            self.world.insert_collider(
                collider(ours.collider(id)?.def()).collision_groups(groups),
                Some(handle),
            );
        }
        Ok(handle)
    }

    fn add_car(&mut self, ours: &World, car: &Car, own: Group) -> Result<(), Error> {
        let groups = InteractionGroups::all().with_memberships(own).with_filter(!own);
        let mut handles = BTreeMap::new();
        for id in car.bodies() {
            handles.insert(id, self.add_body(ours, id, groups)?);
        }
        self.primaries.extend(handles.values().next());

        for (id, def) in ours.joints().filter(|(_, def)| handles.contains_key(&def.bodies[0])) {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
            [joint.local_frame1, joint.local_frame2] = def.frames;
            if let Some(tyre) = car.tyres().find(|tyre| tyre.axle == id) {
                let radius_m =
                    ours.collider(tyre.collider)?.def().shape.parry().compute_local_aabb().maxs.x;
                joint.set_motor_velocity(
                    JointAxis::AngX,
                    -car.spec().top_speed_mps() / radius_m,
                    MOTOR_GAIN,
                );
                joint.set_motor_max_force(JointAxis::AngX, car.spec().torque_nm() / 4.0);
            }
            self.world.insert_impulse_joint(
                handles[&def.bodies[0]],
                handles[&def.bodies[1]],
                joint,
            );
        }
        Ok(())
    }

    /// Advances one frame.
    pub fn step(&mut self) {
        (0..STEPS_PER_FRAME).for_each(|_| self.world.step());
    }

    /// A copy of all that Rapier saves. It shares the shapes.
    pub(crate) fn copy(&self) -> Self {
        Self { world: copy(&self.world), primaries: self.primaries.clone() }
    }

    /// The same race in a `RapierWorld`, on the track's own meshes. It must not have been stepped.
    pub(crate) fn adopted(mut self, track: &Track) -> Result<RapierWorld, Error> {
        let fixed = self.world.bodies.iter().filter(|(_, body)| body.is_fixed());
        for handle in Vec::from_iter(fixed.map(|(handle, _)| handle)) {
            self.world.remove_body(handle);
        }
        let mut world = RapierWorld::adopt(self.world)?;
        track.add_to_rapier(&mut world);
        Ok(world)
    }

    /// The whole world, in bincode.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(bincode::serde::encode_to_vec(&self.world, bincode::config::standard())?)
    }

    /// Goes back to a saved world.
    pub fn load(&mut self, saved: &[u8]) -> Result<(), Error> {
        self.world = bincode::serde::decode_from_slice(saved, bincode::config::standard())?.0;
        Ok(())
    }

    /// Each car's speed.
    pub fn speeds_mps(&self) -> impl Iterator<Item = f32> {
        self.primaries.iter().map(|&handle| self.world.bodies[handle].linvel().length())
    }

    /// The widest gap in any joint, from the bodies' poses.
    pub fn joint_error_m(&self) -> f32 {
        joint_error_m(&self.world)
    }

    /// The exact hash of the bodies' positions and velocities.
    pub fn exact_hash(&self) -> Result<StateHash, Error> {
        let mut hasher = StateHasher::exact();
        for (_, body) in self.world.bodies.iter() {
            hasher.vector(body.translation()).vector(body.linvel()).vector(body.angvel());
        }
        Ok(hasher.finish()?)
    }
}

/// The widest gap in any joint of a Rapier world.
pub(crate) fn joint_error_m(world: &PhysicsWorld) -> f32 {
    let anchor =
        |body: RigidBodyHandle, frame: &Pose| world.bodies[body].position() * frame.translation;
    let gaps = world.impulse_joints().map(|(_, joint)| {
        let first = anchor(joint.body1(), &joint.data.local_frame1);
        first.distance(anchor(joint.body2(), &joint.data.local_frame2))
    });
    gaps.fold(0.0, f32::max)
}

fn collider(def: &ColliderDef) -> ColliderBuilder {
    let builder = match def.shape.as_mesh() {
        None => ColliderBuilder::new(def.shape.parry().clone()),
        Some(mesh) => {
            let (vertices, triangles) = (mesh.vertices().to_vec(), mesh.triangles().to_vec());
            ColliderBuilder::trimesh_with_flags(
                vertices,
                triangles,
                TriMeshFlags::FIX_INTERNAL_EDGES,
            )
            .expect("our mesh has triangles")
        }
    };
    let builder = if let Mass::Kg(kg) = def.mass { builder.mass(kg) } else { builder };
    let is_min = def.surface.restitution_rule == Combine::Min;
    let rule = if is_min { CoefficientCombineRule::Min } else { CoefficientCombineRule::Average };
    let builder = builder.friction(def.surface.friction).restitution(def.surface.restitution);
    builder.restitution_combine_rule(rule).position(def.pose)
}

/// A copy to roll back to, as a user of plain Rapier makes one.
pub(crate) fn copy(world: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: world.gravity,
        integration_parameters: world.integration_parameters,
        islands: world.islands.clone(),
        broad_phase: world.broad_phase.clone(),
        narrow_phase: world.narrow_phase.clone(),
        bodies: world.bodies.clone(),
        colliders: world.colliders.clone(),
        impulse_joints: world.impulse_joints.clone(),
        ..PhysicsWorld::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;

    #[test]
    fn the_baselines_cars_are_as_fast_in_a_rapier_world() {
        let race = Scene::LANES.start().unwrap();
        let mut stock = StockRace::new(&race).unwrap();
        let mut world = StockRace::new(&race).unwrap().adopted(race.track()).unwrap();
        for _ in 0..360 {
            stock.step();
            (0..STEPS_PER_FRAME).for_each(|_| world.step().unwrap());
        }
        for &car in &stock.primaries {
            let [ours, theirs] =
                [&*world, &stock.world].map(|world| world.bodies[car].linvel().length());
            assert!(ours > 0.95 * theirs, "{ours} m/s, and {theirs}");
        }
    }
}
