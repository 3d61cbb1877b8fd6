//! Rain and snow leave patches, at places that every peer works out alike.

mod exposure;
mod patch;

use physics_core::{FRAMES_PER_SECOND, Frame, StateHasher, Surface, Vec3};
use sha2::{Digest as _, Sha256};
use track_collision::PatchDef;

pub use patch::WeatherPatch;

use crate::Error;
use crate::scenery::Solid;
use crate::stage::Stage;

/// The most weather patches at one time.
pub const MAX_PATCHES: usize = 50;
/// Each frame earns the rate per minute, so this much credit buys one patch.
const PRICE: u32 = 60 * FRAMES_PER_SECOND;
/// If this many cells are all empty, the patch is lost.
const ATTEMPTS: u32 = 8;

/// Decides where a race's patches fall.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Seed(pub(crate) u32);

impl Seed {
    pub(crate) fn new(match_id: &str, round_index: u32, track_digest: &str) -> Self {
        Self(words(format!("{match_id}\0{round_index}\0{track_digest}").as_bytes())[0])
    }

    fn cell(self, ordinal: u32, frame: Frame, attempt: u32) -> [u32; 2] {
        words([self.0, ordinal, frame.0, attempt].map(u32::to_le_bytes).as_flattened())
            .map(|word| word % exposure::CELLS)
    }
}

/// The start of a SHA-256.
fn words(bytes: &[u8]) -> [u32; 2] {
    let hash = Sha256::digest(bytes);
    [0, 1].map(|at| u32::from_le_bytes(hash.as_chunks().0[at]))
}

#[derive(Debug, Clone)]
pub(crate) struct Patches {
    pub(crate) credit: u32,
    /// The next patch's id.
    pub(crate) ordinal: u32,
    /// In order of id.
    pub(crate) active: Vec<WeatherPatch>,
}

impl Patches {
    /// If anything falls, the first patch comes at once.
    pub(crate) fn new(def: Option<PatchDef>) -> Self {
        let falls = def.is_some_and(|def| def.spawn_rate_per_min > 0);
        Self { credit: if falls { PRICE } else { 0 }, ordinal: 0, active: Vec::new() }
    }

    /// Takes the next id, whether or not there is room for the patch.
    pub(crate) fn add(&mut self, place: Option<(Vec3, Vec3)>, born_at: Frame, def: PatchDef) {
        let place = place.filter(|_| self.active.len() < MAX_PATCHES && self.ordinal < u32::MAX);
        let patch =
            |(position, normal)| WeatherPatch { id: self.ordinal, position, normal, born_at, def };
        self.active.extend(place.map(patch));
        self.ordinal = self.ordinal.saturating_add(1);
    }

    /// The one that a wheel feels, where it touches a solid whose normal there is `normal`.
    pub(crate) fn under(&self, solid: &Solid, point: Vec3, normal: Vec3) -> Option<&PatchDef> {
        let mut settled = self.active.iter().take_while(|_| solid.is_ground);
        Some(&settled.find(|patch| patch.covers(point, normal))?.def)
    }

    /// A solid's surface, as a wheel feels it there.
    pub(crate) fn surface(&self, solid: &Solid, point: Vec3, normal: Vec3) -> Surface {
        let mut surface = solid.surface;
        surface.friction *=
            self.under(solid, point, normal).map_or(1.0, |def| def.friction_modifier);
        surface
    }

    pub(crate) fn is_sound(&self, def: Option<PatchDef>, now: Frame) -> bool {
        let rate = def.map_or(0, |def| def.spawn_rate_per_min);
        let earned = u64::from(now.0) * u64::from(rate);
        let credit = if rate == 0 {
            0
        } else {
            (earned + u64::from(PRICE - rate)) % u64::from(PRICE) + u64::from(rate)
        };
        u64::from(self.credit) == credit
            && self.active.len() <= MAX_PATCHES
            && self
                .active
                .iter()
                .map(|patch| patch.id)
                .chain([self.ordinal])
                .is_sorted_by(|a, b| a < b)
            && self.active.iter().all(|patch| {
                patch.def.check().is_ok()
                    && patch.is_placed_soundly()
                    && (patch.born_at..=patch.expires_at()).contains(&now)
            })
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let Self { credit, ordinal, active } = self;
        hasher.integer((*credit).into()).integer((*ordinal).into()).integer(active.len() as u64);
        active.iter().for_each(|patch| patch.hash(hasher));
    }
}

/// Drops the patches that have expired, and adds one if it is due.
pub(crate) fn advance(Stage { setup, world, weather, .. }: &mut Stage) -> Result<(), Error> {
    let now = world.frame();
    weather.active.retain(|patch| now < patch.expires_at());
    let Some(def) = setup.def.track.course().weather.patches else { return Ok(()) };
    if weather.credit >= PRICE {
        weather.credit -= PRICE;
        let cells = (0..ATTEMPTS).map(|attempt| setup.seed.cell(weather.ordinal, now, attempt));
        let place =
            cells.filter_map(|cell| exposure::surface(setup, world, cell).transpose()).next();
        weather.add(place.transpose()?, now, def);
    }
    weather.credit += def.spawn_rate_per_min;
    Ok(())
}

#[cfg(test)]
mod tests {
    use track_collision::{MaterialTable, Weather, WeatherKind};

    use super::*;

    #[test]
    fn a_seed_and_its_first_cell_match_their_worked_figures() {
        let seed = Seed::new("m1", 0, "abc");
        assert_eq!((seed, seed.cell(0, Frame(0), 0)), (Seed(1_233_906_190), [63, 55]));
    }

    #[test]
    fn rubber_on_wet_asphalt_matches_its_worked_figures() {
        let table = MaterialTable::default();
        let [rubber, asphalt] = ["rubber", "asphalt"].map(|name| table.find(name).unwrap().1);
        let (mut patches, road) = (Patches::new(None), Solid::ground(asphalt.surface));
        for kind in [WeatherKind::Rain, WeatherKind::Snow] {
            patches.add(Some((Vec3::ZERO, Vec3::Y)), Frame(0), Weather::new(kind).patches.unwrap());
        }
        let friction =
            |x| rubber.surface.friction_with(&patches.surface(&road, Vec3::X * x, Vec3::Y));
        assert!((friction(0.0) - 0.876_25).abs() < 1e-6 && (friction(1.0) - 1.025).abs() < 1e-6);
        let wet = patches.under(&road, Vec3::ZERO, Vec3::Y).unwrap().rolling_modifier;
        assert!((rubber.rolling_resistance * asphalt.rolling_resistance * wet - 1.8).abs() < 1e-6);
    }
}
