use physics_core::{FRAMES_PER_SECOND, Frame};
use sha2::{Digest, Sha256};

use super::error::at_most;
use super::file::{Body, Press};
use super::terms::{Assets, Terms};
use super::{MAX_RECORDED_FRAMES, Mark, Recording, RecordingError, Sample, v1};
use crate::input::Input;
use crate::race::Race;
use crate::view::StepOutput;

/// Twenty a second, between which a viewer can draw straight lines.
const FRAMES_PER_SAMPLE: u32 = FRAMES_PER_SECOND / 20;

/// A race that notes down each of its frames. To record a networked race, step one of these with
/// the inputs of each settled frame.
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
    pub fn step(&mut self, inputs: &[Input]) -> Result<StepOutput, RecordingError> {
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
        Recording::new(Terms::of(&race.setup.def), assets, body)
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
        at_most("frames", self.hashes().len(), MAX_RECORDED_FRAMES as usize)?;
        let (frame, output) = (race.frame(), race.step(inputs)?);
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
