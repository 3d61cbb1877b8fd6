//! The moments between two render frames.

use std::collections::BTreeMap;

use physics_core::FRAME_S;

use super::{CarFrame, Placement, RenderFrame};
use crate::state::PenaltyPhase;

impl RenderFrame {
    /// The race a share of the way from this frame to another, which may be several frames on.
    ///
    /// Only placements are blended. All else is as in this frame until `share` is 1, and so is the
    /// place of something that was teleported, or is gone from the other. A car's parts stay on it,
    /// and its wheels turn as far as they really did.
    pub fn interpolate(&self, next: &Self, share: f32) -> Self {
        if share >= 1.0 {
            return next.clone();
        }
        let mut frame = self.clone();
        if share > 0.0 {
            let seconds = (i64::from(next.frame.0) - i64::from(self.frame.0)) as f32 * FRAME_S;
            frame.blend(next, |from, to| from.towards(to, seconds, share));
        }
        frame
    }

    fn blend(&mut self, next: &Self, between: impl Fn(Placement, Placement) -> Placement + Copy) {
        for (car, next) in self.cars.iter_mut().zip(&next.cars) {
            car.blend(next, between);
        }
        for (entity, next) in self.entities.iter_mut().zip(&next.entities) {
            blend(&mut entity.placement, next.placement, between);
        }
        let mut later = BTreeMap::new();
        for puddle in &next.puddles {
            later.insert((puddle.slot, puddle.index), puddle.placement);
        }
        for puddle in &mut self.puddles {
            if let Some(&next) = later.get(&(puddle.slot, puddle.index)) {
                puddle.placement = between(puddle.placement, next);
            }
        }
    }
}

impl CarFrame {
    fn blend(&mut self, next: &Self, between: impl Fn(Placement, Placement) -> Placement + Copy) {
        // A car may be put back very near where it was.
        let is_fading_in =
            |car: &Self| car.penalty.is_some_and(|penalty| penalty.phase == PenaltyPhase::FadingIn);
        if is_fading_in(next) && !is_fading_in(self) {
            return;
        }
        let (start, end) = (self.placement, next.placement);
        let now = between(start, end);
        let on_car = |from: Placement, to: Placement| {
            between(from.relative_to(start), to.relative_to(end)).carried_by(now)
        };
        self.placement = now;
        // What is about to break off rides along until it does.
        let ride = |own: &mut Option<Placement>, to: Option<Placement>| {
            *own = own.map(|from| {
                to.map_or(from.relative_to(start).carried_by(now), |to| on_car(from, to))
            });
        };
        for (part, next) in self.parts.iter_mut().zip(&next.parts) {
            ride(&mut part.placement, next.placement);
        }
        for (node, next) in self.weapon_nodes.iter_mut().zip(&next.weapon_nodes) {
            match next.is_fired {
                true => blend(&mut node.placement, next.placement, between),
                false => ride(&mut node.placement, next.placement),
            }
        }
    }
}

fn blend(
    own: &mut Option<Placement>,
    next: Option<Placement>,
    between: impl Fn(Placement, Placement) -> Placement,
) {
    if let (Some(own), Some(next)) = (own, next) {
        *own = between(*own, next);
    }
}
