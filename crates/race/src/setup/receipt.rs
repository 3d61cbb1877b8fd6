//! Proof that an asset was admitted.

use serde::{Deserialize, Serialize};
use track_collision::Digest;

use super::Terms;
use crate::error::Error;

/// Says that some bytes were [admitted](crate::Admissions) as a track or a car. It is plain data, to
/// store beside them or to send to the service that runs the race. It is not signed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipt {
    /// The SHA-256 of those bytes.
    pub content: Digest,
    /// Of their format.
    pub version: u32,
    /// Of what they mean: that of the [manifest](track_collision::TrackManifest::id), or of the
    /// [car](crate::CarSpec::id).
    pub digest: Digest,
    /// Of the [table](track_collision::MaterialTable::digest) that a track was checked with, or of the part of it that a car uses.
    pub materials: Digest,
}

/// The receipts that a race's assets must match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipts {
    /// For its track.
    pub track: Receipt,
    /// By slot.
    pub cars: Vec<Receipt>,
}

impl Receipts {
    pub(super) fn check(&self, Terms { track, cars, materials, .. }: &Terms) -> Result<(), Error> {
        if self.cars.len() != cars.len() {
            return Err(Error::ReceiptCount { receipts: self.cars.len(), cars: cars.len() });
        }
        let slots =
            cars.iter().enumerate().map(|(slot, car)| (Some(slot), car.version, car.digest));
        let assets = [(None, track.version, track.digest)].into_iter().chain(slots).zip(materials);
        for (((slot, version, digest), &materials), receipt) in
            assets.zip([&self.track].into_iter().chain(&self.cars))
        {
            let fields = [
                ("version", version == receipt.version),
                ("digest", digest == receipt.digest),
                ("table of materials", materials == receipt.materials),
            ];
            if let Some((field, _)) = fields.into_iter().find(|(_, is_same)| !is_same) {
                return Err(Error::Receipt { slot, field });
            }
        }
        Ok(())
    }
}
