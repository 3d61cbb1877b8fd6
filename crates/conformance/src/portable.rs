//! Work that another build, or another CPU, does for this one. Bytes go in and bytes come out, so
//! the other side needs no files, clock or threads.

use physics_core::{BodyDef, BodyKind, ColliderDef, Settings, Shape, Vec3, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use snapshot::{Engine, OpenLimits, Policy};

use crate::gates::{Depth, LosslessCase};
use crate::golden::{Golden, Trace};
use crate::{Error, Scene};

/// A state is handed over in this frame, when shots, breaks and a penalty are under way.
const HANDOVER_FRAME: u32 = 61;
const LOSSLESS_FRAMES: u32 = 120;

#[derive(Serialize, Deserialize)]
enum Request {
    Golden(String),
    Record(String),
    Continue { case: String, state: Vec<u8> },
    Lossless,
    LargeState,
}

/// Does what a [`Guest`] asks. This is all that the other side runs.
pub fn answer(request: &[u8]) -> Vec<u8> {
    let answer = decode(request).and_then(|request| match request {
        Request::Golden(name) => encode(&Golden::named(&name)?.run()?),
        Request::Record(name) => encode(&Scene::named(&name)?.record()?.to_bytes()?),
        Request::Continue { case, state } => {
            let found = handed_over().into_iter().find(|own| own.name == case);
            encode(&found.ok_or(Error::Elsewhere(case))?.continue_from(&state)?)
        }
        Request::LargeState => encode(&large_state()?),
        Request::Lossless => {
            let case = LosslessCase::of_scene(Scene::COURSE, LOSSLESS_FRAMES);
            let gates = case.run(Depth::Short, &|_, state| case.continue_from(state))?;
            encode(&Vec::from_iter(gates.iter().map(|gate| (gate.check, gate.passes()))))
        }
    });
    encode(&answer.map_err(|error| error.to_string())).expect("bytes and text can be encoded")
}

/// Carries a request to [`answer`], wherever that runs, and brings its result back.
pub type Carrier<'a> = dyn Fn(&[u8]) -> Result<Vec<u8>, Error> + Sync + 'a;

/// The other side, as seen from this one.
#[derive(Clone, Copy)]
pub struct Guest<'a>(pub &'a Carrier<'a>);

impl Guest<'_> {
    /// Runs a golden there.
    pub fn run(self, golden: &Golden) -> Result<Trace, Error> {
        self.ask(&Request::Golden(golden.name().into()))
    }

    /// Records a scene there, and returns the file.
    pub fn record(self, scene: &Scene) -> Result<Vec<u8>, Error> {
        self.ask(&Request::Record(scene.name.into()))
    }

    /// Runs the lossless gates of one scene there, and names those that fail.
    pub fn lossless_faults(self) -> Result<Vec<String>, Error> {
        let gates: Vec<(String, bool)> = self.ask(&Request::Lossless)?;
        Ok(gates.into_iter().filter(|(_, passes)| !passes).map(|(check, _)| check).collect())
    }

    /// Saves states here and loads them there. Names each scene that then runs on differently,
    /// and says if a large state has other bytes there.
    pub fn handover_faults(self) -> Result<Vec<String>, Error> {
        let mut faults = Vec::new();
        for case in handed_over() {
            let (state, here) = case.hand_over()?;
            let there: Vec<String> =
                self.ask(&Request::Continue { case: case.name.clone(), state })?;
            let differs = (0..here.len()).find(|&at| there.get(at) != Some(&here[at]));
            faults.extend(differs.map(|at| {
                format!("{} first differs at frame {}", case.name, HANDOVER_FRAME + 1 + at as u32)
            }));
        }
        if self.ask::<Vec<u8>>(&Request::LargeState)? != large_state()? {
            faults.push("a large state is encoded differently".into());
        }
        Ok(faults)
    }

    fn ask<T: DeserializeOwned>(self, request: &Request) -> Result<T, Error> {
        let answer: Result<Vec<u8>, String> = decode(&self.0(&encode(request)?)?)?;
        decode(&answer.map_err(Error::Elsewhere)?)
    }
}

fn handed_over() -> [LosslessCase; 5] {
    let [course, battle] =
        [Scene::COURSE, Scene::BATTLE].map(|scene| LosslessCase::of_scene(scene, HANDOVER_FRAME));
    let games = [LosslessCase::of_loft, LosslessCase::of_fair, LosslessCase::of_rapier];
    let [loft, fair, rapier] = games.map(|case| case(HANDOVER_FRAME));
    [course, battle, loft, fair, rapier]
}

/// Of boxes on a floor. Unpacked it is well over 65,535 bytes, from where LZ4, for one, packs by the
/// width of a pointer.
fn large_state() -> Result<Vec<u8>, Error> {
    let mut world = World::new(Settings::default())?;
    let floor = world.add_body(BodyDef::new(BodyKind::Fixed))?;
    world.add_collider(floor, ColliderDef::new(Shape::cuboid(Vec3::new(99.0, 1.0, 99.0))?))?;
    for at in 0..400_u16 {
        let place = Vec3::new(f32::from(at % 20) * 1.7, 1.0, f32::from(at / 20) * 1.3);
        let body = world.add_body(BodyDef::new(BodyKind::Dynamic).at(place))?;
        world.add_collider(body, ColliderDef::new(Shape::cuboid(Vec3::ONE)?))?;
    }
    (0..3).try_for_each(|_| world.step().map(drop))?;
    Ok(Engine::new(world, (), Policy::Open(OpenLimits::default()), None)?.to_bytes()?)
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    Ok(bincode::serde::encode_to_vec(value, bincode::config::standard())?)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    Ok(bincode::serde::decode_from_slice(bytes, bincode::config::standard())?.0)
}
