//! Saving and loading must change nothing.

mod subject;

use physics_core::StateHash;

use super::{Depth, Gate, Limit};
use crate::{Error, Scene};
use subject::{Kind, Registries, Subject};

/// The most that a state of eight cars may take.
pub const STATE_BUDGET_BYTES: usize = 12_000;
/// The same, in [`Scene::LARGEST`], which also has 100 moving entities and 50 patches.
pub const LARGEST_COURSE_BUDGET_BYTES: usize = 16_000;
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
    kind: Kind,
    /// How long the three ways run. The other gates take a half and a quarter of it.
    pub frames: u32,
}

/// What one frame is compared by: its quantised hash, and the digests of its whole state, its native
/// part and, if taken, its world.
type Link = ([StateHash; 3], Option<StateHash>);

/// Runs [`LosslessCase::continue_from`] for the named case, in another process.
pub type Elsewhere<'a> = &'a dyn Fn(&str, &[u8]) -> Result<Vec<String>, Error>;

impl LosslessCase {
    /// The [six](Scene::SIX) scenes, those of weapons and of courses, an open world, one
    /// that sleeps and wakes, one of suspension, characters and ragdolls, and one of plain Rapier.
    pub fn all() -> Vec<Self> {
        let six = Scene::SIX.map(|scene| Self::of_scene(scene, FRAMES));
        let others = [Scene::BATTLE, Scene::MELTDOWN, Scene::COURSE, Scene::LOOP, Scene::LARGEST]
            .map(|scene| Self::of_scene(scene, scene.frames));
        let open = Self { name: "open world".into(), kind: Kind::Open, frames: FRAMES };
        six.into_iter()
            .chain(others)
            .chain([open, Self::of_loft(FRAMES), Self::of_fair(FRAMES), Self::of_rapier(FRAMES)])
            .collect()
    }

    pub(crate) fn of_scene(scene: Scene, frames: u32) -> Self {
        Self { name: scene.name.into(), kind: Kind::Race(scene), frames }
    }

    pub(crate) fn of_loft(frames: u32) -> Self {
        Self { name: "loft".into(), kind: Kind::Loft, frames }
    }

    pub(crate) fn of_fair(frames: u32) -> Self {
        Self { name: "fair".into(), kind: Kind::Fair, frames }
    }

    pub(crate) fn of_rapier(frames: u32) -> Self {
        Self { name: "rapier".into(), kind: Kind::Rapier, frames }
    }

    fn start(&self, registries: Option<&Registries>) -> Result<Subject, Error> {
        Subject::start(self.kind, registries)
    }

    /// Runs for all its frames, and then on. Returns the state at that point, and each later hash.
    pub(crate) fn hand_over(&self) -> Result<(Vec<u8>, Vec<String>), Error> {
        let mut subject = self.start(Some(&Registries::default()))?;
        (0..self.frames).try_for_each(|_| subject.step())?;
        Ok((subject.to_bytes()?, run_on(&mut subject)?))
    }

    /// Builds its own world and registry, loads a state, and runs on. Returns each frame's hash.
    pub fn continue_from(&self, bytes: &[u8]) -> Result<Vec<String>, Error> {
        let mut subject = self.start(Some(&Registries::default()))?;
        subject.load(bytes)?;
        run_on(&mut subject)
    }

    /// Its gates.
    pub fn run(&self, depth: Depth, elsewhere: Elsewhere) -> Result<Vec<Gate>, Error> {
        let registry = Registries::default();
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
        let is_due = |subject: &Subject| subject.frame().0.is_multiple_of(LOAD_PERIOD);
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
                Ok(subject.state_hash()? != digests[0]
                    || (inline.is_some() && *inline != Some(subject.world_digest()?)))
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
        ];
        if let Kind::Race(scene) = self.kind {
            let is_largest = scene.name == Scene::LARGEST.name;
            let budget = if is_largest { LARGEST_COURSE_BUDGET_BYTES } else { STATE_BUDGET_BYTES };
            let bytes = sizes.into_iter().max().unwrap_or(0);
            figures.push(("largest state, bytes", bytes as f32, Limit::AtMost(budget as f32)));
        }
        let premises =
            last.premises()?.into_iter().chain([("shapes registered", registry.shape_count())]);
        figures.extend(premises.map(|(check, count)| (check, count as f32, Limit::AtLeast(1.0))));
        let (there, here) = (elsewhere(&self.name, &bytes)?, run_on(&mut last)?);
        figures.push((
            "frames changed in another process",
            differing(&here, &there),
            Limit::AtMost(0.0),
        ));
        Ok(figures.into_iter().map(|figure| Gate::new(figure, &self.name, "lossless")).collect())
    }
}

/// Steps, and returns the new frame's link and the size of its state.
fn step(subject: &mut Subject, inline_period: u32) -> Result<(Link, usize), Error> {
    subject.step()?;
    let bytes = subject.to_bytes()?;
    let info = snapshot::inspect(&bytes)?;
    let digests = [subject.state_hash()?, info.digest, info.native_digest];
    let inline = subject
        .frame()
        .0
        .is_multiple_of(inline_period)
        .then(|| subject.world_digest())
        .transpose()?;
    Ok(((digests, inline), bytes.len()))
}

fn run_on(subject: &mut Subject) -> Result<Vec<String>, Error> {
    let frames = (0..CONTINUED_FRAMES).map(|_| {
        subject.step()?;
        Ok(format!("{} {}", subject.state_hash()?, subject.world_digest()?))
    });
    frames.collect()
}

fn differing<T: PartialEq>(a: &[T], b: &[T]) -> f32 {
    count(a.iter().zip(b).map(|(a, b)| a != b)) + a.len().abs_diff(b.len()) as f32
}

fn count(flags: impl IntoIterator<Item = bool>) -> f32 {
    flags.into_iter().filter(|&flag| flag).count() as f32
}
