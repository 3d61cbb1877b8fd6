//! Version 1 of the recording, and of the inputs that its hashes cover. These types are frozen:
//! another layout is another version. `docs/formats.md` describes it.

use physics_core::frozen;
use physics_core::frozen::Frozen;
use serde::{Deserialize, Serialize};
use track_collision::frozen::{ManifestId, Sha256Hex};

use super::{assets, file, view};
use crate::setup::Terms as LiveTerms;
use crate::spec::v1::Skill;
use crate::state::v2::RoundEnd;

frozen! {
    #[serde(deny_unknown_fields)]
    pub(super) struct File = file::File {
        format: String,
        version: u32,
        engine_version: String,
        terms: Terms,
        assets: Assets,
        race: Body,
    }


    pub(super) struct CarId = crate::spec::CarId { version: u32, digest: Sha256Hex }

    #[serde(deny_unknown_fields)]
    pub(super) struct Assets = assets::Assets {
        manifest_bytes: u32,
        manifest: Bytes,
        cars: Vec<Bytes>,
        has_registry: bool,
        start: Option<Bytes>,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Body = file::Body {
        first_frame: u32,
        inputs: Vec<Press>,
        hashes: Bytes,
        #[serde(with = "serde_bytes")]
        last_hash: [u8; 32],
        samples: Vec<Sample>,
        marks: Vec<Mark>,
        end: Option<RoundEnd>,
        standings: Vec<Standing>,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Press = file::Press { frame: u32, slot: u8, events: Vec<InputEvent> }

    pub(super) enum InputEvent = crate::input::InputEvent { Skill(skill: Skill), Leave }

    #[serde(deny_unknown_fields)]
    pub(super) struct Sample = view::Sample { frame: u32, cars: Vec<CarSample> }

    #[serde(deny_unknown_fields)]
    pub(super) struct Mark = view::Mark { frame: u32, position: [f32; 3], kind: MarkKind }

    #[serde(rename_all = "snake_case", deny_unknown_fields)]
    pub(super) enum MarkKind = view::MarkKind {
        Hit { slot: u64, speed_mps: f32 },
        PartBroke { slot: u64, part: u64 },
        EntityBroke { index: u64 },
    }

    pub(super) struct Standing = crate::view::Standing {
        place: u64,
        slot: u64,
        status: CarStatus,
        laps: u8,
        progress_m: f64,
        finished_at: Option<u32>,
    }

    #[serde(rename_all = "snake_case")]
    pub(super) enum CarStatus = crate::view::CarStatus { Finished, Quit, Retired, Disabled, Racing }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    track: ManifestId,
    cars: Vec<CarId>,
    laps: u8,
    time_limit_s: u32,
    allows_chips: bool,
    match_id: String,
    round_index: u32,
}

/// No race of this version rescued cars, and its recording names no materials and no layout.
impl Frozen<LiveTerms> for Terms {
    fn freeze(live: &LiveTerms) -> Self {
        let LiveTerms {
            track, cars, laps, time_limit_s, allows_chips, match_id, round_index, ..
        } = live.clone();
        let (track, cars) = (Frozen::freeze(&track), Frozen::freeze(&cars));
        Self { track, cars, laps, time_limit_s, allows_chips, match_id, round_index }
    }

    fn thaw(self) -> LiveTerms {
        let Self { track, cars, laps, time_limit_s, allows_chips, match_id, round_index } = self;
        LiveTerms {
            track: track.thaw(),
            cars: cars.thaw(),
            laps,
            time_limit_s,
            allows_chips,
            match_id,
            round_index,
            rescues_cars: false,
            has_collider_per_piece: false,
            materials: Vec::new(),
        }
    }
}

/// A list without names, as most of a file is these.
#[derive(Serialize, Deserialize)]
pub(super) struct CarSample([f32; 3], [f32; 4], f32, u8, u8, bool);

impl Frozen<view::CarSample> for CarSample {
    fn freeze(live: &view::CarSample) -> Self {
        let view::CarSample { position, rotation, speed_mps, place, laps, is_penalised } = *live;
        Self(position.to_array(), rotation.to_array(), speed_mps, place, laps, is_penalised)
    }

    fn thaw(self) -> view::CarSample {
        let Self(position, rotation, speed_mps, place, laps, is_penalised) = self;
        let (position, rotation) = (position.thaw(), rotation.thaw());
        view::CarSample { position, rotation, speed_mps, place, laps, is_penalised }
    }
}

/// A byte string, and not a list of numbers.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Bytes(#[serde(with = "serde_bytes")] Vec<u8>);

impl Frozen<Vec<u8>> for Bytes {
    fn freeze(live: &Vec<u8>) -> Self {
        Self(live.clone())
    }

    fn thaw(self) -> Vec<u8> {
        self.0
    }
}

/// What a frame's hash covers of the inputs that led to it.
pub(super) fn hashed_inputs(presses: &[file::Press]) -> Vec<u8> {
    let presses = Vec::from_iter(presses.iter().map(Press::freeze));
    serde_cbor::to_vec(&presses).expect("inputs are plain data")
}

#[cfg(test)]
mod tests {
    use physics_core::Frame;

    use super::{file, hashed_inputs};
    use crate::input::Skill::*;
    use crate::input::{Input, InputEvent};

    /// The stored recording cannot show this, as its hashes are checked only by its own physics.
    #[test]
    fn inputs_are_hashed_as_these_bytes() {
        let skills = [Boost, Brake, Jump, Slam, SwerveLeft, SwerveRight, Stabilize, Weapon];
        let events = [Input::skills(skills).events, vec![InputEvent::Leave]].concat();
        assert_eq!(hashed_inputs(&[]), b"\x80");
        assert_eq!(
            hashed_inputs(&[file::Press { frame: Frame(300), slot: 1, events }]),
            b"\x81\xa3\x65frame\x19\x01\x2c\x64slot\x01\x66events\x89\
              \xa1\x65Skill\x65boost\xa1\x65Skill\x65brake\xa1\x65Skill\x64jump\
              \xa1\x65Skill\x64slam\xa1\x65Skill\x6bswerve_left\xa1\x65Skill\x6cswerve_right\
              \xa1\x65Skill\x69stabilize\xa1\x65Skill\x66weapon\x65Leave"
        );
    }
}
