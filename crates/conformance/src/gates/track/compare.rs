//! Drives a case on the uncut course and on a cut one, from starts a micrometre apart.

use physics_core::{Pose, Quat, Vec3};
use race::CarSpec;

use super::course::{Course, Cut, Normals, angle_deg};
use super::drive::{CLEARANCE_M, Rig, Run, Sample};
use crate::Error;
use crate::gates::{Depth, Figure, Limit};
use crate::stats::percentile;

/// Both sides share their frames until this long before the first seam or wall.
const LEAD_FRAMES: usize = 20;
/// Two runs agree while they are within both of these.
const DRIFT_M: f32 = 0.02;
const DRIFT_DEG: f32 = 1.0;
/// A frame with a wider gap in a joint counts as a rejected trial.
const REJECTED_JOINT_ERROR_M: f32 = 0.0002;

/// What a case is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// Riding a straight wall, where every patch of a pair must lie in one plane.
    Wall,
    /// Following a wall that bends or ends.
    Turn,
    /// Crossing seams in the ground, until the first wall.
    Seam,
    /// Running along a seam.
    AlongSeam,
    /// Meeting no seam, so that every bit must match.
    NoSeam,
}

#[derive(Debug, Clone)]
pub(super) struct Comparison {
    pub(super) aim: Aim,
    pub(super) course: Course,
    pub(super) car: CarSpec,
    /// Its x and z.
    pub(super) start: [f32; 2],
    /// Towards +X, from −Z.
    pub(super) heading_deg: f32,
    pub(super) side_g: f32,
}

impl Comparison {
    /// The figures for each cut.
    pub(super) fn run(&self, depth: Depth, cuts: &[Cut]) -> Result<Vec<Vec<Figure>>, Error> {
        let (speed_mps, frames, most_um) = match (depth, self.aim) {
            (Depth::Short, Aim::NoSeam) => (2.0, 180, 2_i8),
            (Depth::Full, Aim::NoSeam) => (2.0, 180, 4),
            (Depth::Short, _) => (2.0, 240, 2),
            (Depth::Full, _) => (6.0, 600, 4),
        };
        let (normals, uncut) = (Normals::of(self.course), Cut::Uncut.colliders(self.course)?);
        let start = |offset_um: i8| {
            let position =
                Vec3::new(self.start[0] + f32::from(offset_um) * 1e-6, CLEARANCE_M, self.start[1]);
            let pose =
                Pose::from_parts(position, Quat::from_rotation_y(-self.heading_deg.to_radians()));
            Rig::new(&self.car, pose)?
                .driven(speed_mps, self.car.torque_nm(), self.side_g)?
                .on(&uncut)
        };
        let scout = start(0)?.run(self.course, &normals, frames)?.samples;
        let first_event = scout.iter().position(|sample| sample.is_on_seam || sample.is_on_wall);
        let shared = first_event
            .filter(|_| self.aim != Aim::NoSeam)
            .unwrap_or(0)
            .saturating_sub(LEAD_FRAMES);
        let mut warm: Vec<Rig> = (-most_um..=most_um).map(start).collect::<Result<_, _>>()?;
        warm.iter_mut().try_for_each(|rig| rig.run(self.course, &normals, shared).map(drop))?;

        let ensemble = |cut: Cut, rigs: &[Rig]| {
            let colliders = cut.colliders(self.course)?;
            rigs.iter()
                .map(|rig| rig.on(&colliders)?.run(self.course, &normals, frames - shared))
                .collect::<Result<Vec<_>, _>>()
        };
        let baseline = ensemble(Cut::Uncut, &warm)?;
        let judge = |&cut: &Cut| {
            Ok(self.judge(&baseline, &ensemble(cut, &warm)?, &ensemble(cut, &warm[..1])?[0]))
        };
        cuts.iter().map(judge).collect()
    }

