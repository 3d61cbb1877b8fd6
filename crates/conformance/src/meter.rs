//! Measures a race from poses and geometry, and takes the solver's word for nothing but impacts.

use std::collections::{BTreeMap, BTreeSet};

use physics_core::{Body, BodyId, BodyKind, Collider, ColliderId, Vec3, World};
use race::{BreakCause, PenaltyPhase, Race, RoundEnd, Standing};
use serde::Serialize;

use crate::stats::percentile;
use crate::{Error, Tail95, Tail99};

/// An impact is hard if it closes faster than this.
const HARD_IMPACT_MPS: f32 = 3.0;
/// A surface steeper than 60° is a wall.
const WALL_NORMAL_Y: f32 = 0.5;

/// What a race has shown so far.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// How many were simulated.
    pub frames: u32,
    /// Cars that completed their laps.
    pub finished: usize,
    /// Cars whose centre of mass passed through the track, by a ray cast between frames.
    pub escaped: usize,
    /// Impacts above 3 m/s.
    pub hard_impacts: HardImpacts,
    /// Projectiles fired.
    pub shots: usize,
    /// Parts that fatigue broke.
    pub broken: usize,
    /// Parts that heat broke.
    pub overheated: usize,
    /// Entities that broke.
    pub entities_broken: usize,
    /// How often a car was put back on the course.
    pub respawns: usize,
    /// The most weather patches in any frame.
    pub patches_max: usize,
    /// Of any car in any frame.
    pub top_speed_mps: f32,
    /// Over frames, of each frame's deepest overlap of any car with anything else.
    pub penetration_mm: Tail99,
    /// Over frames, of each frame's widest gap in any joint.
    pub joint_error_mm: Tail95,
    /// Of the race's wire form, in any frame.
    pub state_bytes_max: usize,
    /// Of the last frame.
    pub exact_hash: String,
    /// When and why the race ended, if it has.
    pub end: Option<RoundEnd>,
    /// The cars in order.
    pub standings: Vec<Standing>,
}

impl Figures {
    /// Each figure's name and value, for people to read.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let Self { hard_impacts: hard, penetration_mm: depth, joint_error_mm: gap, .. } = self;
        vec![
            ("frames", self.frames.to_string()),
            ("finished", self.finished.to_string()),
            ("escaped", self.escaped.to_string()),
            ("hard impacts", format!("{} on walls, {} between cars", hard.wall, hard.car)),
            ("shots", self.shots.to_string()),
            ("parts lost", format!("{} broken, {} overheated", self.broken, self.overheated)),
            (
                "course",
                format!(
                    "{} entities broken, {} respawns, {} patches",
                    self.entities_broken, self.respawns, self.patches_max
                ),
            ),
            ("top speed", format!("{:.3} m/s", self.top_speed_mps)),
            ("penetration", format!("P99 {:.3} mm, max {:.3} mm", depth.p99, depth.max)),
            ("joint error", format!("P95 {:.3} mm, max {:.3} mm", gap.p95, gap.max)),
            ("largest state", format!("{} bytes", self.state_bytes_max)),
            ("exact hash", self.exact_hash.clone()),
            (
                "end",
                self.end.map_or("not yet".into(), |end| {
                    format!("{} at frame {}", end.reason, end.frame)
                }),
            ),
        ]
    }
}

/// Each counts once for each car or pair of cars, in each frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct HardImpacts {
    /// Of a car on a wall.
    pub wall: u32,
    /// Between two cars.
    pub car: u32,
}

/// Watches a race, frame by frame.
#[derive(Debug)]
pub struct Meter {
    slots: BTreeMap<BodyId, usize>,
    centres: Vec<Vec3>,
    escaped: BTreeSet<usize>,
    hard_impacts: HardImpacts,
    respawns: usize,
    patches_max: usize,
    top_speed_mps: f32,
    penetrations_mm: Vec<f32>,
    joint_errors_mm: Vec<f32>,
    state_bytes_max: usize,
}

impl Meter {
    /// Starts watching from the race as it is now.
    pub fn new(race: &Race) -> Self {
        let slots =
            race.cars().enumerate().flat_map(|(slot, car)| car.bodies().map(move |id| (id, slot)));
        Self {
            slots: slots.collect(),
            centres: race.cars().map(|car| car.primary().centre_of_mass()).collect(),
            escaped: BTreeSet::new(),
            hard_impacts: HardImpacts::default(),
            respawns: 0,
            patches_max: 0,
            top_speed_mps: 0.0,
            penetrations_mm: Vec::new(),
            joint_errors_mm: Vec::new(),
            state_bytes_max: 0,
        }
    }

