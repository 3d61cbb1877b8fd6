//! The six scenes that budgets are measured on: three landscapes, each with two fleets.

use race::Skill;
use track_collision::Fixture;

use super::{Scene, race};
use crate::Fleet;

macro_rules! scene {
    ($name:literal, $fixture:ident, $fleet:ident) => {
        Scene {
            name: $name,
            about: "Eight cars race in lanes, and use every skill and weapon that they have.",
            frames: 960,
            start: |registry| {
                race(Fixture::$fixture.track(Some(8))?, Fleet::$fleet.cars(8), registry)
            },
            script,
        }
    };
}

impl Scene {
    /// The scenes that budgets are measured on. They have no goldens.
    pub const SIX: [Self; 6] = [
        scene!("snowy-mixed", Snowy, Mixed),
        scene!("snowy-heavy", Snowy, Heavy),
        scene!("urban-mixed", Urban, Mixed),
        scene!("urban-heavy", Urban, Heavy),
        scene!("jungle-mixed", Jungle, Mixed),
        scene!("jungle-heavy", Jungle, Heavy),
    ];
}

/// Each car goes through every skill in 2.5 s, and starts at a place of its own.
fn script(frame: u32, slot: usize) -> Vec<Skill> {
    match (frame + 17 * slot as u32) % 150 {
        0 => vec![Skill::Boost, Skill::Slam],
        25 => vec![Skill::Jump],
        50..60 => vec![Skill::SwerveLeft],
        60..70 => vec![Skill::SwerveRight],
        75 => vec![Skill::Brake],
        100..130 => vec![Skill::Weapon, Skill::Stabilize],
        _ => Vec::new(),
    }
}