    fn judge(&self, baseline: &[Run], runs: &[Run], replay: &Run) -> Vec<Figure> {
        let all = || baseline.iter().chain(runs);
        let on_track = all().map(|run| run.samples.len()).min().unwrap_or(0);
        let first_wall =
            all().filter_map(|run| run.samples.iter().position(|sample| sample.is_on_wall)).min();
        let is_ground = !matches!(self.aim, Aim::Wall | Aim::Turn);
        let end = first_wall.filter(|_| is_ground).unwrap_or(on_track).min(on_track);
        let samples = || runs.iter().flat_map(|run| &run.samples[..end]);
        let deviations =
            runs.iter().flat_map(|run| &run.deviations_deg).filter(|(frame, _)| *frame < end);

        let mut figures = vec![
            ("frames on the track", on_track as f32, Limit::AtLeast(60.0)),
            (
                "normal deviation P95, °",
                percentile(&Vec::from_iter(deviations.map(|found| found.1)), 95),
                Limit::AtMost(3.0),
            ),
            (
                "penetration, mm",
                1e3 * most(samples().map(|sample| sample.penetration_m)),
                Limit::AtMost(2.0),
            ),
            (
                "rejected trials",
                rejected(runs, on_track),
                Limit::AtMost(self.rejection_limit(rejected(baseline, on_track))),
            ),
            (
                "frames that differ in a replay",
                differing(&runs[0].samples, &replay.samples),
                Limit::AtMost(0.0),
            ),
        ];
        if let Some(from) = first_wall.filter(|&from| from < on_track) {
            let lift_m = most(
                runs.iter()
                    .flat_map(|run| &run.samples[from..on_track])
                    .map(|sample| sample.lift_m),
            );
            figures.push(("lift from walls, mm", 1e3 * lift_m, Limit::AtMost(10.0)));
        }
        if self.aim != Aim::Turn && self.course != Course::Ramp {
            let spread_deg = most(samples().map(|sample| sample.spread_deg));
            figures.push(("angle between patches, °", spread_deg, Limit::AtMost(3.0)));
        }
        if self.aim == Aim::NoSeam {
            let clear = all()
                .filter_map(|run| run.samples[..end].iter().position(|s| s.is_on_seam))
                .min()
                .unwrap_or(end);
            let pairs = baseline
                .iter()
                .zip(runs)
                .map(|(a, b)| differing(&a.samples[..end], &b.samples[..end]));
            figures.push(("frames without a seam", clear as f32, Limit::AtLeast(60.0)));
            figures.push(("frames that differ without a seam", most(pairs), Limit::AtMost(0.0)));
        } else {
            let touches = samples()
                .filter(|sample| if is_ground { sample.is_on_seam } else { sample.is_on_wall });
            figures.push((
                "frames on the seam or wall",
                (touches.count() / runs.len()) as f32,
                Limit::AtLeast(1.0),
            ));
            figures.extend(drift(baseline, runs, end));
        }
        figures
    }

    fn rejection_limit(&self, baseline: f32) -> f32 {
        if self.aim == Aim::AlongSeam { 8.0 } else { (1.6 * baseline).max(1.0) }
    }
}

/// How far the cut course moves the car, for as long as the baseline's own runs agree.
fn drift(baseline: &[Run], runs: &[Run], end: usize) -> [Figure; 3] {
    let apart =
        |a: &Sample, b: &Sample| (a.position.distance(b.position), angle_deg(a.heading, b.heading));
    let spreads = |frame: &usize| {
        let pairs = baseline.iter().flat_map(|a| baseline.iter().map(move |b| (a, b)));
        pairs
            .map(|(a, b)| apart(&a.samples[*frame], &b.samples[*frame]))
            .any(|(m, deg)| m > DRIFT_M || deg > DRIFT_DEG)
    };
    let horizon = (0..end).find(spreads).unwrap_or(end);
    let drifts = || {
        baseline
            .iter()
            .zip(runs)
            .flat_map(|(a, b)| (0..horizon).map(|at| apart(&a.samples[at], &b.samples[at])))
    };
    [
        ("horizon, frames", horizon as f32, Limit::AtLeast(LEAD_FRAMES as f32)),
        (
            "position drift, mm",
            1e3 * most(drifts().map(|drift| drift.0)),
            Limit::AtMost(1e3 * DRIFT_M),
        ),
        ("yaw drift, °", most(drifts().map(|drift| drift.1)), Limit::AtMost(DRIFT_DEG)),
    ]
}

fn rejected(runs: &[Run], end: usize) -> f32 {
    most(runs.iter().map(|run| {
        run.samples[..end].iter().filter(|s| s.joint_error_m > REJECTED_JOINT_ERROR_M).count()
            as f32
    }))
}

fn differing(a: &[Sample], b: &[Sample]) -> f32 {
    (a.iter().zip(b).filter(|(a, b)| a.hash != b.hash).count() + a.len().abs_diff(b.len())) as f32
}

fn most(figures: impl Iterator<Item = f32>) -> f32 {
    figures.fold(0.0, f32::max)
}
