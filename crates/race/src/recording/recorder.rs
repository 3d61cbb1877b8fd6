use physics_core::{FRAMES_PER_SECOND, Frame};
use rollback::MatchRecording;
use sha2::{Digest, Sha256};

use super::assets::Assets;
use super::error::at_most;
use super::file::{Body, Press};
use super::{MAX_RECORDED_FRAMES, Mark, Recording, RecordingError, Sample, v1};
use crate::input::Input;
use crate::race::Race;
use crate::view::StepOutput;

/// Twenty a second, between which a viewer can draw straight lines.
const FRAMES_PER_SAMPLE: u32 = FRAMES_PER_SECOND / 20;

/// A race that notes down each of its frames. To record a networked race, step one of these with
/// the inputs of each settled frame, or use [`Recording::of_match`].
#[derive(Debug)]
pub struct Recorder {
    race: Race,
    assets: Assets,
    body: Body,
}

impl Recorder {
    /// Starts from the race as it is now.
    pub fn new(race: Race) -> Result<Self, RecordingError> {
        Ok(Self { assets: Assets::of(&race)?, body: Body::starting(&race), race })
    }

    /// [Steps](Race::step) the race, for up to [`MAX_RECORDED_FRAMES`].
    ///
    /// A peer that catches up never settles the frames that it skipped. Its next inputs then give
    /// [`RecordingError::Gap`], and what was recorded before them stays true.
    pub fn step(&mut self, inputs: &[Input]) -> Result<StepOutput, RecordingError> {
        let (next, mut settled) =
            (self.race.frame(), inputs.iter().filter_map(|input| input.settled_in));
        if let Some(given) = settled.find(|&frame| frame != next) {
            return Err(RecordingError::Gap { next, given });
        }
        self.body.step(&mut self.race, inputs)
    }

    /// The race as it is now.
    pub fn race(&self) -> &Race {
        &self.race
    }

    /// Ends the recording, whether or not the race is over.
    pub fn finish(self) -> Recording {
        let Self { race, assets, mut body } = self;
        body.close(&race);
        Recording::new(race.setup.terms.clone(), assets, body)
    }
}

impl Recording {
    /// Plays what a host, a player or a spectator recorded of a match, and notes it down. `race` must
    /// have the match's terms. Each frame is checked against the match's hash, and a gap is an error.
    pub fn of_match(played: &MatchRecording, mut race: Race) -> Result<Self, RecordingError> {
        let (frames, refuse) = (played.frames(), |cause: rollback::RecordingError| {
            RecordingError::Match(cause.to_string())
        });
        played.seek(&mut race, frames.start).map_err(refuse)?;
        let (assets, mut body) = (Assets::of(&race)?, Body::starting(&race));
        for frame in (frames.start.0..frames.end.0).map(rollback::Frame) {
            let (inputs, _) = played.inputs(frame).map_err(refuse)?;
            body.note(&mut race, &inputs, |race| played.step(race, frame).map_err(refuse))?;
        }
        Ok(Recorder { race, assets, body }.finish())
    }
}

impl Body {
    pub(super) fn starting(race: &Race) -> Self {
        let mut body = Self { first_frame: race.frame(), ..Self::default() };
        body.push_hash(race, &[]);
        body.samples.push(Sample::of(race));
        body
    }

    pub(super) fn step(
        &mut self,
        race: &mut Race,
        inputs: &[Input],
    ) -> Result<StepOutput, RecordingError> {
        self.note(race, inputs, |race| Ok(race.step(inputs)?))
    }

    /// Notes down the frame that `step` makes of these inputs.
    fn note(
        &mut self,
        race: &mut Race,
        inputs: &[Input],
        step: impl FnOnce(&mut Race) -> Result<StepOutput, RecordingError>,
    ) -> Result<StepOutput, RecordingError> {
        at_most("frames", self.hashes().len(), MAX_RECORDED_FRAMES as usize)?;
        let (frame, output) = (race.frame(), step(race)?);
        let pressed = inputs.iter().zip(0..).filter(|(input, _)| !input.events.is_empty());
        let presses = Vec::from_iter(pressed.map(|(input, slot)| Press {
            frame,
            slot,
            events: input.events.clone(),
        }));
        self.push_hash(race, &presses);
        self.inputs.extend(presses);
        self.marks.extend(Mark::all_in(&output));
        if output.frame.0.is_multiple_of(FRAMES_PER_SAMPLE) {
            self.samples.push(Sample::of(race));
        }
        Ok(output)
    }

    pub(super) fn close(&mut self, race: &Race) {
        let last: Option<Frame> = self.samples.last().map(|sample| sample.frame);
        self.samples.extend((last != Some(race.frame())).then(|| Sample::of(race)));
        (self.last_hash, self.end, self.standings) =
            (race.exact_hash().0, race.end(), race.standings());
    }

    /// It covers the inputs too, as one that does nothing leaves no trace in the race.
    fn push_hash(&mut self, race: &Race, presses: &[Press]) {
        let presses = v1::hashed_inputs(presses);
        let hash = Sha256::new().chain_update(race.exact_hash().0).chain_update(presses).finalize();
        self.hashes.extend_from_slice(&hash[..Self::HASH_BYTES]);
    }
}
