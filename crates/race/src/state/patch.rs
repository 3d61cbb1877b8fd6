use physics_core::{FRAMES_PER_SECOND, Frame, MAX_COORDINATE_M, StateHasher, Vec3};
use serde::{Deserialize, Serialize};
use track_collision::PatchDef;

/// A patch reaches this far above and below its plane...
const THICKNESS_M: f32 = 0.05;
/// ...onto surfaces that lean less than about 45° from it.
const MIN_ALIGNMENT: f32 = 0.7;

/// A disc of wet or snowy ground. It affects only tyres and rollers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WeatherPatch {
    /// Of several that cover a place, only the one with the lowest id counts.
    pub id: u32,
    /// Of its middle.
    pub position: Vec3,
    /// The ground's.
    pub normal: Vec3,
    /// The frame from which it acts.
    pub born_at: Frame,
    /// Its size, its lifetime and its effects.
    pub def: PatchDef,
}

impl WeatherPatch {
    /// The first frame in which it no longer acts.
    pub fn expires_at(&self) -> Frame {
        let frames = (u64::from(self.def.lifetime_ms) * u64::from(FRAMES_PER_SECOND) + 500) / 1000;
        Frame(self.born_at.0.saturating_add(frames as u32))
    }

    pub(super) fn covers(&self, point: Vec3, normal: Vec3) -> bool {
        let offset = point - self.position;
        let height_m = offset.dot(self.normal);
        height_m.abs() <= THICKNESS_M
            && (offset - self.normal * height_m).length_squared()
                <= self.def.radius_m * self.def.radius_m
            && normal.dot(self.normal) >= MIN_ALIGNMENT
    }

    pub(crate) fn is_placed_soundly(&self) -> bool {
        self.position.length() <= MAX_COORDINATE_M && self.normal.is_normalized()
    }

    pub(super) fn hash(&self, hasher: &mut StateHasher) {
        let Self { id, position, normal, born_at, def } = *self;
        hasher.integer(id.into()).vector(position).vector(normal).integer(born_at.0.into());
        hasher.real(def.friction_modifier).real(def.rolling_modifier).real(def.radius_m);
        hasher.integer(def.lifetime_ms.into()).integer(def.spawn_rate_per_min.into());
    }
}

#[cfg(test)]
mod tests {
    use track_collision::{Weather, WeatherKind};

    use super::*;

    #[test]
    fn a_patch_covers_its_disc_but_no_wall_or_bridge() {
        let def = Weather::new(WeatherKind::Rain).patches.unwrap();
        let patch =
            WeatherPatch { id: 0, position: Vec3::ZERO, normal: Vec3::Y, born_at: Frame(0), def };
        assert!(patch.covers(Vec3::new(0.5, 0.05, 0.0), Vec3::new(0.71, 0.7, 0.0)));
        assert!(!patch.covers(Vec3::X * 0.501, Vec3::Y));
        assert!(!patch.covers(Vec3::Y * -0.051, Vec3::Y));
        assert!(!patch.covers(Vec3::ZERO, Vec3::new(0.72, 0.69, 0.0)));
    }
}
