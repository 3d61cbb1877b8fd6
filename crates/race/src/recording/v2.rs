//! Version 2 of the recording, which is version 1 with fuller terms. These types are frozen: another
//! layout is another version. `docs/formats.md` describes it.

use physics_core::frozen;
use track_collision::frozen::{ManifestId, Sha256Hex};

use super::file;
use super::v1::{Assets, Body, CarId};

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

    #[serde(deny_unknown_fields)]
    pub(super) struct Terms = crate::setup::Terms {
        track: ManifestId,
        cars: Vec<CarId>,
        laps: u8,
        time_limit_s: u32,
        allows_chips: bool,
        match_id: String,
        round_index: u32,
        rescues_cars: bool,
        has_collider_per_piece: bool,
        materials: Vec<Sha256Hex>,
    }
}
