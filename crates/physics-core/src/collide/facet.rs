use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::Motion;
use crate::lanes::Bounds;
use crate::shape::Facet;
use crate::{EdgeMesh, Pose};

/// The triangles of one mesh, or one group of them, near one group of colliders, in world space.
pub(crate) struct Facets {
    list: Vec<Facet>,
    /// By facet: all that it passes through.
    bounds: Vec<Bounds>,
    all_bounds: Bounds,
    /// The places in that list of those near one collider.
    selected: Vec<usize>,
    /// The movement of the mesh itself.
    pub(super) motion: Motion,
    triangles: Vec<u32>,
}

impl Default for Facets {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            bounds: Vec::new(),
            all_bounds: Bounds::EMPTY,
            selected: Vec::new(),
            motion: Motion::STILL,
            triangles: Vec::new(),
        }
    }
}

impl Facets {
    /// Starts a new list, for meshes with this movement.
    pub(crate) fn restart(&mut self, motion: Motion) {
        self.list.clear();
        self.bounds.clear();
        self.all_bounds = Bounds::EMPTY;
        self.motion = motion;
    }

    /// Adds the triangles that pass through `bounds` during the sub-step.
    pub(crate) fn gather(&mut self, mesh: &EdgeMesh, pose: &Pose, bounds: &Aabb) {
        let (motion, is_posed) = (&self.motion, *pose != Pose::IDENTITY);
        let arm = bounds.center().distance(motion.centre) + bounds.half_extents().length();
        let drift =
            motion.shift.length() + motion.turn_rad.min(2.0) * (arm + motion.shift.length());
        let bounds = bounds.loosened(drift);
        let local = if is_posed { bounds.transform_by(&pose.inverse()) } else { bounds };
        self.triangles.clear();
        self.triangles.extend(mesh.triangles_in(&local));
        self.triangles.sort_unstable();
        for &triangle in &self.triangles {
            let mut facet = *mesh.facet(triangle);
            if is_posed {
                facet.transform(pose);
            }
            let own = Bounds::of(&facet.bounds().loosened(drift));
            self.all_bounds.merge(&own);
            self.bounds.push(own);
            self.list.push(facet);
        }
    }

    /// Around them all, and this much more.
    pub(crate) fn bounds(&self, more_m: f32) -> Bounds {
        Bounds::of(&self.all_bounds.aabb().loosened(more_m))
    }

    /// Selects those that pass through `bounds`, and returns whether there are any.
    #[inline]
    pub(crate) fn select(&mut self, bounds: &Aabb) -> bool {
        let bounds = Bounds::of(bounds);
        self.selected.clear();
        if !self.all_bounds.meets(&bounds) {
            return false;
        }
        self.selected.resize(self.list.len(), 0);
        let mut count = 0;
        for (at, own) in self.bounds.iter().enumerate() {
            self.selected[count] = at;
            count += usize::from(own.meets(&bounds));
        }
        self.selected.truncate(count);
        count > 0
    }

    pub(super) fn selected(&self) -> impl Iterator<Item = &Facet> {
        self.selected.iter().map(|&at| &self.list[at])
    }
}
