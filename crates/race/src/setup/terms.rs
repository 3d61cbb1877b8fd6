//! All that decides a race, besides its state and its inputs.

use track_collision::{Digest, Layout, ManifestId};

use super::{Goal, RaceDef};
use crate::spec::{CarId, CarSpec};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Terms {
    pub(crate) track: ManifestId,
    pub(crate) cars: Vec<CarId>,
    pub(crate) laps: u8,
    pub(crate) time_limit_s: u32,
    pub(crate) allows_chips: bool,
    pub(crate) match_id: String,
    pub(crate) round_index: u32,
    pub(crate) rescues_cars: bool,
    pub(crate) has_collider_per_piece: bool,
    /// Of the track's table, and then of what each car is made of. A recording of version 1 does not say.
    pub(crate) materials: Vec<Digest>,
}

impl Terms {
    pub(super) fn new(def: &RaceDef, goal: &Goal) -> Self {
        let RaceDef {
            ref track,
            ref cars,
            laps: _,
            time_limit_s,
            ref match_id,
            round_index,
            allows_chips,
            rescues_cars,
            registry: _,
            receipts: _,
        } = *def;
        let materials = [track.materials().digest()]
            .into_iter()
            .chain(cars.iter().map(CarSpec::materials_digest));
        Self {
            track: track.manifest().id(),
            cars: cars.iter().map(CarSpec::id).collect(),
            laps: goal.laps,
            time_limit_s,
            allows_chips,
            match_id: match_id.clone(),
            round_index,
            rescues_cars,
            has_collider_per_piece: track.layout() == Layout::PerPiece,
            materials: materials.collect(),
        }
    }

    /// Saved states hold it, so `docs/formats.md` fixes its values and their order.
    pub(crate) fn digest(&self) -> Digest {
        let Self {
            track,
            cars,
            laps,
            time_limit_s,
            allows_chips,
            match_id,
            round_index,
            rescues_cars,
            has_collider_per_piece,
            materials,
        } = self;
        let cars = Vec::from_iter(cars.iter().map(|car| (car.version, car.digest.to_string())));
        let materials = Vec::from_iter(materials.iter().map(Digest::to_string));
        let rules = (laps, time_limit_s, allows_chips, rescues_cars);
        let track = (track.version, track.digest.to_string(), has_collider_per_piece);
        Digest::of_values(&(track, cars, materials, rules, match_id, round_index))
    }

    /// The first that is not the same.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let terms = [
            ("track", self.track == other.track),
            ("list of cars", self.cars == other.cars),
            ("table of materials", self.materials == other.materials),
            ("layout of colliders", self.has_collider_per_piece == other.has_collider_per_piece),
            ("number of laps", self.laps == other.laps),
            ("time limit", self.time_limit_s == other.time_limit_s),
            ("rule on chips", self.allows_chips == other.allows_chips),
            ("rule on rescues", self.rescues_cars == other.rescues_cars),
            ("match or round", self.digest() == other.digest()),
        ];
        terms.into_iter().find(|(_, is_same)| !is_same).map(|(term, _)| term)
    }
}
