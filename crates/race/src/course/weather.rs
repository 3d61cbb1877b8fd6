//! Rain and snow leave patches, at places that every peer works out alike.

use crate::error::Error;
use crate::stage::Stage;

pub(crate) fn advance(Stage { setup, world, weather, .. }: &mut Stage) -> Result<(), Error> {
    let (now, def) = (world.frame(), setup.def.track.course().weather.patches);
    weather.advance(now, def, |id| setup.sky.landing(&setup.scenery, world, id, now))
}
