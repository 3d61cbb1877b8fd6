//! Saving and loading must change nothing.

mod subject;

use physics_core::{Body, BodyKind, StateHash};
use sha2::{Digest, Sha256};
use snapshot::Registry;

use super::{Depth, Figure, Gate, Limit};
use crate::{Error, Scene};
use subject::Subject;

/// The most that a state of eight cars may take.
pub const STATE_BUDGET_BYTES: usize = 65_536;
/// How long a case runs, unless its scene has an end of its own.
const FRAMES: u32 = 600;
/// How far another process runs on from a state.
const CONTINUED_FRAMES: usize = 45;
/// The third of the three ways loads this seldom.
const LOAD_PERIOD: u32 = 37;

/// One simulation that is saved and loaded.
#[derive(Debug, Clone)]
pub struct LosslessCase {
    /// Unique among the cases.
    pub name: String,
    /// None for the open world.
    scene: Option<Scene>,
    /// How long the three ways run. The other gates take a half and a quarter of it.
    pub frames: u32,
}

/// What one frame is compared by: its quantised hash, and the digests of its wire form, its native
/// part and, if taken, its inline form.
type Link = ([StateHash; 3], Option<StateHash>);

/// Runs [`LosslessCase::continue_from`] for the named case, in another process.
pub type Elsewhere<'a> = &'a dyn Fn(&str, &[u8]) -> Result<Vec<String>, Error>;

impl LosslessCase {
    /// The [six](Scene::SIX) scenes, those of weapons and of courses, and an open world.
    pub fn all() -> Vec<Self> {
        let six = Scene::SIX.map(|scene| Self::of_scene(scene, FRAMES));
        let others = [Scene::BATTLE, Scene::MELTDOWN, Scene::COURSE, Scene::LOOP, Scene::LARGEST]
            .map(|scene| Self::of_scene(scene, scene.frames));
        let open = Self { name: "open world".into(), scene: None, frames: FRAMES };
        six.into_iter().chain(others).chain([open]).collect()
    }

    pub(crate) fn of_scene(scene: Scene, frames: u32) -> Self {
        Self { name: scene.name.into(), scene: Some(scene), frames }
    }

    fn start(&self, registry: Option<&Registry>) -> Result<Subject, Error> {
        match self.scene {
            Some(scene) => Ok(Subject::Race(scene.start_in(registry.cloned())?, scene)),
            None => Subject::open(registry),
        }
    }

    /// Builds its own world and registry, loads a state, and runs on. Returns each frame's hash.
    pub fn continue_from(&self, bytes: &[u8]) -> Result<Vec<String>, Error> {
        let mut subject = self.start(Some(&Registry::default()))?;
        subject.load(bytes)?;
        run_on(&mut subject)
    }

