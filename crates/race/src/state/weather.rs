//! The patches that rain and snow have left, and when the next is due.

use physics_core::{FRAMES_PER_SECOND, Frame, StateHasher, Surface, Vec3};
use track_collision::PatchDef;

use super::WeatherPatch;
use crate::error::Error;
use crate::limits::MAX_PATCHES;
use crate::setup::Solid;

/// Each frame earns the rate per minute, so this much credit buys one patch.
const PRICE: u32 = 60 * FRAMES_PER_SECOND;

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

    /// Drops the patches that have expired, and adds one if it is due. `landing` says where the
    /// patch with an id falls.
    pub(crate) fn advance(
        &mut self,
        now: Frame,
        def: Option<PatchDef>,
        landing: impl FnOnce(u32) -> Result<Option<(Vec3, Vec3)>, Error>,
    ) -> Result<(), Error> {
        self.active.retain(|patch| now < patch.expires_at());
        let Some(def) = def else { return Ok(()) };
        if self.credit >= PRICE {
            self.credit -= PRICE;
            self.add(landing(self.ordinal)?, now, def);
        }
        self.credit += def.spawn_rate_per_min;
        Ok(())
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

#[cfg(test)]
mod tests {
    use track_collision::{MaterialTable, Weather, WeatherKind};

    use super::*;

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
