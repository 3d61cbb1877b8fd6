//! Entities keep to their schedules, take damage, and break.

use physics_core::{BodyId, Frame, Pose};
use track_collision::{EntityKind, Motion, MotionCurve};

use crate::error::Error;
use crate::stage::{Stage, Touch, bearing_m2, from_touch};
use crate::state::{BLOCKING_DEPTH_M, Wear, is_at};

/// Sends each moving entity to where it belongs in the frame that is being made.
pub(crate) fn advance(stage: &mut Stage) -> Result<(), Error> {
    let next = Frame(stage.world.frame().0.saturating_add(1));
    for (index, entity, placed) in stage.setup.entities() {
        let EntityKind::Moving(Motion { curve, .. }) = entity.kind else { continue };
        if stage.entities[index].broken_at.is_some() {
            continue;
        }
        let (now, pose) = (stage.world.body(placed.body)?.pose(), entity.pose_at(next));
        if !matches!(curve, MotionCurve::Step { .. }) {
            stage.world.set_target(placed.body, pose)?;
        } else if !is_at(now, pose) && !is_blocked(stage, placed.body, now, pose)? {
            stage.world.set_pose(placed.body, pose)?;
        }
    }
    Ok(())
}

/// Whether a car stands where an entity is going. Each car is carried by the opposite of the
/// entity's move, so that the world need not change.
fn is_blocked(stage: &Stage, entity: BodyId, from: Pose, to: Pose) -> Result<bool, Error> {
    let (Stage { setup, world, cars, .. }, back) = (stage, from * to.inverse());
    for &id in
        world.body(entity)?.colliders().iter().filter(|&&id| setup.scenery.solid(id).is_some())
    {
        let reach = world
            .collider(id)?
            .def()
            .shape
            .parry()
            .compute_bounding_sphere(&world.collider_pose(id)?);
        for (car, _) in setup.cars.iter().zip(&**cars).filter(|(car, state)| !state.is_retired(car))
        {
            let apart_m =
                (back * world.body(car.primary)?.pose().translation).distance(reach.center);
            if apart_m < reach.radius + car.reach_m
                && car.overlap_m(world, back, |other| other == id)? > Some(BLOCKING_DEPTH_M)
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Gives each destructible entity its fatigue, and takes it away at 1.
pub(crate) fn wear(stage: &mut Stage, touches: &[Touch]) -> Result<(), Error> {
    let Stage { setup, world, entities, .. } = stage;
    for touch in touches {
        let solid =
            setup.scenery.solid(touch.other).and_then(|solid| solid.entity.zip(solid.areas));
        let Some((index, areas)) = solid else { continue };
        let Some(strength) = setup.material(world, touch.other).and_then(|found| found.strength)
        else {
            continue;
        };
        let striker = (setup.proxy(touch.owner).outline, touch.outward);
        let fatigue =
            from_touch(touch, bearing_m2((areas, touch.other_outward), Some(striker)), strength);
        entities[index].fatigue = (entities[index].fatigue + fatigue).min(1.0);
    }
    for (index, _, placed) in setup.entities() {
        if let Wear { fatigue: 1.0, broken_at: broken_at @ None } = &mut entities[index] {
            *broken_at = Some(world.frame());
            world.set_body_enabled(placed.body, false)?;
        }
    }
    Ok(())
}
