//! The frame's contacts, from the side of each car that took part.

use physics_core::{BodyId, ColliderId, Contact, Quat, Vec3, World};

use super::{Source, Stage};
use crate::error::Error;
use crate::setup::Owner;

/// Two impacts within 8° of each other may be one blow.
const SAME_BLOW_COSINE: f32 = 0.99;
/// Any slower, and rolling wears nothing.
pub(crate) const MIN_WEAR_SPEED_MPS: f32 = 0.001;

pub(crate) struct Touch {
    pub(crate) owner: Owner,
    pub(crate) own: ColliderId,
    pub(crate) other: ColliderId,
    /// Whose the other collider is.
    pub(crate) source: Source,
    /// Out of the own collider, in its own axes.
    pub(crate) outward: Vec3,
    /// Out of the other, in its own.
    pub(crate) other_outward: Vec3,
    /// The energy of the closing speed, if the contact has just begun.
    pub(crate) impact_j: f32,
    pub(crate) contact: Contact,
    /// What rolling resistance took here.
    pub(crate) rolling_j: f32,
}

impl Touch {
    /// What friction turned into heat, if the surfaces slid at least this fast.
    pub(crate) fn slip_energy_j(&self, least_mps: f32) -> f32 {
        let Contact { slip_speed_mps, friction_impulse_ns, .. } = self.contact;
        if slip_speed_mps >= least_mps {
            friction_impulse_ns.length() * slip_speed_mps
        } else {
            0.0
        }
    }
}

/// How each body was turned before the solver ran. A hit can send it tumbling within the frame.
pub(crate) struct Attitudes(Vec<(BodyId, Quat)>);

impl Attitudes {
    pub(crate) fn of(world: &World) -> Self {
        Self(world.bodies().map(|(id, body)| (id, body.pose().rotation)).collect())
    }

    /// Carries a direction along with a collider's body, from then to now.
    fn carry(&self, world: &World, collider: ColliderId, direction: Vec3) -> Result<Vec3, Error> {
        let id = world.collider(collider)?.body();
        let now = world.body(id)?.pose().rotation;
        let then = self.0.binary_search_by_key(&id, |&(id, _)| id).map_or(now, |at| self.0[at].1);
        Ok(now * (then.inverse() * direction))
    }

    /// A direction from before the solver ran, as a collider saw it.
    fn in_own_axes(
        &self,
        world: &World,
        collider: ColliderId,
        direction: Vec3,
    ) -> Result<Vec3, Error> {
        Ok(world.collider_pose(collider)?.rotation.inverse()
            * self.carry(world, collider, direction)?)
    }

    /// Half the closing speed squared, times the mass that the two show along the normal.
    fn impact_j(&self, world: &World, contact: &Contact) -> Result<f32, Error> {
        let mut lightness = 0.0;
        for (&collider, before) in contact.colliders.iter().zip(&contact.before) {
            let body = world.body(world.collider(collider)?.body())?;
            let lever = self.carry(
                world,
                collider,
                (contact.point - before.centre_of_mass).cross(contact.normal),
            )?;
            if body.mass_kg() > 0.0 {
                lightness += 1.0 / body.mass_kg() + lever.dot(body.spin_from(lever));
            }
        }
        let closing_mps = contact.closing_speed_mps().max(0.0);
        Ok(closing_mps * closing_mps / (2.0 * lightness))
    }
}

/// In order of slot, part and proxy, and then of the other collider.
pub(crate) fn gather_touches(stage: &Stage, before: &Attitudes) -> Result<Vec<Touch>, Error> {
    let (world, mut touches) = (&*stage.world, Vec::with_capacity(stage.world.contacts().len()));
    for &contact in world.contacts() {
        let impact_j = if contact.started { before.impact_j(world, &contact)? } else { 0.0 };
        let [first, second] = contact.colliders;
        for (own, other, normal) in
            [(first, second, contact.normal), (second, first, -contact.normal)]
        {
            if let Some(owner) = stage.setup.owner(own) {
                let outward = before.in_own_axes(world, own, normal)?;
                // The ground has no area, and most touches are of it.
                let is_ground =
                    stage.setup.scenery.solid(other).is_some_and(|solid| solid.entity.is_none());
                let other_outward =
                    if is_ground { -normal } else { before.in_own_axes(world, other, -normal)? };
                let source = Source::of(stage.setup, other);
                touches.push(Touch {
                    owner,
                    own,
                    other,
                    source,
                    outward,
                    other_outward,
                    impact_j,
                    contact,
                    rolling_j: 0.0,
                });
            }
        }
    }
    touches.sort_by_key(|touch| (touch.own, touch.other));
    touches.chunk_by_mut(|a, b| a.own == b.own).try_for_each(|own| merge_blows(world, own))?;
    Ok(touches)
}

/// A blow that lands on the seam between two colliders of one body is one blow. Of one collider's touches,
/// only the one that took most of it keeps its energy.
fn merge_blows(world: &World, touches: &mut [Touch]) -> Result<(), Error> {
    for (earlier, later) in
        (0..touches.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)))
    {
        let [a, b] = [&touches[earlier], &touches[later]];
        let are_alike =
            a.impact_j > 0.0 && b.impact_j > 0.0 && a.outward.dot(b.outward) > SAME_BLOW_COSINE;
        if are_alike && world.collider(a.other)?.body() == world.collider(b.other)?.body() {
            let lesser = if a.contact.normal_impulse_ns < b.contact.normal_impulse_ns {
                earlier
            } else {
                later
            };
            touches[lesser].impact_j = 0.0;
        }
    }
    Ok(())
}
