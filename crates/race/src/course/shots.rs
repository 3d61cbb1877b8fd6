//! Where shots end. One of a fluid spreads into a puddle where it lands, and any that falls off the
//! track is gone.

use physics_core::{Velocity, World};

use crate::error::Error;
use crate::setup::{Owner, Setup};
use crate::stage::{Stage, Touch, Turn};
use crate::state::{Fate, take_away};

/// An entity moves on after it is hit, by less than this in the rest of the frame.
const SEARCH_M: f32 = 0.1;
/// How far past its exit plane the whole of a projectile must be, to have left the launcher.
const EXIT_CLEARANCE_M: f32 = 0.001;

pub(crate) fn run(stage: &mut Stage, touches: &[Touch]) -> Result<(), Error> {
    stage.each_car(clear)?;
    for (slot, car) in stage.setup.cars.iter().enumerate() {
        for shot in 0..stage.cars[slot].weapon.shots.len() {
            let fate = next_fate(stage, slot, shot, touches)?;
            if std::mem::replace(&mut stage.cars[slot].weapon.shots[shot].fate, fate) != fate {
                take_away(stage.world, car, &stage.cars[slot])?;
            }
            if let Some((disc, pose)) = car.discs[shot].zip(fate.pose(stage.setup, stage.world)) {
                stage.world.set_pose(disc.body, pose)?;
                stage.world.set_body_enabled(disc.body, true)?;
            }
        }
    }
    Ok(())
}

fn next_fate(stage: &Stage, slot: usize, shot: usize, touches: &[Touch]) -> Result<Fate, Error> {
    let Stage { setup, world, cars, entities, .. } = stage;
    let (car, mut fate) = (&setup.cars[slot], cars[slot].weapon.shots[shot].fate);
    if fate == Fate::Loose {
        let is_own = |owner: Owner| owner.slot == slot && setup.shot(cars, owner) == Some(shot);
        let lands =
            |touch: &&Touch| is_own(touch.owner) && setup.scenery.solid(touch.other).is_some();
        if let Some(landing) = car.discs[shot].and_then(|_| touches.iter().find(lands)) {
            fate = spread(setup, world, landing)?;
        } else if setup.scenery.has_fallen(world.body(car.projectile(shot))?.centre_of_mass()) {
            fate = Fate::Gone;
        }
    }
    Ok(match fate {
        Fate::Spread { entity: Some(index), .. }
            if entities[index as usize].broken_at.is_some() =>
        {
            Fate::Gone
        }
        fate => fate,
    })
}

fn spread(
    setup: &Setup,
    world: &World,
    Touch { other, contact, .. }: &Touch,
) -> Result<Fate, Error> {
    // The scenery has lower ids than any car, so it comes first, and the normal points out of it.
    let frame = world.body(world.collider(*other)?.body())?.pose();
    let (mut point, mut normal) =
        (contact.point - contact.before[0].centre_of_mass + frame.translation, contact.normal);
    if contact.before[0].velocity != Velocity::default()
        && let Some(hit) =
            world.cast_ray(point + normal * SEARCH_M, point - normal * SEARCH_M, |id, _| {
                id == *other
            })?
        && hit.normal.is_normalized()
    {
        (point, normal) = (hit.point, hit.normal);
    }
    Ok(Fate::Spread {
        entity: setup.scenery.solid(*other).and_then(|solid| Some(solid.entity? as u32)),
        position: frame.inverse_transform_point(point),
        normal: frame.inverse_transform_vector(normal).normalize(),
    })
}

/// Notes the shots that have left their launcher.
fn clear(turn: &mut Turn) -> Result<(), Error> {
    let Turn { world, car, state, .. } = turn;
    let Some(weapon) = &car.spec.0.weapon else { return Ok(()) };
    let proxies =
        car.spec.parts()[weapon.part].proxies.iter().zip(&car.parts[weapon.part].colliders);
    for (proxy, &collider) in proxies {
        let Some((at, shot)) =
            proxy.piece.and_then(|at| Some((at, state.weapon.shots.get_mut(at)?)))
        else {
            continue;
        };
        if !shot.is_clear {
            let on_car = world.body(car.primary)?.pose().inv_mul(&world.collider_pose(collider)?);
            shot.is_clear =
                -proxy.reach_m(on_car, -weapon.axis) >= weapon.exits_m()[at] + EXIT_CLEARANCE_M;
        }
    }
    Ok(())
}
