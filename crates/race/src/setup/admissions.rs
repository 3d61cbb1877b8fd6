//! Checks each asset once.

use std::collections::BTreeMap;

use sha2::{Digest as _, Sha256};
use track_collision::{Digest, ManifestId, Options, Track};

use super::{RaceDef, Receipt, Receipts};
use crate::error::Error;
use crate::spec::{CarId, CarSpec};

/// The tracks and cars that a service has admitted, by their content. Bytes that it has seen before
/// are only hashed. It keeps each asset until it is told to [forget](Self::forget) it.
///
/// ```
/// use race::{Admissions, CarSpec, Error, Race, RaceDef};
/// use track_collision::{Fixture, Options};
///
/// let uploaded = Fixture::Loop.track(None)?.manifest().clone();
/// let mut admissions = Admissions::new(Options::default());
/// let track = admissions.admit_track(&uploaded.to_bytes(), uploaded.id())?;
/// let car = admissions.admit_car(&CarSpec::light().to_json())?;
///
/// let mut def = admissions.race_def(track, &[car, car])?;
/// assert!(Race::new(def.clone()).is_ok());
///
/// def.cars[1] = CarSpec::heavy();
/// assert!(matches!(Race::new(def), Err(Error::Receipt { slot: Some(1), .. })));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Admissions {
    options: Options,
    materials: Digest,
    tracks: BTreeMap<Digest, (Receipt, Track)>,
    cars: BTreeMap<Digest, (Receipt, CarSpec)>,
}

impl Admissions {
    /// Holds every asset to these limits and materials.
    pub fn new(options: Options) -> Self {
        Self {
            materials: options.materials.digest(),
            options,
            tracks: BTreeMap::new(),
            cars: BTreeMap::new(),
        }
    }

    /// [Admits](Track::admit) a stored manifest.
    pub fn admit_track(&mut self, bytes: &[u8], expected: ManifestId) -> Result<Receipt, Error> {
        let ManifestId { version, digest } = expected;
        let receipt =
            Receipt { content: content_of(bytes), version, digest, materials: self.materials };
        if self.track(&receipt).is_none() {
            let track = Track::admit(bytes, expected, &self.options)?;
            self.tracks.insert(receipt.content, (receipt, track));
        }
        Ok(receipt)
    }

    /// Admits a car that [names no mesh](CarSpec::from_json).
    pub fn admit_car(&mut self, bytes: &[u8]) -> Result<Receipt, Error> {
        let content = content_of(bytes);
        if let Some(&(receipt, _)) = self.cars.get(&content) {
            return Ok(receipt);
        }
        let car = CarSpec::from_json(bytes, &self.options.materials)?;
        let CarId { version, digest } = car.id();
        let receipt = Receipt { content, version, digest, materials: car.materials_digest() };
        self.cars.insert(content, (receipt, car));
        Ok(receipt)
    }

    /// The track that it gave this receipt for.
    pub fn track(&self, receipt: &Receipt) -> Option<&Track> {
        redeem(&self.tracks, receipt)
    }

    /// The car that it gave this receipt for.
    pub fn car(&self, receipt: &Receipt) -> Option<&CarSpec> {
        redeem(&self.cars, receipt)
    }

    /// A race of assets that it holds, with their [receipts](RaceDef::receipts).
    pub fn race_def(&self, track: Receipt, cars: &[Receipt]) -> Result<RaceDef, Error> {
        let unknown = |receipt: &Receipt| Error::UnknownReceipt(receipt.content);
        let specs = cars.iter().map(|car| self.car(car).cloned().ok_or(unknown(car)));
        let def = RaceDef::new(
            self.track(&track).ok_or(unknown(&track))?.clone(),
            specs.collect::<Result<_, _>>()?,
        );
        Ok(RaceDef { receipts: Some(Receipts { track, cars: cars.into() }), ..def })
    }

    /// Lets go of an asset. Races that use it go on.
    pub fn forget(&mut self, receipt: &Receipt) {
        self.tracks.remove(&receipt.content);
        self.cars.remove(&receipt.content);
    }
}

fn content_of(bytes: &[u8]) -> Digest {
    Digest(Sha256::digest(bytes).into())
}

fn redeem<'a, T>(assets: &'a BTreeMap<Digest, (Receipt, T)>, receipt: &Receipt) -> Option<&'a T> {
    assets.get(&receipt.content).filter(|(given, _)| given == receipt).map(|(_, asset)| asset)
}
