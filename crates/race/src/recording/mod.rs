//! A whole race in one file: what it takes to run it again, and what it takes to watch it.

mod assets;
mod error;
mod file;
mod recorder;
mod texts;
mod v1;
mod v2;
mod view;

use std::ops::RangeInclusive;

use physics_core::{FRAMES_PER_SECOND, Frame, StateHash};
use track_collision::{Digest, Options};

use crate::input::Input;
use crate::race::Race;
use crate::setup::RaceDef;
use crate::state::RoundEnd;
use crate::view::Standing;
use file::{Body, File};

pub use error::RecordingError;
pub use recorder::Recorder;
pub use view::{CarSample, Mark, MarkKind, Sample};

/// The version of the recordings that this library writes.
pub const RECORDING_VERSION: u32 = 2;
/// No larger recording is written or read.
pub const MAX_RECORDING_BYTES: usize = 128 << 20;
/// The longest time limit: half an hour.
pub const MAX_RECORDED_FRAMES: u32 = 1800 * FRAMES_PER_SECOND;

/// A race that a [`Recorder`] noted down: its track and cars, its inputs, a hash of each frame,
/// poses for a viewer, and its result.
///
/// A results server checks a player's recording against the race that the server set:
///
/// ```
/// use race::{CarSpec, Input, Race, RaceDef, Recorder, Recording, Skill};
///
/// let def = RaceDef::new(track_collision::Fixture::Oval.track(None)?, vec![CarSpec::light()]);
/// let mut recorder = Recorder::new(Race::new(def.clone())?)?;
/// recorder.step(&[Input::skills([Skill::Boost])])?;
/// let upload = recorder.finish().to_bytes()?;
///
/// let replayed = Recording::from_bytes(&upload)?.verify(Race::new(def)?)?;
/// assert_eq!(replayed.standings()[0].laps, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Recording(File);

impl Recording {
    /// The [physics](snapshot::engine_version) that made it.
    pub fn engine_version(&self) -> &str {
        &self.0.engine_version
    }

    /// Its race's [`terms_digest`](Race::terms_digest). A recording of version 1 has none.
    pub fn terms_digest(&self) -> Option<Digest> {
        (self.0.version > 1).then(|| self.0.terms.digest())
    }

    /// From the one that it starts in to its last.
    pub fn frames(&self) -> RangeInclusive<Frame> {
        let (first, steps) =
            (self.0.race.first_frame, self.0.race.hashes().len().saturating_sub(1));
        first..=Frame(first.0.saturating_add(steps as u32))
    }

    /// Whether it starts as [`Race::new`] does, and not from a state that it holds.
    pub fn starts_on_grid(&self) -> bool {
        self.0.assets.start.is_none()
    }

    /// For the step from this frame to the next, by slot.
    pub fn inputs(&self, frame: Frame) -> Vec<Input> {
        let (all, mut inputs) =
            (&self.0.race.inputs, vec![Input::default(); self.0.terms.cars.len()]);
        let from_here = &all[all.partition_point(|press| press.frame < frame)..];
        for press in from_here.iter().take_while(|press| press.frame == frame) {
            inputs[usize::from(press.slot)].events.clone_from(&press.events);
        }
        inputs
    }

    /// The cars in its first frame, its last, and every third between them.
    pub fn samples(&self) -> &[Sample] {
        &self.0.race.samples
    }

    /// Its hits and breaks, in order.
    pub fn marks(&self) -> &[Mark] {
        &self.0.race.marks
    }

    /// When and why the race ended, if it did.
    pub fn end(&self) -> Option<RoundEnd> {
        self.0.race.end
    }

    /// In its last frame.
    pub fn standings(&self) -> &[Standing] {
        &self.0.race.standings
    }

    /// The [exact hash](Race::exact_hash) of its last frame.
    pub fn last_hash(&self) -> StateHash {
        StateHash(self.0.race.last_hash)
    }

    /// Admits the track and the cars that it holds. It only names its materials and layout, so give those
    /// that it was made with. The track has the limits of a [ribbon](track_collision::Limits::for_ribbons).
    pub fn race_def(&self, options: &Options) -> Result<RaceDef, RecordingError> {
        self.0.assets.admit((&self.0.terms, self.0.version), options)
    }

    /// The race that it starts from, by its own account: that of [`race_def`](Self::race_def), in
    /// its first frame.
    pub fn start(&self, options: &Options) -> Result<Race, RecordingError> {
        let mut race = Race::new(self.race_def(options)?)?;
        self.0.assets.start.iter().try_for_each(|state| race.migrate_state(state))?;
        Ok(race)
    }

    /// Runs its inputs from `start`, and checks its hashes, poses, marks and result against what
    /// they give. Returns the race as it ends. Its copies of the track and cars are checked only by
    /// [`start`](Self::start).
    ///
    /// Its own [`start`](Self::start) shows only that it is true to itself. To know that it is of
    /// your track, cars, rules and grid, give a race that you have made.
    pub fn verify(&self, start: Race) -> Result<Race, RecordingError> {
        self.verify_with(start, |_| {})
    }

    /// The same, but shows each frame to `watch` once it is found true.
    pub fn verify_with(
        &self,
        mut race: Race,
        mut watch: impl FnMut(&Race),
    ) -> Result<Race, RecordingError> {
        let _span = tracing::debug_span!("verify", frames = self.0.race.hashes().len()).entered();
        let (File { engine_version, terms, race: claimed, .. }, ours) =
            (&self.0, snapshot::engine_version());
        if *engine_version != ours {
            return Err(RecordingError::OtherEngine { theirs: engine_version.clone(), ours });
        }
        let mut found = Body::starting(&race);
        let starts_alike =
            (found.first_frame, found.hashes()[0]) == (claimed.first_frame, claimed.hashes()[0]);
        if let Some(term) =
            terms.difference(&race.setup.terms).or((!starts_alike).then_some("start"))
        {
            return Err(RecordingError::OtherRace(term));
        }
        for hash in &claimed.hashes()[1..] {
            let inputs = self.inputs(race.frame());
            found.step(&mut race, &inputs)?;
            if found.hashes().last() != Some(hash) {
                return Err(RecordingError::Diverged { frame: race.frame() });
            }
            watch(&race);
        }
        found.close(&race);
        let parts = [
            ("last hash", found.last_hash == claimed.last_hash),
            ("result", (found.end, &found.standings) == (claimed.end, &claimed.standings)),
            ("list of poses", found.samples == claimed.samples),
            ("list of marks", found.marks == claimed.marks),
        ];
        parts
            .into_iter()
            .find(|(_, is_true)| !is_true)
            .map_or(Ok(race), |(part, _)| Err(RecordingError::Misreported(part)))
    }
}
