//! Tests sensors against the paths that bodies really took in a sub-step.

use super::order::key;
use crate::query::{cast_onto, overlaps};
use crate::{BodyId, ColliderId, Error, Pose, SensorTouch, Shape, WorldParts};

#[derive(Default)]
pub(super) struct Sensors {
    /// The frame's so far, in order.
    pub(super) touches: Vec<SensorTouch>,
    /// Each pair's poses before the sub-step.
    poses: Vec<[Pose; 2]>,
}

fn placed(state: &WorldParts, id: ColliderId) -> Result<(&Shape, Pose), Error> {
    let collider = state.colliders.get(id)?;
    Ok((&collider.def.shape, state.bodies.get(collider.body)?.pose * collider.def.pose))
}

impl Sensors {
    /// Notes where the pairs are.
    pub(super) fn watch(
        &mut self,
        state: &WorldParts,
        pairs: &[(SensorTouch, Option<BodyId>)],
    ) -> Result<(), Error> {
        self.poses.clear();
        for (touch, _) in pairs {
            self.poses.push([placed(state, touch.sensor)?.1, placed(state, touch.collider)?.1]);
        }
        Ok(())
    }

    /// Records those that overlap now, or did on the straight way here, and the sleepers that they disturb.
    pub(super) fn report(
        &mut self,
        state: &WorldParts,
        pairs: &[(SensorTouch, Option<BodyId>)],
        disturbed: &mut Vec<BodyId>,
    ) -> Result<(), Error> {
        let known = self.touches.len();
        for (&(touch, sleeper), [sensor_was, solid_was]) in pairs.iter().zip(&self.poses) {
            if self.touches[..known].binary_search(&touch).is_ok() {
                continue;
            }
            let ((sensor, sensor_is), (solid, solid_is)) =
                (placed(state, touch.sensor)?, placed(state, touch.collider)?);
            let travel = (sensor_is.translation - sensor_was.translation)
                - (solid_is.translation - solid_was.translation);
            if overlaps((&sensor.solid(), &sensor_is), (solid, &solid_is))
                || cast_onto(&sensor.solid(), (sensor_was, travel), (solid, solid_was), None)
                    .is_some()
            {
                self.touches.push(touch);
                disturbed.extend(sleeper);
            }
        }
        tidy(&mut self.touches);
        Ok(())
    }
}

/// Leaves each touch once, in order.
pub(super) fn tidy(touches: &mut Vec<SensorTouch>) {
    touches.sort_unstable_by_key(|touch| key([touch.sensor, touch.collider]));
    touches.dedup();
}
