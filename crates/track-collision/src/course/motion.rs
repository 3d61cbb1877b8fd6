//! An entity's schedule, which depends on the frame's number alone.

use std::f32::consts::TAU;

use physics_core::{FRAMES_PER_SECOND, Frame, Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{CourseFault, require, within};

/// A day.
const MAX_PERIOD_MS: f32 = 86_400_000.0;

/// How an entity goes out from where it was placed, and back. It slides, turns, or does both.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Motion {
    /// From 500 to a day. It is rounded to whole frames.
    pub period_ms: f64,
    /// How far into its period it starts.
    pub phase_offset_ms: f64,
    /// How it gets from one end to the other.
    pub curve: MotionCurve,
    /// How far it slides, in its own axes as placed. Up to 20 m.
    pub amplitude_m: Vec3,
    /// How it turns, if it does.
    pub turn: Option<Turn>,
}

/// How a [`Motion`] gets from one end to the other.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum MotionCurve {
    /// Smoothly.
    Sin,
    /// At a steady speed.
    Linear,
    /// At once, without passing what lies between.
    Step {
        /// The share of each period that it spends at the far end, from 0 to 1.
        open_duration_ratio: f64,
    },
}

/// The turning part of a [`Motion`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Turn {
    /// Through the entity's origin, in its own axes. Of any length but 0.
    pub axis: Vec3,
    /// From 1 to 360. At 360 it goes round and round, at a steady speed.
    pub amplitude_deg: f32,
}

impl Motion {
    /// It slides smoothly.
    pub fn sliding(period_ms: f64, amplitude_m: Vec3) -> Self {
        Self { period_ms, phase_offset_ms: 0.0, curve: MotionCurve::Sin, amplitude_m, turn: None }
    }

    /// It turns smoothly.
    pub fn turning(period_ms: f64, axis: Vec3, amplitude_deg: f32) -> Self {
        Self { turn: Some(Turn { axis, amplitude_deg }), ..Self::sliding(period_ms, Vec3::ZERO) }
    }

    /// Sets [`curve`](Self::curve).
    pub fn with_curve(self, curve: MotionCurve) -> Self {
        Self { curve, ..self }
    }

    /// Its period, as it is kept.
    pub fn period_frames(&self) -> u32 {
        frames(self.period_ms).max(2)
    }

    /// Where it has taken its entity by a frame, in the entity's axes as placed.
    pub fn offset_at(&self, frame: Frame) -> Pose {
        let period = self.period_frames();
        let start = frames(self.phase_offset_ms.rem_euclid(self.period_ms));
        let at = ((u64::from(frame.0) + u64::from(start)) % u64::from(period)) as u32;
        let cycles = at as f32 / period as f32;
        let share = match self.curve {
            MotionCurve::Sin => (1.0 - libm::cosf(TAU * cycles)) / 2.0,
            MotionCurve::Linear => 1.0 - (2.0 * cycles - 1.0).abs(),
            MotionCurve::Step { open_duration_ratio: ratio } => {
                let dwell = ((f64::from(period) * ratio).round() as u32).clamp(1, period - 1);
                let opens = (period - dwell) / 2;
                f32::from((opens..opens + dwell).contains(&at))
            }
        };
        let rotation = self.turn.map_or(Quat::IDENTITY, |Turn { axis, amplitude_deg }| {
            let share = if amplitude_deg == 360.0 { cycles } else { share };
            Quat::from_axis_angle(axis.normalize_or_zero(), amplitude_deg.to_radians() * share)
        });
        Pose::from_parts(self.amplitude_m * share, rotation)
    }

    pub(super) fn check(&self) -> Result<(), CourseFault> {
        within("period_ms", self.period_ms as f32, 500.0..=MAX_PERIOD_MS)?;
        require(self.phase_offset_ms.is_finite(), "phase_offset_ms must be finite")?;
        within("the length of amplitude_m", self.amplitude_m.length(), 0.0..=20.0)?;
        if let MotionCurve::Step { open_duration_ratio } = self.curve {
            within("open_duration_ratio", open_duration_ratio as f32, 0.0..=1.0)?;
        }
        let Some(Turn { axis, amplitude_deg }) = self.turn else {
            let slides = self.amplitude_m != Vec3::ZERO;
            return require(slides, "it needs an amplitude_m, a rotation, or both");
        };
        require(axis.normalize_or_zero().is_normalized(), "rotation_axis has no direction")?;
        within("rotation_amplitude_deg", amplitude_deg, 1.0..=360.0)
    }
}

fn frames(milliseconds: f64) -> u32 {
    (milliseconds * f64::from(FRAMES_PER_SECOND) / 1e3).round() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rise_m(curve: MotionCurve, phase_offset_ms: f64, frame: u32) -> f32 {
        let lift = Motion { phase_offset_ms, curve, ..Motion::sliding(2000.0, Vec3::Y * 0.4) };
        lift.offset_at(Frame(frame)).translation.y
    }

    #[test]
    fn a_lift_matches_its_worked_figures() {
        assert!((rise_m(MotionCurve::Linear, 0.0, 15) - 0.1).abs() < 1e-6);
        assert!((rise_m(MotionCurve::Sin, 0.0, 15) - 0.058_58).abs() < 1e-5);
        let step = MotionCurve::Step { open_duration_ratio: 0.25 };
        let up = (0..120).filter(|&frame| rise_m(step, 0.0, frame) == 0.4);
        assert_eq!(Vec::from_iter(up), Vec::from_iter(45..=74));
    }

    #[test]
    fn a_negative_offset_counts_back_from_the_end_of_the_period() {
        assert_eq!(rise_m(MotionCurve::Sin, -2250.0, 30), rise_m(MotionCurve::Sin, 0.0, 15));
    }

    #[test]
    fn a_full_turn_keeps_going_and_a_lesser_one_comes_back() {
        let x_after = |amplitude_deg| {
            Motion::turning(2000.0, Vec3::Y * 3.0, amplitude_deg).offset_at(Frame(90)) * Vec3::X
        };
        assert!(x_after(360.0).distance(Vec3::Z) < 1e-6);
        assert!(x_after(180.0).distance(Vec3::NEG_Z) < 1e-6);
    }
}
