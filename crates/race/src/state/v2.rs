//! Version 2 of a race's part of a saved state. These types are frozen: another layout is another
//! version. `docs/formats.md` describes it.
//!
//! Version 1 is the same without the fields that have a default, so these types read it too.

use arrayvec::ArrayVec;
use physics_core::frozen;
use physics_core::frozen::Frozen;
use serde::{Deserialize, Serialize};
use track_collision::frozen::{PatchDef, Sha256Hex};

frozen! {
    #[serde(deny_unknown_fields)]
    pub(super) struct Game = super::Game {
        cars: Vec<CarState>,
        entities: Vec<Wear>,
        weather: Patches,
        end: Option<RoundEnd>,
        #[serde(default)]
        wreckage: Wreckage,
        #[serde(default)]
        terms: Option<Sha256Hex>,
    }

    #[derive(Default)]
    #[serde(transparent)]
    pub(super) struct Wreckage = super::Wreckage { sites: Vec<Site> }

    #[serde(deny_unknown_fields)]
    pub(super) struct Site = super::Site {
        slot: u64,
        part: u64,
        position: [f32; 3],
        rotation: [f32; 4],
        velocity_mps: [f32; 3],
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct CarState = super::CarState {
        battery: Battery,
        laps: Laps,
        conduct: Conduct,
        stamps: Stamps,
        parts: AtMost<PartState, 16>,
        weapon: WeaponState,
        destructions: u8,
        left_at: Option<u32>,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Laps = super::Laps {
        completed: u8,
        finished_at: Option<u32>,
        checkpoints: u32,
        progress_um: i64,
        position_um: i64,
        last_centre: [f32; 3],
        is_armed: bool,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Conduct = super::Conduct {
        penalty: Option<Penalty>,
        frames_aloft: u8,
        legal_centre: [f32; 3],
        legal_um: i64,
        #[serde(default)]
        headway: Headway,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub(super) struct Headway = super::Headway {
        mark: Option<[f32; 3]>,
        frames: u8,
        trouble_um: Option<i64>,
        retries: u8,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Penalty = super::Penalty {
        cause: PenaltyCause,
        phase: PenaltyPhase,
        frames_left: u8,
        respawn_point: Option<u32>,
    }

    #[serde(rename_all = "snake_case")]
    pub(super) enum PenaltyCause = super::PenaltyCause { KillZone, Fall, OffRoute, Stuck, Overturned, WrongWay }

    #[serde(rename_all = "snake_case")]
    pub(super) enum PenaltyPhase = super::PenaltyPhase { Slowing, FadingOut, FadingIn }

    #[serde(deny_unknown_fields)]
    pub(super) struct Stamps = super::Stamps { left_live_at: Option<u32>, moved_at: Option<u32> }

    #[serde(deny_unknown_fields)]
    pub(super) struct PartState = super::PartState {
        fatigue: f32,
        celsius: f32,
        broken: Option<Break>,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Break = super::Break { frame: u32, cause: BreakCause }

    #[serde(rename_all = "snake_case")]
    pub(super) enum BreakCause = super::BreakCause { Fatigue, Heat, Removed }

    #[serde(deny_unknown_fields)]
    pub(super) struct WeaponState = super::WeaponState {
        phases: AtMost<f32, 8>,
        shots: AtMost<Shot, 8>,
        ready_at: u32,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Shot = super::Shot { is_clear: bool, fatigue: f32, fate: Fate }

    #[serde(rename_all = "snake_case", deny_unknown_fields)]
    pub(super) enum Fate = super::Fate {
        Loose,
        Spread { entity: Option<u32>, position: [f32; 3], normal: [f32; 3] },
        Gone,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Wear = super::Wear { fatigue: f32, broken_at: Option<u32> }

    #[serde(deny_unknown_fields)]
    pub(super) struct Patches = super::Patches {
        credit: u32,
        ordinal: u32,
        active: Vec<WeatherPatch>,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct WeatherPatch = super::WeatherPatch {
        id: u32,
        position: [f32; 3],
        normal: [f32; 3],
        born_at: u32,
        def: PatchDef,
    }

    /// A recording holds this too.
    #[serde(deny_unknown_fields)]
    pub(crate) struct RoundEnd = super::RoundEnd { frame: u32, reason: EndReason }

    #[serde(rename_all = "snake_case")]
    pub(crate) enum EndReason = super::EndReason { Completed, Eliminated, TimeLimit }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Battery {
    remaining_q: u64,
}

/// The power on offer is not stored, as each frame starts by working it out.
impl Frozen<super::Battery> for Battery {
    fn freeze(&super::Battery { remaining_q, available_mw: _ }: &super::Battery) -> Self {
        Self { remaining_q }
    }

    fn thaw(self) -> super::Battery {
        let Self { remaining_q } = self;
        super::Battery { remaining_q, available_mw: 0 }
    }
}

/// A list that is refused if it has more than `N` items. The live list must have the same bound.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct AtMost<T, const N: usize>(ArrayVec<T, N>);

impl<Live, F: Frozen<Live>, const N: usize> Frozen<ArrayVec<Live, N>> for AtMost<F, N> {
    fn freeze(live: &ArrayVec<Live, N>) -> Self {
        Self(live.iter().map(F::freeze).collect())
    }

    fn thaw(self) -> ArrayVec<Live, N> {
        self.0.into_iter().map(F::thaw).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_bytes::ByteBuf;
    use serde_cbor::Value;

    use super::super::Game;

    #[derive(Deserialize)]
    struct Envelope {
        native_bytes: usize,
        game_bytes: usize,
        packed: ByteBuf,
    }

    #[test]
    fn a_game_of_version_1_loses_nothing_in_version_2() {
        fn holds(new: &Value, old: &Value) -> bool {
            match (new, old) {
                (Value::Map(new), Value::Map(old)) => {
                    old.iter().all(|(key, old)| holds(&new[key], old))
                }
                (Value::Array(new), Value::Array(old)) => {
                    new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
                }
                _ => new == old,
            }
        }
        for name in ["race-state-v1", "course-state-v1"] {
            let file = std::fs::read(format!("../../fixtures/formats/{name}.cbor")).unwrap();
            let Envelope { native_bytes, game_bytes, packed } =
                serde_cbor::from_slice(&file).unwrap();
            let parts = lz4_flex::block::decompress(&packed, native_bytes + game_bytes).unwrap();
            let stored = &parts[native_bytes..];
            let game: Game = serde_cbor::from_slice(stored).unwrap();
            let written = serde_cbor::value::to_value(game).unwrap();
            assert!(holds(&written, &serde_cbor::from_slice(stored).unwrap()), "{name}");
        }
    }
}
