//! What a recording keeps for those who only watch it.

use std::collections::BTreeSet;

use physics_core::{Frame, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::race::Race;
use crate::view::{Party, StepOutput};

/// A hit is marked if it closes faster than this, which a landing on the grid does not.
const MARKED_MPS: f32 = 1.5;

/// The cars in one frame.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Sample {
    /// Which one.
    pub frame: Frame,
    /// By slot.
    pub cars: Vec<CarSample>,
}

/// One car in a [`Sample`]. It serialises as a list of its fields, in order.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "Fields", into = "Fields")]
#[non_exhaustive]
pub struct CarSample {
    /// Of its primary body.
    pub position: Vec3,
    /// Of its primary body.
    pub rotation: Quat,
    /// In any direction.
    pub speed_mps: f32,
    /// In the standings, from 1.
    pub place: u8,
    /// How many it has completed.
    pub laps: u8,
    /// Whether it has a [`Penalty`](crate::Penalty).
    pub is_penalised: bool,
}

type Fields = (Vec3, Quat, f32, u8, u8, bool);

impl From<Fields> for CarSample {
    fn from((position, rotation, speed_mps, place, laps, is_penalised): Fields) -> Self {
        Self { position, rotation, speed_mps, place, laps, is_penalised }
    }
}

impl From<CarSample> for Fields {
    fn from(car: CarSample) -> Self {
        (car.position, car.rotation, car.speed_mps, car.place, car.laps, car.is_penalised)
    }
}

impl Sample {
    pub(super) fn of(race: &Race) -> Self {
        let mut standings = race.standings();
        standings.sort_unstable_by_key(|standing| standing.slot);
        let cars = race.cars().zip(standings).map(|(car, standing)| CarSample {
            position: car.primary().pose().translation,
            rotation: car.primary().pose().rotation,
            speed_mps: if car.is_retired() { 0.0 } else { car.speed_mps() },
            place: standing.place as u8,
            laps: standing.laps,
            is_penalised: car.penalty().is_some(),
        });
        Self { frame: race.frame(), cars: cars.collect() }
    }
}

/// Something that happened, for a viewer to point out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mark {
    /// When.
    pub frame: Frame,
    /// Where.
    pub position: Vec3,
    /// What.
    pub kind: MarkKind,
}

/// What a [`Mark`] is for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum MarkKind {
    /// The car in this slot took a hit of over 1.5 m/s. Only its hardest in a frame is marked.
    Hit { slot: usize, speed_mps: f32 },
    /// The car in this slot lost the part with this index.
    PartBroke { slot: usize, part: usize },
    /// The entity with this index broke.
    EntityBroke { index: usize },
}

impl Mark {
    pub(super) fn all_in(output: &StepOutput) -> Vec<Self> {
        let mark = |position, kind| Self { frame: output.frame, position, kind };
        let mut hits = Vec::from_iter(
            output.collisions.iter().filter(|hit| hit.relative_speed_mps > MARKED_MPS),
        );
        hits.sort_by(|a, b| b.relative_speed_mps.total_cmp(&a.relative_speed_mps));

        let (mut marks, mut marked) = (Vec::new(), BTreeSet::new());
        for (hit, party) in
            hits.into_iter().flat_map(|hit| hit.parties.iter().map(move |party| (hit, party)))
        {
            if let Party::Car { slot, .. } = *party
                && marked.insert(slot)
            {
                marks.push(mark(
                    hit.point,
                    MarkKind::Hit { slot, speed_mps: hit.relative_speed_mps },
                ));
            }
        }
        for broken in output.fragments.iter().filter(|broken| broken.frame == output.frame) {
            marks.extend(match broken.owner {
                Party::Car { slot, part } => Some(mark(
                    output.vehicles[slot].pose.translation,
                    MarkKind::PartBroke { slot, part },
                )),
                Party::Entity(index) => Some(mark(
                    output.entities[index].pose.translation,
                    MarkKind::EntityBroke { index },
                )),
                Party::Track(_) | Party::Shot { .. } => None,
            });
        }
        marks
    }
}
