//! Contact geometry: where two moving shapes will touch during one sub-step.
//!
//! These are pure functions of shapes and motions. They find *speculative* contacts: points that
//! are still apart when the sub-step starts, which the solver lets close and no further. That is
//! what stops tunnelling, without ever cutting a body's travel short.

mod axes;
mod clip;
mod closed_form;
mod convex;
mod core;
mod envelope;
mod facet;
mod gjk;
mod join;
mod kept;
mod mesh;
mod patch;
mod round;
mod separation;
mod sweep;

pub(crate) use self::core::Core;
pub(crate) use convex::convex_patch;
pub(crate) use envelope::Envelope;
pub(crate) use facet::Facets;
pub(crate) use join::{Floor, Foothold, level};
pub(crate) use kept::{KeptManifold, are_quiet, most_stale_m, stale_m};
pub(crate) use mesh::mesh_patches;
pub(crate) use patch::{MAX_TOUCHES, Patch, Patches, Touch};
pub(crate) use round::Spine;
pub(crate) use separation::{ConvexPair, Separation, touching_m};
pub(crate) use sweep::{Motion, Sweep};

/// The distances that decide what counts as a contact.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Reach {
    /// A gap or an overlap this small is a resting touch.
    pub(crate) resting_m: f32,
    /// An overlap this shallow is a graze: too slight to deflect anything.
    pub(crate) slop_m: f32,
    /// Movement of less than this, in a sub-step, is slight.
    pub(crate) margin_m: f32,
    /// Shapes that pass this close get a manifold, in case a path bends a little.
    pub(crate) near_m: f32,
    /// Two convex shapes that have one also get those of its corners that pass this close.
    pub(crate) corner_m: f32,
    /// How much further the shapes may stray from their paths, after a hit.
    pub(crate) slack_m: f32,
}

impl Reach {
    /// For a toy: a slop of 0.5 mm, and a margin of 2 mm.
    pub(crate) fn new(length_unit_m: f32) -> Self {
        Self {
            resting_m: 1e-4 * length_unit_m,
            slop_m: 0.005 * length_unit_m,
            margin_m: 0.02 * length_unit_m,
            near_m: 0.02 * length_unit_m,
            corner_m: 0.02 * length_unit_m,
            slack_m: 0.0,
        }
    }

    pub(crate) fn widened(self, by_m: f32) -> Self {
        Self {
            margin_m: self.margin_m + by_m,
            near_m: self.near_m + by_m,
            corner_m: self.corner_m + by_m,
            ..self
        }
    }

    /// The same with another margin, within which everything gets a contact.
    pub(crate) fn with_margin(self, margin_m: f32) -> Self {
        Self { margin_m, near_m: margin_m, corner_m: margin_m, ..self }
    }

    pub(crate) fn total_m(&self) -> f32 {
        self.near_m + self.slack_m
    }
}
