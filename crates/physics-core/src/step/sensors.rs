//! Tests sensors against the paths that bodies really took in a sub-step.

use crate::query::{cast_onto, depth};
use crate::{ColliderId, Error, Pose, SensorTouch, Shape, WorldParts};

/// A sensor and a solid, with their poses before the sub-step.
pub(super) struct Watched {
    touch: SensorTouch,
    poses: [Pose; 2],
}

fn placed(state: &WorldParts, id: ColliderId) -> Result<(&Shape, Pose), Error> {
    let collider = state.colliders.get(id)?;
    Ok((&collider.def.shape, state.bodies.get(collider.body)?.pose * collider.def.pose))
}

/// Notes where the pairs are that have not yet touched in this frame.
pub(super) fn watch(state: &WorldParts, pairs: &[SensorTouch]) -> Result<Vec<Watched>, Error> {
    let open = pairs.iter().filter(|pair| state.sensor_touches.binary_search(pair).is_err());
    open.map(|&touch| {
        let poses = [placed(state, touch.sensor)?.1, placed(state, touch.collider)?.1];
        Ok(Watched { touch, poses })
    })
    .collect()
}

/// Records the pairs that overlap now, or did on the straight way here.
pub(super) fn report(state: &mut WorldParts, watched: Vec<Watched>) -> Result<(), Error> {
    for Watched { touch, poses: [sensor_was, solid_was] } in watched {
        let (sensor, sensor_is) = placed(state, touch.sensor)?;
        let (solid, solid_is) = placed(state, touch.collider)?;
        let sensor = &**sensor.parry();
        let travel = (sensor_is.translation - sensor_was.translation)
            - (solid_is.translation - solid_was.translation);
        if depth(sensor, &solid_is.inv_mul(&sensor_is), solid).is_some()
            || cast_onto(sensor, &sensor_was, travel, solid, &solid_was).is_some()
        {
            state.sensor_touches.push(touch);
        }
    }
    state.sensor_touches.sort_unstable();
    state.sensor_touches.dedup();
    Ok(())
}
