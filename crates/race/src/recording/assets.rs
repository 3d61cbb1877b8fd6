//! All that it takes to set a recording's race up again.

use track_collision::{Options, Track};

use super::RecordingError;
use super::error::at_most;
use crate::error::Error;
use crate::race::Race;
use crate::setup::{RaceDef, Terms};
use crate::spec::CarSpec;

/// LZ4 cannot do better than this.
const MAX_PACKING_RATIO: usize = 255;

/// The track and the cars themselves.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Assets {
    pub(super) manifest_bytes: u32,
    /// One LZ4 block.
    pub(super) manifest: Vec<u8>,
    pub(super) cars: Vec<Vec<u8>>,
    /// Whether its states name the track's meshes, or hold them.
    pub(super) has_registry: bool,
    /// The state that it starts from, unless that is the grid.
    pub(super) start: Option<Vec<u8>>,
}

impl Assets {
    pub(super) fn of(race: &Race) -> Result<Self, Error> {
        let def = &race.setup.def;
        let is_on_grid = race.exact_hash() == Race::new(def.clone())?.exact_hash();
        let manifest = def.track.manifest().to_bytes();
        Ok(Self {
            manifest_bytes: manifest.len().try_into().unwrap_or(u32::MAX),
            manifest: lz4_flex::block::compress(&manifest),
            cars: def.cars.iter().map(CarSpec::to_json).collect(),
            has_registry: def.registry.is_some(),
            start: (!is_on_grid).then(|| race.to_bytes()).transpose()?,
        })
    }

    pub(super) fn admit(
        &self,
        (terms, version): (&Terms, u32),
        options: &Options,
    ) -> Result<RaceDef, RecordingError> {
        let options = options.clone().with_limits(options.limits.for_ribbons());
        let track =
            Track::admit(&self.unpack(&options)?, terms.track, &options).map_err(Error::from)?;
        let admit = if version == 1 { CarSpec::admit_as_raced } else { CarSpec::admit };
        let cars =
            self.cars.iter().zip(&terms.cars).map(|(car, &id)| admit(car, id, &options.materials));
        let def = RaceDef::new(track, cars.collect::<Result<_, _>>().map_err(Error::from)?);
        let Terms { laps, time_limit_s, allows_chips, match_id, round_index, rescues_cars, .. } =
            terms.clone();
        let registry = def.registry.filter(|_| self.has_registry);
        Ok(RaceDef {
            laps,
            time_limit_s,
            allows_chips,
            match_id,
            round_index,
            rescues_cars,
            registry,
            ..def
        })
    }

    fn unpack(&self, options: &Options) -> Result<Vec<u8>, RecordingError> {
        let bytes = self.manifest_bytes as usize;
        at_most(
            "bytes of track",
            bytes,
            options.limits.file_bytes.try_into().unwrap_or(usize::MAX),
        )?;
        let could_be = bytes / MAX_PACKING_RATIO <= self.manifest.len();
        let unpacked = could_be.then(|| lz4_flex::block::decompress(&self.manifest, bytes).ok());
        unpacked.flatten().ok_or(RecordingError::Malformed("its track cannot be unpacked".into()))
    }

    pub(super) fn car_count(&self) -> usize {
        self.cars.len()
    }
}
