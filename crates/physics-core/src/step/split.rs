//! Keeps one body's trouble from costing all the others.
//!
//! The *busy* bodies are those that need short or careful sub-steps, and all that they could
//! reach. They run ahead alone, for as long as they stay clear of the paths of the *calm* ones.
//! Those then catch up in one sub-step.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::cuts::{SLIGHT_IMPACT, troubled_bodies};
use super::layout::Layout;
use super::plan::Plan;
use super::sets::Sets;
use crate::WorldParts;

pub(super) struct Split {
    pub(super) busy: Layout,
    pub(super) calm: Layout,
    /// Where each family goes if nothing hits it.
    paths: Bvh,
    /// By path.
    is_calm: Vec<bool>,
}

impl Split {
    /// From the plan of an uncut sub-step for all bodies. None if that will do for them all.
    pub(super) fn of(state: &WorldParts, layout: &Layout, plan: &Plan) -> Option<Self> {
        let troubled = troubled_bodies(plan, state, layout);
        if troubled.is_empty() {
            return None;
        }
        // A slight impact may still bend a calm path by this much.
        let stray_m = SLIGHT_IMPACT * state.settings.length_unit_m;
        let (families, bounds): (Vec<usize>, Vec<Aabb>) = plan
            .found
            .paths
            .iter()
            .map(|path| (path.family, path.bounds.loosened(stray_m)))
            .unzip();
        let paths = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);

        let mut sets = Sets::new(state.bodies.len());
        for (&family, bounds) in families.iter().zip(&bounds) {
            paths
                .intersect_aabb(bounds)
                .for_each(|other| sets.join([family, families[other as usize]]));
        }
        layout.movers.iter().for_each(|&row| sets.join([row, layout.roles[row].family]));
        let links = layout.links.iter().map(|link| link.bodies);
        links
            .filter(|rows| rows.iter().all(|&row| layout.has(row)))
            .for_each(|rows| sets.join(rows));

        let mut is_busy = vec![false; state.bodies.len()];
        troubled.into_iter().for_each(|row| is_busy[sets.first(row)] = true);
        for row in 0..is_busy.len() {
            is_busy[row] = is_busy[sets.first(row)];
        }
        Some(Self {
            busy: layout.part(|row| is_busy[row]),
            calm: layout.part(|row| !is_busy[row]),
            paths,
            is_calm: families.iter().map(|&family| !is_busy[family]).collect(),
        })
    }

    /// Whether a plan for the busy bodies takes one near a calm body's path.
    pub(super) fn is_crossed_by(&self, plan: &Plan) -> bool {
        let paths = plan.found.paths.iter();
        let mut near = paths.flat_map(|path| self.paths.intersect_aabb(&path.bounds));
        near.any(|other| self.is_calm[other as usize])
    }
}