    /// Takes in the frame that the race has just stepped.
    pub fn observe(&mut self, race: &Race) -> Result<(), Error> {
        let world = race.world();
        let is_track = |_, collider: &Collider| {
            !collider.def().sensor
                && world.body(collider.body()).is_ok_and(|body| body.kind() == BodyKind::Fixed)
        };
        for (slot, car) in race.cars().enumerate() {
            let centre = car.primary().centre_of_mass();
            let fade_in = (PenaltyPhase::FadingIn, PenaltyPhase::FadingIn.frames());
            if car.penalty().is_some_and(|penalty| (penalty.phase, penalty.frames_left) == fade_in)
            {
                self.respawns += 1;
            } else if world.cast_ray(self.centres[slot], centre, is_track)?.is_some() {
                self.escaped.insert(slot);
            }
            self.centres[slot] = centre;
            self.top_speed_mps = self.top_speed_mps.max(car.speed_mps());
        }
        self.patches_max = self.patches_max.max(race.patches().len());
        self.count_impacts(world)?;
        self.penetrations_mm.push(1e3 * self.penetration_m(world)?);
        self.joint_errors_mm.push(1e3 * joint_error_m(world)?);
        self.state_bytes_max = self.state_bytes_max.max(race.to_bytes()?.len());
        Ok(())
    }

    /// The figures for all frames seen.
    pub fn figures(&self, race: &Race) -> Figures {
        let [p99, max] = [99, 100].map(|percent| percentile(&self.penetrations_mm, percent));
        let breaks = || race.cars().flat_map(|car| car.parts()).filter_map(|part| part.broken);
        let lost = |cause| breaks().filter(|broken| broken.cause == cause).count();
        Figures {
            frames: race.frame().0,
            finished: race.cars().filter(|car| car.finished_at().is_some()).count(),
            escaped: self.escaped.len(),
            hard_impacts: self.hard_impacts,
            shots: race.cars().map(|car| car.shots_fired()).sum(),
            broken: lost(BreakCause::Fatigue),
            overheated: lost(BreakCause::Heat),
            entities_broken: race.entities().filter(|entity| entity.broken_at.is_some()).count(),
            respawns: self.respawns,
            patches_max: self.patches_max,
            top_speed_mps: self.top_speed_mps,
            penetration_mm: Tail99 { p99, max },
            joint_error_mm: Tail95::of(&self.joint_errors_mm),
            state_bytes_max: self.state_bytes_max,
            exact_hash: race.exact_hash().to_string(),
            end: race.end(),
            standings: race.standings(),
        }
    }

    fn slot(&self, collider: &Collider) -> Option<usize> {
        self.slots.get(&collider.body()).copied()
    }

    fn count_impacts(&mut self, world: &World) -> Result<(), Error> {
        let mut pairs = BTreeSet::new();
        for contact in world.contacts().iter().filter(|c| c.closing_speed_mps() > HARD_IMPACT_MPS) {
            let [a, b] =
                contact.colliders.map(|id| world.collider(id).map(|found| self.slot(found)));
            let (a, b) = (a?, b?);
            if a.and(b).is_some() || contact.normal.y.abs() < WALL_NORMAL_Y {
                pairs.insert((a.min(b), a.max(b)));
            }
        }
        for (other, _) in pairs {
            *if other.is_some() {
                &mut self.hard_impacts.car
            } else {
                &mut self.hard_impacts.wall
            } += 1;
        }
        Ok(())
    }

    fn penetration_m(&self, world: &World) -> Result<f32, Error> {
        let mut deepest_m = 0.0_f32;
        let is_solid = |collider: &Collider| {
            collider.is_enabled()
                && !collider.def().sensor
                && world.body(collider.body()).is_ok_and(Body::is_enabled)
        };
        for (id, collider) in world.colliders().filter(|(_, collider)| is_solid(collider)) {
            let Some(slot) = self.slot(collider) else { continue };
            // The track sorts below every slot, and so each pair is measured once.
            let is_other =
                |_: ColliderId, other: &Collider| self.slot(other) < Some(slot) && is_solid(other);
            let overlaps =
                world.overlaps(&collider.def().shape, world.collider_pose(id)?, is_other)?;
            deepest_m = overlaps.iter().map(|overlap| overlap.depth_m).fold(deepest_m, f32::max);
        }
        Ok(deepest_m)
    }
}

/// The widest gap in any joint.
pub(crate) fn joint_error_m(world: &World) -> Result<f32, Error> {
    world.joints().try_fold(0.0_f32, |widest, (id, _)| Ok(widest.max(world.joint_error_m(id)?)))
}
