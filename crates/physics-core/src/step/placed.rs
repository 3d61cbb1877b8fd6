//! The colliders on their way through a sub-step.

use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::layout::{Layout, Scope};
use super::pairing::Still;
use super::plan::Plan;
use super::warm_start::WarmStart;
use crate::collide::{Spine, Sweep};
use crate::index::{Index, Leaf};
use crate::shape::Solid;
use crate::{Collider, ColliderId, ContactRules, Pose, WorldParts};

/// What a search reads, besides its plan.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub(super) state: &'a WorldParts,
    pub(super) layout: &'a Layout,
    pub(super) scope: &'a Scope,
    pub(super) index: &'a Index,
    pub(super) rules: &'a dyn ContactRules,
    pub(super) warm_start: &'a WarmStart,
}

/// A collider, or a cylinder that stands for it.
pub(super) struct Placed<'a> {
    pub(super) id: ColliderId,
    pub(super) collider: &'a Collider,
    pub(super) row: usize,
    /// For an awake one, its place among the layout's parts.
    pub(super) part: usize,
    pub(super) still: Option<Still>,
    pub(super) sweep: Sweep<'a>,
    pub(super) slack_m: f32,
    pub(super) is_sensor: bool,
    /// For such a cylinder: how far inside its shape it is felt.
    pub(super) recess_m: Option<f32>,
    /// All that it can reach, and half of the distance within which it gets a contact.
    pub(super) bounds: Aabb,
}

impl Placed<'_> {
    pub(super) fn is_mesh(&self) -> bool {
        matches!(self.sweep.solid.typed, parry3d::shape::TypedShape::Custom(_))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Placer<'a> {
    pub(super) state: &'a WorldParts,
    pub(super) layout: &'a Layout,
    pub(super) plan: &'a Plan,
}

impl<'a> Placer<'a> {
    /// A wheel shows only its [tread](super::tread).
    pub(super) fn place_body(self, row: usize, placed: &mut Vec<Placed<'a>>) {
        let (parts, body) = (self.layout.roles[row].parts.clone(), &self.state.bodies[row].pose);
        let whole = |at: usize| {
            let def = &self.layout.parts[at].collider.def;
            self.place_part(at, row, def.shape.solid(), body * def.pose)
        };
        let Some(tread) = self.layout.tread(row) else { return placed.extend(parts.map(whole)) };
        let roundness = self.plan.starts[row].roundness;
        let own = if roundness < 1.0 { &tread.slow } else { &tread.round };
        placed.extend(own.iter().map(|&at| whole(parts.start + at)));
        placed.extend(tread.swept.iter().filter(|_| roundness > 0.0).map(|band| Placed {
            recess_m: Some((1.0 - roundness) * tread.flat_m),
            ..self.place_part(
                parts.start + band.collider,
                row,
                Solid::new(&band.cylinder),
                body * band.pose,
            )
        }));
    }

    #[inline(always)]
    fn place_part(self, part: usize, row: usize, solid: Solid<'a>, pose: Pose) -> Placed<'a> {
        let own = &self.layout.parts[part];
        Placed { part, ..self.place((own.id, &own.collider), row, solid, pose) }
    }

    /// A collider of a fixed or a sleeping body.
    pub(super) fn place_still(self, leaf: Leaf) -> Option<Placed<'a>> {
        let (collider, body) =
            (self.state.colliders.get(leaf.id).ok()?, self.state.bodies.get(leaf.body).ok()?);
        let still = Still {
            centre_of_mass: body.centre_of_mass(),
            sleeper: body.is_dynamic().then_some(leaf.body),
        };
        let (solid, pose) = (collider.def.shape.solid(), body.pose * collider.def.pose);
        Some(Placed {
            still: Some(still),
            ..self.place((leaf.id, collider), self.layout.ground(), solid, pose)
        })
    }

    #[inline(always)]
    fn place(
        self,
        (id, collider): (ColliderId, &'a Collider),
        row: usize,
        solid: Solid<'a>,
        pose: Pose,
    ) -> Placed<'a> {
        let sweep = Sweep::new(solid, pose, &self.plan.motions[row]);
        let slack_m = self.plan.slack_m[self.layout.roles[row].assembly];
        let bounds = sweep.bounds().loosened(self.plan.reach.near_m / 2.0 + slack_m);
        Placed {
            id,
            collider,
            row,
            part: 0,
            still: None,
            sweep,
            slack_m,
            is_sensor: collider.def.sensor,
            recess_m: None,
            bounds,
        }
    }

    /// `sweep` is its own, or its core's.
    #[inline]
    pub(super) fn spine(self, placed: &Placed, sweep: &Sweep) -> Spine {
        let role = &self.layout.roles[placed.row];
        match self.layout.tread(placed.row) {
            Some(tread)
                if placed.recess_m.is_some()
                    || tread.round.contains(&(placed.part - role.parts.start)) =>
            {
                Spine::axle(&self.state.bodies[placed.row].pose)
            }
            Some(_) if role.is_balanced_wheel => {
                Spine::cornered(&self.state.bodies[placed.row].pose)
            }
            _ => Spine::of(&sweep.solid, &sweep.pose),
        }
    }
}
