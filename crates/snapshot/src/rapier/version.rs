use physics_core::rapier3d::prelude::*;
use physics_core::{PHYSICS_REVISION, RapierSettings, RapierWorld, Shape, Vec3, rapier3d};

/// Names the Rapier of this build. Its states load, and peers play, only where it is the same.
///
/// It holds our physics revision, Rapier's version and SIMD width, and the hash of a short
/// simulation. That catches a build in which another crate's Cargo features, such as Rapier's
/// `block-solver`, changed the arithmetic.
pub fn rapier_engine_version() -> String {
    let hash = probe().map_or_else(|_| "failed".into(), |world| world.exact_hash().to_string());
    format!(
        "backtrack {PHYSICS_REVISION}; rapier {} x{SIMD_WIDTH}; probe {hash:.16}",
        rapier3d::VERSION
    )
}

/// Two boxes on a hinge tumble onto a mesh, and a third lands flat on them.
fn probe() -> Result<RapierWorld, physics_core::Error> {
    let mut world = RapierWorld::new(RapierSettings::default())?;
    let corners =
        vec![Vec3::new(-9.0, 0.0, -9.0), Vec3::new(0.0, 0.2, 9.0), Vec3::new(9.0, 0.0, -9.0)];
    world.insert_collider(
        ColliderBuilder::new(Shape::mesh(corners, vec![[0, 1, 2]])?.parry().clone()),
        None,
    );
    let [a, b, _] = [Vec3::new(0.0, 0.3, 0.0), Vec3::new(1.0, 0.3, 0.0), Vec3::new(0.4, 0.6, 0.1)]
        .map(|at| {
            let body = RigidBodyBuilder::dynamic()
                .translation(at)
                .linvel(Vec3::new(1.0, -4.0, 0.0))
                .angvel(at);
            world.insert(body, ColliderBuilder::cuboid(0.45, 0.1, 0.35)).0
        });
    world.insert_impulse_joint(a, b, RevoluteJointBuilder::new(Vec3::Z).local_anchor1(Vec3::X));
    (0..8).try_for_each(|_| world.step())?;
    Ok(world)
}