    /// Its gates.
    pub fn run(&self, depth: Depth, elsewhere: Elsewhere) -> Result<Vec<Gate>, Error> {
        let registry = Registry::default();
        let inline_period = if depth == Depth::Full { 1 } else { 30 };
        let chain = |registry, frames, before: &dyn Fn(&mut Subject) -> Result<(), Error>| {
            let mut subject = self.start(registry)?;
            let links = (0..frames)
                .map(|_| before(&mut subject).and_then(|()| step(&mut subject, inline_period)));
            Ok::<_, Error>((
                links.collect::<Result<Vec<_>, _>>()?.into_iter().unzip::<_, _, Vec<_>, Vec<_>>(),
                subject,
            ))
        };
        // A wrong step in between shows that the load, and not luck, restored the state.
        let reload = |subject: &mut Subject| {
            let saved = subject.save();
            subject.step().and_then(|()| subject.load_own(&saved))
        };
        let is_due = |subject: &Subject| subject.world().frame().0.is_multiple_of(LOAD_PERIOD);
        let (frames, held) = (self.frames, Some(&registry));
        let ((saving, sizes), mut last) = chain(held, frames, &|subject| {
            subject.save();
            Ok(())
        })?;
        let ((always, _), _) = chain(held, frames, &reload)?;
        let ((seldom, _), _) =
            chain(held, frames, &|subject| if is_due(subject) { reload(subject) } else { Ok(()) })?;
        let ((foreign, _), _) =
            chain(held, frames / 2, &|subject| subject.load(&subject.to_bytes()?))?;

        let is_neutral = |registry, saves: bool| {
            let mut subject = self.start(registry)?;
            let changed = saving[..frames as usize / 4].iter().map(|(digests, inline)| {
                drop(saves.then(|| subject.save()));
                subject.step()?;
                Ok(subject.state_hash() != digests[0]
                    || (inline.is_some() && *inline != Some(inline_digest(&subject)?)))
            });
            Ok::<_, Error>(count(changed.collect::<Result<Vec<_>, Error>>()?))
        };
        let bytes = last.to_bytes()?;
        let mut figures = vec![
            (
                "frames changed by loading each frame",
                differing(&saving, &always),
                Limit::AtMost(0.0),
            ),
            (
                "frames changed by loading every 37th",
                differing(&saving, &seldom),
                Limit::AtMost(0.0),
            ),
            (
                "frames changed by foreign loads",
                differing(&saving[..foreign.len()], &foreign),
                Limit::AtMost(0.0),
            ),
            ("frames changed by saving", is_neutral(held, false)?, Limit::AtMost(0.0)),
            (
                "frames changed by registering",
                is_neutral(None, true)? + is_neutral(None, false)?,
                Limit::AtMost(0.0),
            ),
            (
                "largest state, bytes",
                sizes.into_iter().max().unwrap_or(0) as f32,
                Limit::AtMost(STATE_BUDGET_BYTES as f32),
            ),
        ];
        figures.extend(premises(&last, &registry, bytes.len())?);
        let (there, here) = (elsewhere(&self.name, &bytes)?, run_on(&mut last)?);
        figures.push((
            "frames changed in another process",
            differing(&here, &there),
            Limit::AtMost(0.0),
        ));
        Ok(figures.into_iter().map(|figure| Gate::new(figure, &self.name, "lossless")).collect())
    }
}

/// What the run must have covered, for its gates to mean anything.
fn premises(
    subject: &Subject,
    registry: &Registry,
    state_bytes: usize,
) -> Result<[Figure; 4], Error> {
    let world = subject.world();
    let is_wheel = |body: &Body| body.kind() == BodyKind::Dynamic && body.colliders().len() == 1;
    let wheels = world.bodies().filter(|(_, body)| is_wheel(body));
    let loose = wheels.map(|(id, _)| world.joints().all(|(_, joint)| joint.bodies[1] != id));
    Ok([
        ("joints removed", count(loose), Limit::AtLeast(1.0)),
        (
            "colliders disabled",
            count(world.colliders().map(|(_, collider)| !collider.is_enabled())),
            Limit::AtLeast(1.0),
        ),
        ("shapes registered", registry.counts().shapes as f32, Limit::AtLeast(1.0)),
        (
            "inline size ÷ referenced",
            (snapshot::world_to_inline(world)?.len() / state_bytes) as f32,
            Limit::AtLeast(2.0),
        ),
    ])
}

/// Steps, and returns the new frame's link and the size of its state.
fn step(subject: &mut Subject, inline_period: u32) -> Result<(Link, usize), Error> {
    subject.step()?;
    let bytes = subject.to_bytes()?;
    let digests = [
        subject.state_hash(),
        StateHash(Sha256::digest(&bytes).into()),
        snapshot::inspect(&bytes)?.native_digest,
    ];
    let inline = subject
        .world()
        .frame()
        .0
        .is_multiple_of(inline_period)
        .then(|| inline_digest(subject))
        .transpose()?;
    Ok(((digests, inline), bytes.len()))
}

fn inline_digest(subject: &Subject) -> Result<StateHash, Error> {
    Ok(StateHash(Sha256::digest(snapshot::world_to_inline(subject.world())?).into()))
}

fn run_on(subject: &mut Subject) -> Result<Vec<String>, Error> {
    let frames = (0..CONTINUED_FRAMES).map(|_| {
        subject.step()?;
        Ok(format!("{} {}", subject.state_hash(), inline_digest(subject)?))
    });
    frames.collect()
}

fn differing<T: PartialEq>(a: &[T], b: &[T]) -> f32 {
    count(a.iter().zip(b).map(|(a, b)| a != b)) + a.len().abs_diff(b.len()) as f32
}

fn count(flags: impl IntoIterator<Item = bool>) -> f32 {
    flags.into_iter().filter(|&flag| flag).count() as f32
}
