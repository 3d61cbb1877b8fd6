//! A plain physics world under `rollback`: each player kicks a ball about a floor.
//!
//! One peer's ball is nudged by a single bit, and the report names the frame, body and field.

use std::time::Duration;

use physics_core::{BodyDef, BodyId, BodyKind, ColliderDef, Shape, Vec3, World};
use rollback::*;
use serde::{Deserialize, Serialize};
use snapshot::{Engine, Game, Policy};

const PLAYERS: u8 = 3;

#[derive(Clone, Serialize, Deserialize)]
struct Pitch {
    balls: Vec<BodyId>,
    kicks: u32,
    /// The bug: at the end of this frame, the second ball's speed is off by one bit.
    #[serde(skip)]
    slips_in: Option<u32>,
}

fn start(slips_in: Option<u32>) -> Result<Engine<Pitch>, SimulationError> {
    let mut world = World::new(physics_core::Settings::default())?;
    let floor = world.add_body(BodyDef::new(BodyKind::Fixed))?;
    world.add_collider(floor, ColliderDef::new(Shape::cuboid(Vec3::new(200.0, 1.0, 200.0))?))?;
    let mut balls = Vec::new();
    for player in 0..PLAYERS {
        let place = Vec3::new(player.into(), 1.0, 0.0);
        let ball = world.add_body(BodyDef::new(BodyKind::Dynamic).at(place))?;
        world.add_collider(ball, ColliderDef::new(Shape::ball(0.1)?))?;
        balls.push(ball);
    }
    Ok(Engine::new(world, Pitch { balls, kicks: 0, slips_in }, Policy::Sealed, None)?)
}

impl Game for Pitch {
    /// A kick along X and Z, in newton-seconds.
    type Input = [i8; 2];
    type Output = ();

    fn step(
        &mut self,
        world: &mut World,
        kicks: &[[i8; 2]],
        _: Players,
    ) -> Result<(), SimulationError> {
        for (&ball, &[x, z]) in self.balls.iter().zip(kicks).filter(|(_, kick)| **kick != [0, 0]) {
            world.apply_impulse(ball, Vec3::new(x.into(), 0.0, z.into()))?;
            self.kicks += 1;
        }
        let frame = world.frame().0;
        world.step()?;
        if self.slips_in == Some(frame) {
            let mut velocity = world.body(self.balls[1])?.velocity();
            velocity.linear_mps.z = velocity.linear_mps.z.next_up();
            world.set_velocity(self.balls[1], velocity)?;
        }
        Ok(())
    }

    /// A kick is not repeated.
    fn predict(_: [i8; 2]) -> [i8; 2] {
        [0, 0]
    }
}

/// Plays a match, and returns what the first player is told of the desync.
fn play() -> Result<Report, SimulationError> {
    let mut settings = Settings::new(PLAYERS).with_frames(300);
    settings.checksum_interval = 1;
    let mut pitches = [start(None)?, start(None)?, start(Some(100))?].into_iter();
    let link = Link::new(Conditions::new(Duration::from_millis(50), Duration::ZERO, 0.05), 1);
    let mut game = Testbed::new(settings, link, |_| pitches.next().expect("one for each player"))?;

    game.run(2000, |player, frame| [0, 2 * i8::from(frame.0 % 40 == 10 + u32::from(player.0))]);
    for (_, log) in game.logs() {
        log.outcome.clone().ok_or("the match did not end")??;
    }
    let report = game.log(PeerId(0)).events.iter().find_map(|event| match event {
        Event::Report(report) => Some(Report::clone(report)),
        _ => None,
    });
    Ok(report.ok_or("there was no desync")?)
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), SimulationError> {
    println!("{}", play()?);
    Ok(())
}

#[test]
fn the_report_leads_to_the_frame_the_body_and_the_field() {
    let report = play().unwrap();
    assert_eq!((report.diverged_in, report.peer), (Some(Frame(100)), Some(PeerId(2))));
    let [Difference { subject, field, .. }] = &report.differences[..] else { panic!("{report}") };
    assert_eq!([subject, field], ["body 2", "velocity.linear_mps.z"]);
}
