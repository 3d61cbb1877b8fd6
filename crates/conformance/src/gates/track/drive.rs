//! One car, driven at a commanded speed over a course, and measured.

use std::cell::RefCell;

use physics_core::{
    BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, ContactRules, ContactSurface, Motor, Pose,
    StateHash, StateHasher, Vec3, Wheel, WheelDef, World,
};
use race::{CarSpec, Race, RaceDef};
use track_collision::{MeshNode, Options, RouteDef, RouteKind, RoutePoint, TrackSource};

use super::course::{Course, Normals, angle_deg};
use crate::Error;
use crate::meter::joint_error_m;

const TYRE_RADIUS_M: f32 = 0.016;
/// A car's origin is this far above the ground that it stands on.
pub(super) const CLEARANCE_M: f32 = 0.005;
/// A tyre this close to a cell's border is on the seam.
const SEAM_M: f32 = 0.03;
const CELL_M: f32 = 8.0;

/// A car in a world, whose track can be swapped.
#[derive(Clone)]
pub(super) struct Rig {
    world: World,
    track: BodyId,
    primary: BodyId,
    tyres: Vec<Wheel>,
    side_force_n: f32,
}

/// What one frame showed.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) position: Vec3,
    pub(super) heading: Vec3,
    /// Of the car's poses and velocities.
    pub(super) hash: StateHash,
    pub(super) is_on_wall: bool,
    pub(super) is_on_seam: bool,
    pub(super) lift_m: f32,
    pub(super) penetration_m: f32,
    pub(super) joint_error_m: f32,
    /// The widest angle between two patches of one pair of colliders.
    pub(super) spread_deg: f32,
}

/// A run, for as long as the car stayed over the ground.
#[derive(Default)]
pub(super) struct Run {
    pub(super) samples: Vec<Sample>,
    /// Of every patch that reached the solver, with its frame.
    pub(super) deviations_deg: Vec<(usize, f32)>,
}

impl Rig {
    /// A car as a race builds it, at rest.
    pub(super) fn new(spec: &CarSpec, pose: Pose) -> Result<Self, Error> {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::NEG_Z];
        let scrap = MeshNode::new(
            "",
            corners.map(|corner| corner.as_dvec3().to_array()).into(),
            vec![[0, 1, 2]],
        );
        let mut source = TrackSource::new(vec![scrap]);
        let ends =
            [Vec3::ZERO, Vec3::NEG_Z].map(|at| RoutePoint::new(at, Vec3::NEG_Z, Vec3::Y, 1.0));
        source.course.route = Some(RouteDef::new(RouteKind::Open, ends.into()));
        let mut race =
            Race::new(RaceDef::new(source.import(&Options::default())?.track, vec![spec.clone()]))?;
        race.place_car(0, pose, Vec3::ZERO)?;

