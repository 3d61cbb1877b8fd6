//! Four fighters on a turning stage. A punch knocks one limp, and the last who stands wins. Four peers play
//! it over a link that loses a tenth of all datagrams, and must agree on every bit and on the winner.

use std::time::Duration;

use physics_core::*;
use rollback::{Conditions, Link, Players, Simulation, SimulationError, Testbed};
use serde::{Deserialize, Serialize};
use snapshot::{Engine, Game, OpenLimits, Policy};

const WALK_MPS: f32 = 3.0;
const REACH_M: f32 = 0.8;
const FRAMES: u32 = 420;

#[derive(Clone, Serialize, Deserialize)]
struct Fighter {
    body: BodyId,
    head: BodyId,
    rise_mps: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Brawl(Vec<Fighter>);

/// A fighter closes in on the nearest rival who stands.
#[derive(Default, Clone, Copy, Serialize, Deserialize)]
struct Pad {
    advance: bool,
    jump: bool,
    punch: bool,
}

fn stands(world: &World, body: BodyId) -> bool {
    world.body(body).is_ok_and(|body| body.kind() == BodyKind::Kinematic)
}

impl Game for Brawl {
    type Input = Pad;
    type Output = ();

    fn step(&mut self, world: &mut World, pads: &[Pad], _: Players) -> Result<(), SimulationError> {
        for (Fighter { body, head, rise_mps }, pad) in self.0.iter_mut().zip(pads) {
            if !stands(world, *body) {
                continue;
            }
            let (place, group) =
                (world.body(*body)?.pose().translation, world.body(*head)?.group());
            let is_rival = |_, other: &Collider| {
                let other_group = world.body(other.body()).ok().and_then(Body::group);
                stands(world, other.body()) && other_group.is_some() && other_group != group
            };
            let rival = world.nearest_point(place, f32::INFINITY, is_rival)?;
            let way = rival
                .map_or(Vec3::ZERO, |rival| (rival.point - place).with_y(0.0).normalize_or_zero());
            if let Some(rival) = rival.filter(|rival| pad.punch && rival.distance_m < REACH_M) {
                let struck = world.collider(rival.collider)?.body();
                world.set_kind(struck, BodyKind::Dynamic)?;
                world.apply_impulse_at(struck, way * 300.0, rival.point + Vec3::Y * 0.5)?;
            }
            *rise_mps += world.settings().gravity_mps2.y * FRAME_S;
            let velocity = (way * WALK_MPS * f32::from(pad.advance)).with_y(*rise_mps);
            if world.move_character(*body, &Character::default(), velocity)?.footing.is_some() {
                *rise_mps = if pad.jump { 4.0 } else { 0.0 };
            }
        }
        Ok(world.step().map(drop)?)
    }
}

/// A capsule, with a head that nods on a springy neck and cannot turn right round.
fn add_fighter(world: &mut World, place: Vec3, group: u32) -> Result<Fighter, Error> {
    let def = |kind, height_m| BodyDef::new(kind).at(place.with_y(height_m)).with_group(group);
    let body = world.add_body(def(BodyKind::Kinematic, 0.76))?;
    world.add_collider(
        body,
        ColliderDef::new(Shape::capsule(0.25, 1.0)?).with_mass(Mass::Kg(70.0)),
    )?;
    let head = world.add_body(def(BodyKind::Dynamic, 1.66))?;
    world.add_collider(head, ColliderDef::new(Shape::ball(0.12)?))?;
    let upright = |y| Pose::from_parts(Vec3::Y * y, Quat::from_rotation_arc(Vec3::X, Vec3::Y));
    let neck = JointDef::new(JointKind::Spherical, (body, upright(0.75)), (head, upright(-0.15)));
    let neck = neck.with_swing_limit(0.7).with_limits(-1.0, 1.0);
    world.add_joint(neck.with_spring(Spring::new(80.0, 4.0)))?;
    Ok(Fighter { body, head, rise_mps: 0.0 })
}

fn start() -> Result<Engine<Brawl>, SimulationError> {
    let mut world = World::new(Settings::default())?;
    let floor = world.add_body(BodyDef::new(BodyKind::Fixed))?;
    world.add_collider(floor, ColliderDef::new(Shape::height_field(&[0.0; 4], 2, 60.0)?))?;
    let turning = Velocity::angular(Vec3::Y * 0.5);
    let stage = world.add_body(BodyDef::new(BodyKind::Kinematic).with_velocity(turning))?;
    world.add_collider(stage, ColliderDef::new(Shape::cylinder(3.0, 0.5)?))?;
    let places = [[-5.0, -2.0], [-5.0, 2.0], [5.0, -2.0], [5.0, 2.0]].into_iter().zip(1..);
    let fighters =
        places.map(|([x, z], group)| add_fighter(&mut world, Vec3::new(x, 0.0, z), group));
    let brawl = Brawl(fighters.collect::<Result<_, _>>()?);
    // A sealed world's bodies could not change their kind.
    Ok(Engine::new(world, brawl, Policy::Open(OpenLimits::default()), None)?)
}

/// The third player's punches come thickest.
fn play(player: u8, frame: u32) -> Pad {
    let period = [90, 200, 7, 150][usize::from(player)];
    Pad {
        advance: frame > 10,
        jump: frame == 20 + u32::from(player),
        punch: frame % period == period - 1,
    }
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), SimulationError> {
    let mut offline = start()?;
    for frame in 0..FRAMES {
        offline.step(&[0, 1, 2, 3].map(|player| play(player, frame)))?;
    }
    let bad = Conditions::new(Duration::from_millis(60), Duration::from_millis(20), 0.1);
    let (settings, engine) = (rollback::Settings::new(4).with_frames(FRAMES), start()?);
    let mut testbed = Testbed::new(settings, Link::new(bad, 1), |_| engine.clone())?;
    assert!(testbed.run(4 * FRAMES, |player, frame| play(player.0, frame.0)));
    for (player, log) in testbed.logs() {
        let Engine { world, game, .. } = testbed.session(player).ok_or("it left")?.simulation();
        let standing = Vec::from_iter((0..4).filter(|&at| stands(world, game.0[at].body)));
        println!("{player}: fighters {standing:?} stand, after {} rollbacks", log.stats.rollbacks);
        assert!(log.stats.rollbacks > 0 && standing == [2]);
        assert_eq!(world.exact_hash(), offline.world.exact_hash());
    }
    Ok(())
}

#[test]
fn four_peers_agree_that_the_third_fighter_wins() {
    main().unwrap();
}
