//! What a race says of itself, for sound and scores.

use physics_core::{Frame, Vec3};
use race::{CarStatus, RoundEnd};
use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::JsStandings;
use crate::boundary::{Result, write};

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/** How a car's race is going. */
export type CarStatus = "racing" | "finished" | "quit" | "retired" | "disabled";
/** When and why a race ended. */
export interface RoundEnd { frame: number; reason: "completed" | "eliminated" | "time_limit" }
"#;

/// What a frame gives out.
#[derive(Serialize, Tsify)]
pub struct StepOutput {
    /// How many steps the race has now taken.
    #[tsify(type = "number")]
    frame: Frame,
    /// One for each pair of things that began to touch.
    collisions: Vec<Collision>,
    end: Option<RoundEnd>,
}

/// Two things went from not touching to touching.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct Collision {
    parties: [Party; 2],
    point: Vec3,
    /// From the first party to the second.
    normal: Vec3,
    relative_speed_mps: f32,
    impact_energy_j: f32,
}

/// Something that can collide, or break.
#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Party {
    Track { material: String },
    Entity { index: usize },
    Car { slot: usize, part: usize },
    Shot { slot: usize, index: usize },
}

/// One car's line in the standings.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(super) struct Standing {
    /// From 1.
    place: usize,
    slot: usize,
    status: CarStatus,
    /// How many it has completed.
    laps: u8,
    /// The furthest that it has got along the route since then.
    progress_m: f64,
    /// The frame in which it completed its last lap.
    finished_at: Option<u32>,
}

impl StepOutput {
    pub(crate) fn of(output: &race::StepOutput) -> Self {
        let collisions = output.collisions.iter().map(|hit| Collision {
            parties: hit.parties.each_ref().map(Party::of),
            point: hit.point,
            normal: hit.normal,
            relative_speed_mps: hit.relative_speed_mps,
            impact_energy_j: hit.impact_energy_j,
        });
        Self { frame: output.frame, collisions: collisions.collect(), end: output.end }
    }
}

impl Party {
    pub(super) fn of(party: &race::Party) -> Self {
        match *party {
            race::Party::Track(ref region) => Self::Track { material: region.material.clone() },
            race::Party::Entity(index) => Self::Entity { index },
            race::Party::Car { slot, part } => Self::Car { slot, part },
            race::Party::Shot { slot, index } => Self::Shot { slot, index },
            _ => unreachable!("this crate is built with the race that it lists the parties of"),
        }
    }
}

impl Standing {
    pub(super) fn of(
        &race::Standing { place, slot, status, laps, progress_m, finished_at, .. }: &race::Standing,
    ) -> Self {
        Self {
            place,
            slot,
            status,
            laps,
            progress_m,
            finished_at: finished_at.map(|frame| frame.0),
        }
    }
}

pub(super) fn standings(all: &[race::Standing]) -> Result<JsStandings> {
    write(&Vec::from_iter(all.iter().map(Standing::of)))
}
