//! A track in a plain Rapier world.

use std::collections::BTreeMap;

use physics_core::rapier3d::prelude::{
    CoefficientCombineRule, Collider, ColliderBuilder, ColliderHandle, RigidBodyBuilder,
    RigidBodyHandle,
};
use physics_core::{ColliderDef, Combine, RapierWorld};

use crate::{Material, RegionKey, TouchTracker, Track};

/// A collider's `user_data` has its material in the low 16 bits, and its region from this bit on.
const REGION_SHIFT: u32 = 32;

/// A track in one [`RapierWorld`]. It is the same in every copy of that world, and never changes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RapierTrack {
    /// The fixed body that holds it.
    pub body: RigidBodyHandle,
    /// In the order of [`Track::colliders`]. Their `user_data` is ours, in its low 64 bits.
    pub colliders: Vec<ColliderHandle>,
    track: Track,
}

impl Track {
    /// Adds its ground and walls to a Rapier world, at its origin.
    pub fn add_to_rapier(&self, world: &mut RapierWorld) -> RapierTrack {
        let _span = tracing::debug_span!("add_track", colliders = self.colliders().len()).entered();
        let body = world.insert_body(RigidBodyBuilder::fixed());
        let colliders =
            self.colliders().iter().map(|def| world.insert_collider(collider(def), Some(body)));
        RapierTrack { body, colliders: colliders.collect(), track: self.clone() }
    }
}

fn collider(def: &ColliderDef) -> ColliderBuilder {
    let rule = |rule| match rule {
        Combine::Min => CoefficientCombineRule::Min,
        Combine::Multiply => CoefficientCombineRule::Multiply,
        Combine::Max => CoefficientCombineRule::Max,
        _ => CoefficientCombineRule::Average,
    };
    let region = def.mesh_group.map_or(0, |group| group.get() - 1);
    ColliderBuilder::new(def.shape.parry().clone())
        .friction(def.surface.friction)
        .friction_combine_rule(rule(def.surface.friction_rule))
        .restitution(def.surface.restitution)
        .restitution_combine_rule(rule(def.surface.restitution_rule))
        .user_data(u128::from(def.user_data) | u128::from(region) << REGION_SHIFT)
}

impl RapierTrack {
    /// The region of a collider, in constant time. None if it is not the track's.
    pub fn key_of(&self, collider: &Collider) -> Option<&RegionKey> {
        let region = (self.user_data(collider)? >> REGION_SHIFT) as u32;
        Some(&self.track.manifest().regions.get(region as usize)?.key)
    }

    /// Its material, likewise.
    pub fn material_of(&self, collider: &Collider) -> Option<&Material> {
        self.track.materials().of_user_data(self.user_data(collider)? as u64)
    }

    fn user_data(&self, collider: &Collider) -> Option<u128> {
        (collider.parent() == Some(self.body)).then_some(collider.user_data)
    }
}

/// A [`TouchEvent`](crate::TouchEvent) in a Rapier world.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RapierTouchEvent<O> {
    /// Who.
    pub owner: O,
    /// What it touched.
    pub key: RegionKey,
    /// Of the pairs between the two, the one that pushed hardest: the owner's, then the track's.
    pub colliders: [ColliderHandle; 2],
    /// What that pair pushed with in the last step. It is 0 for a touch without pressure.
    pub impulse_ns: f32,
}

impl<O: Ord + Clone> TouchTracker<O> {
    /// [`update`](Self::update) for a Rapier world. Two colliders touch when Rapier's own collision
    /// events say so, but these need no `ActiveEvents`.
    pub fn update_rapier(
        &mut self,
        world: &RapierWorld,
        track: &RapierTrack,
        owner_of: impl Fn(&Collider) -> Option<O>,
    ) -> Vec<RapierTouchEvent<O>> {
        let mut touches = BTreeMap::new();
        for pair in world.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            let touch = |[own, ground]: [ColliderHandle; 2]| {
                let key = track.key_of(world.colliders.get(ground)?)?;
                Some(((owner_of(world.colliders.get(own)?)?, key.clone()), [own, ground]))
            };
            let (a, b, impulse_ns) =
                (pair.collider1, pair.collider2, pair.total_impulse_magnitude());
            let Some((who, colliders)) = touch([a, b]).or_else(|| touch([b, a])) else { continue };
            let hardest = touches.entry(who).or_insert((colliders, impulse_ns));
            if impulse_ns > hardest.1 {
                *hardest = (colliders, impulse_ns);
            }
        }
        let before = std::mem::replace(&mut self.touching, touches.keys().cloned().collect());
        let new = touches.into_iter().filter(|(who, _)| before.binary_search(who).is_err());
        new.map(|((owner, key), (colliders, impulse_ns))| RapierTouchEvent {
            owner,
            key,
            colliders,
            impulse_ns,
        })
        .collect()
    }
}
