//! Contact geometry: where two moving shapes will touch during one sub-step.
//!
//! These are pure functions of shapes and motions. They find *speculative* contacts: points that
//! are still apart when the sub-step starts, which the solver lets close and no further. That is
//! what stops tunnelling, without ever cutting a body's travel short.

mod axes;
mod convex;
mod core;
mod facet;
mod join;
mod mesh;
mod patch;
mod round;
mod separation;
mod sweep;

pub(crate) use self::core::Core;
pub(crate) use convex::convex_patch;
pub(crate) use facet::Facets;
pub(crate) use join::{Floor, level};
pub(crate) use mesh::mesh_patches;
pub(crate) use patch::{MAX_TOUCHES, Patch, Patches, Touch};
pub(crate) use round::Spine;
pub(crate) use separation::{ConvexPair, Separation};
pub(crate) use sweep::{Motion, Sweep};

/// The distances that decide what counts as a contact.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reach {
    /// A gap or an overlap this small is a resting touch.
    pub(crate) resting_m: f32,
    /// An overlap this shallow is a graze: too slight to deflect anything.
    pub(crate) slop_m: f32,
    /// Points that pass this close get a contact, in case the path bends a little.
    pub(crate) margin_m: f32,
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
            slack_m: 0.0,
        }
    }

    pub(crate) fn total_m(&self) -> f32 {
        self.margin_m + self.slack_m
    }
}
