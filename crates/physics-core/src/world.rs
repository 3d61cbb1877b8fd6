use crate::index::QueryIndex;
use crate::step::LayoutCache;
use crate::{Error, Frame, Settings, WorldParts};

/// Bodies, colliders and joints, advanced one frame at a time.
///
/// A call that returns an error changes nothing. Every other edit takes effect at once, so
/// nothing is ever pending when a world is copied or saved.
///
/// A clone is a complete copy that shares the shapes, and continues bit for bit like the
/// original. [`restore`](Self::restore) goes back to one.
#[derive(Debug, Clone)]
pub struct World {
    pub(crate) parts: WorldParts,
    pub(crate) index: QueryIndex,
    pub(crate) layout: LayoutCache,
}

impl World {
    /// An empty world at frame 0.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        Self::from_parts(WorldParts::empty(settings))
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
        self.parts.copy_from(&copy.parts);
        self.index.clone_from(&copy.index);
        self.layout.clone_from(&copy.layout);
    }

    /// Call it after a body, a collider or a joint is added, removed, enabled or disabled.
    pub(crate) fn forget_layout(&mut self) {
        self.layout = LayoutCache::default();
    }
}
