//! A race's weather, without the race.

use std::sync::Arc;

use physics_core::{Frame, World};
use track_collision::{PatchDef, Track};

use crate::error::Error;
use crate::setup::{Scenery, Sky};
use crate::state::{Patches, WeatherPatch};

/// Where and when rain or snow will fall, for an editor's preview. It has the patches that a race
/// has in the same frame, but for those from [`Race::add_patch`](crate::Race::add_patch).
///
/// ```
/// use race::Forecast;
///
/// let track = track_collision::Fixture::Jungle.track(None)?;
/// let mut forecast = Forecast::new(&track, "final", 0)?;
/// while forecast.frame().0 < 600 {
///     forecast.step()?;
/// }
/// assert_eq!(forecast.patches().len(), 1);
/// # Ok::<(), race::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Forecast {
    ground: Arc<(Scenery, World)>,
    sky: Sky,
    def: Option<PatchDef>,
    frame: Frame,
    patches: Patches,
}

impl Forecast {
    /// At frame 0 of a race with this [`match_id`](crate::RaceDef::match_id) and
    /// [`round_index`](crate::RaceDef::round_index). The track needs no route.
    pub fn new(track: &Track, match_id: &str, round_index: u32) -> Result<Self, Error> {
        let def = track.course().weather.patches;
        Ok(Self {
            ground: Arc::new(Scenery::new(track)?),
            sky: Sky::new(track, match_id, round_index),
            def,
            frame: Frame(0),
            patches: Patches::new(def),
        })
    }

    /// Advances one frame. No physics is stepped.
    pub fn step(&mut self) -> Result<(), Error> {
        let ((scenery, world), now) = (&*self.ground, self.frame);
        self.patches.advance(now, self.def, |id| self.sky.landing(scenery, world, id, now))?;
        self.frame = Frame(now.0.saturating_add(1));
        Ok(())
    }

    /// How many steps it has taken.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The wet or snowy ground in this frame, in order of id.
    pub fn patches(&self) -> &[WeatherPatch] {
        &self.patches.active
    }
}
