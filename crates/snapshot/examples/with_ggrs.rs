//! A physics world driven by the `ggrs` crate, through its sync test: on every frame it rolls back
//! seven, and compares our exact hashes.

use std::error::Error;
use std::sync::Arc;

use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use physics_core::{BodyDef, BodyKind, ColliderDef, Settings, Shape, Vec3, World};
use snapshot::{Engine, OwnState, Policy};

struct Crates;

impl Config for Crates {
    /// A shove along X, in newton-seconds.
    type Input = i8;
    type InputPredictor = PredictRepeatLast;
    /// `ggrs` clones a state to load it.
    type State = Arc<OwnState<()>>;
    type Address = ();
}

/// Two players shove a stack of crates. `wind_ns` adds to each shove, from outside the saved state.
fn play(mut wind_ns: impl FnMut() -> f32) -> Result<Engine<()>, Box<dyn Error>> {
    let mut world = World::new(Settings::default())?;
    let floor = world.add_body(BodyDef::new(BodyKind::Fixed))?;
    world.add_collider(floor, ColliderDef::new(Shape::cuboid(Vec3::new(50.0, 1.0, 50.0))?))?;
    let mut crates = Vec::new();
    for height_m in [0.7, 1.0] {
        let body = world.add_body(BodyDef::new(BodyKind::Dynamic).at(Vec3::Y * height_m))?;
        world.add_collider(body, ColliderDef::new(Shape::cuboid(Vec3::splat(0.2))?))?;
        crates.push(body);
    }
    let mut engine = Engine::new(world, (), Policy::Sealed, None)?;

    let builder = SessionBuilder::<Crates>::new().with_num_players(2)?.with_check_distance(7);
    let mut session = builder.start_synctest_session()?;
    for frame in 0..240 {
        session.add_local_input(0, (frame % 5 - 1) as i8)?;
        session.add_local_input(1, (frame % 7 - 3) as i8)?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let checksum =
                        u128::from_le_bytes(engine.world.exact_hash().0[..16].try_into()?);
                    cell.save(frame, Some(Arc::new(engine.save_state())), Some(checksum));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    engine.load_own_state(&*cell.load().ok_or("the cell is empty")?)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (&body, (shove, _)) in crates.iter().zip(inputs) {
                        engine
                            .world
                            .apply_impulse(body, Vec3::X * (f32::from(shove) + wind_ns()))?;
                    }
                    engine.world.step()?;
                }
            }
        }
    }
    Ok(engine)
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), Box<dyn Error>> {
    let world = play(|| 0.0)?.world;
    println!("{} frames in sync, ending at {}", world.frame().0, world.exact_hash());
    Ok(())
}

#[test]
fn the_sync_test_passes_unless_some_state_is_not_saved() {
    assert_eq!(play(|| 0.0).unwrap().world.frame().0, 240);
    let mut gusts = (0..).map(|count| count as f32 * 1e-3);
    assert!(play(|| gusts.next().unwrap()).unwrap_err().to_string().contains("checksum"));
}
