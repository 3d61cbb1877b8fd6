use std::sync::Arc;

use crate::contact::Reports;
use crate::index::Index;
use crate::step::{Layout, Scratch};
use crate::{BodyId, Error, Frame, Settings, WorldParts};

/// Bodies, colliders and joints, advanced one frame at a time.
///
/// A call that returns an error changes nothing. Every other edit takes effect at once, so
/// nothing is ever pending when a world is copied or saved.
///
/// A clone is a complete copy, and continues bit for bit like the original. It shares all but the
/// awake bodies and their contacts, so it costs what moves. [`restore`](Self::restore) goes back to one.
#[derive(Debug, Clone)]
pub struct World {
    pub(crate) parts: WorldParts,
    /// This and the rest are no state: no result depends on how they came to be.
    pub(crate) index: Index,
    /// How the awake bodies hang together, once a step has found that.
    pub(crate) layout: Option<Arc<Layout>>,
    /// With the open rows of the bodies' table, these include all that are awake.
    pub(crate) risen: Vec<BodyId>,
    pub(crate) reports: Reports,
    pub(crate) scratch: Scratch,
}

impl World {
    /// An empty world at frame 0.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        Self::from_parts(WorldParts::empty(settings))
    }

    /// With nothing derived yet.
    pub(crate) fn of(parts: WorldParts) -> Self {
        let (index, risen, reports, scratch) = Default::default();
        Self { parts, index, layout: None, risen, reports, scratch }
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.parts.settings
    }

    /// How many steps it has taken.
    pub fn frame(&self) -> Frame {
        self.parts.frame
    }

    /// Becomes equal to `copy`, reusing this world's memory. Use it in both directions: to
    /// refresh a saved copy, and to roll back to one.
    pub fn restore(&mut self, copy: &Self) {
        let Self { parts, index, layout, risen, reports, scratch: _ } = copy;
        self.parts.copy_from(parts);
        self.index.clone_from(index);
        self.layout.clone_from(layout);
        self.risen.clone_from(risen);
        self.reports.clone_from(reports);
    }

    /// Call it when the awake bodies change, or their colliders or joints.
    pub(crate) fn forget_layout(&mut self) {
        self.layout = None;
    }
}