        let ids: Vec<BodyId> = race.world().bodies().map(|(id, _)| id).collect();
        let tyres = race.cars().flat_map(|car| car.tyres()).collect();
        Ok(Self {
            world: race.world().clone(),
            track: ids[0],
            primary: ids[1],
            tyres,
            side_force_n: 0.0,
        })
    }

    /// Sets each tyre's motor, and a steady push towards −X as a share of the car's weight.
    pub(super) fn driven(
        mut self,
        speed_mps: f32,
        torque_nm: f32,
        side_g: f32,
    ) -> Result<Self, Error> {
        for tyre in &self.tyres {
            self.world.set_motor(
                tyre.axle,
                Some(Motor::new(-speed_mps / TYRE_RADIUS_M, torque_nm / 4.0)),
            )?;
        }
        self.side_force_n =
            side_g * 9.81 * self.world.bodies().map(|(_, body)| body.mass_kg()).sum::<f32>();
        Ok(self)
    }

    /// Swaps the tyres for prisms of the same mass and grip.
    pub(super) fn with_polygons(mut self, sides: u8) -> Result<Self, Error> {
        let shape = WheelDef::polygon(sides, TYRE_RADIUS_M, 0.012)?.collider.shape;
        for tyre in &mut self.tyres {
            let mut def =
                self.world.collider(tyre.collider)?.def().clone().with_pose(Pose::IDENTITY);
            def.shape = shape.clone();
            self.world.remove_collider(tyre.collider)?;
            tyre.collider = self.world.add_collider(tyre.body, def)?;
        }
        Ok(self)
    }

    /// A copy on another track.
    pub(super) fn on(&self, colliders: &[ColliderDef]) -> Result<Self, Error> {
        let mut rig = self.clone();
        rig.world.remove_body(rig.track)?;
        rig.track = rig.world.add_body(BodyDef::new(BodyKind::Fixed))?;
        colliders
            .iter()
            .try_for_each(|def| rig.world.add_collider(rig.track, def.clone()).map(drop))?;
        Ok(rig)
    }

    pub(super) fn run(
        &mut self,
        course: Course,
        normals: &Normals,
        frames: usize,
    ) -> Result<Run, Error> {
        let mut run = Run::default();
        while run.samples.len() < frames
            && course.is_under(self.world.body(self.primary)?.pose().translation)
        {
            let watch = Watch::default();
            self.world.add_force(self.primary, Vec3::NEG_X * self.side_force_n)?;
            self.world.step_with(&watch)?;
            // The track's colliders are the newest, so each normal points into the track.
            let patches = watch.0.into_inner();
            let deviations =
                patches.iter().map(|patch| normals.deviation_deg(patch.point(), -patch.normal()));
            run.deviations_deg.extend(deviations.map(|degrees| (run.samples.len(), degrees)));
            run.samples.push(self.sample(course, &patches)?);
        }
        Ok(run)
    }

    fn sample(&self, course: Course, patches: &[ContactSurface]) -> Result<Sample, Error> {
        let (world, pose) = (&self.world, self.world.body(self.primary)?.pose());
        let mut hasher = StateHasher::exact();
        let mut penetration_m = 0.0_f32;
        for (_, body) in world.bodies().filter(|&(id, _)| id != self.track) {
            hasher.vector(body.pose().translation).vector(body.pose().rotation.xyz());
            hasher.vector(body.velocity().linear_mps).vector(body.velocity().angular_rad_s);
            for &id in body.colliders() {
                let (shape, is_track) = (
                    &world.collider(id)?.def().shape,
                    |_: ColliderId, other: &physics_core::Collider| other.body() == self.track,
                );
                let overlaps = world.overlaps(shape, world.collider_pose(id)?, is_track)?;
                penetration_m =
                    overlaps.iter().map(|overlap| overlap.depth_m).fold(penetration_m, f32::max);
            }
        }
        let near_border = |at: f32| (at - (at / CELL_M).round() * CELL_M).abs() < SEAM_M;
        let pairs = patches.iter().flat_map(|a| patches.iter().map(move |b| (a, b)));
        let spreads = pairs
            .filter(|(a, b)| a.colliders() == b.colliders())
            .map(|(a, b)| angle_deg(a.normal(), b.normal()));
        Ok(Sample {
            position: pose.translation,
            heading: (pose.rotation * Vec3::NEG_Z).with_y(0.0),
            hash: hasher.finish()?,
            is_on_wall: patches.iter().any(|patch| patch.normal().y.abs() < 0.5),
            is_on_seam: patches
                .iter()
                .any(|patch| near_border(patch.point().x) || near_border(patch.point().z)),
            lift_m: pose.translation.y
                - course.height_m(pose.translation.z.into()) as f32
                - CLEARANCE_M,
            penetration_m,
            joint_error_m: joint_error_m(world)?,
            spread_deg: spreads.fold(0.0, f32::max),
        })
    }
}

/// Sees every patch that reaches the solver, and changes none.
#[derive(Default)]
struct Watch(RefCell<Vec<ContactSurface>>);

impl ContactRules for Watch {
    fn adjust(&self, surface: &mut ContactSurface) {
        self.0.borrow_mut().push(surface.clone());
    }
}
