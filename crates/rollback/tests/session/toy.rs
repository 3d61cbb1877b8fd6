//! A game in which every input changes every later state, and the checks that all tests share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use rollback::*;

#[derive(Clone, Default)]
pub(crate) struct Toy {
    pub(crate) frame: u32,
    pub(crate) mix: u64,
    /// It goes wrong in these frames.
    pub(crate) faulty: Range<u32>,
    /// Makes its encoded state this much longer.
    pub(crate) padding: usize,
    pub(crate) refuses: bool,
    /// What it encodes is off by one bit.
    pub(crate) misencodes: bool,
    pub(crate) version: &'static str,
}

impl Toy {
    pub(crate) fn faulty(frames: Range<u32>) -> Self {
        Self { faulty: frames, ..Self::default() }
    }
}

impl Simulation for Toy {
    type Input = Vec<u8>;
    type State = (u32, u64);
    type Output = u64;

    fn step(&mut self, inputs: &[Vec<u8>]) -> Result<u64, SimulationError> {
        for &byte in inputs.iter().flat_map(|input| input.iter().chain(&[0])) {
            self.mix = (self.mix ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3).wrapping_add(1);
        }
        self.mix ^= u64::from(self.faulty.contains(&self.frame));
        self.frame += 1;
        Ok(self.mix)
    }

    fn save(&self) -> (u32, u64) {
        (self.frame, self.mix)
    }

    fn load(&mut self, state: &(u32, u64)) -> Result<(), SimulationError> {
        (self.frame, self.mix) = *state;
        Ok(())
    }

    fn encode(&self, (frame, mix): &(u32, u64)) -> Result<Vec<u8>, SimulationError> {
        let mix = mix ^ u64::from(self.misencodes);
        Ok([&frame.to_le_bytes()[..], &mix.to_le_bytes(), &vec![7; self.padding]].concat())
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        // Half done before it refuses, which the session must undo.
        self.frame = u32::from_le_bytes(bytes[..4].try_into()?);
        if self.refuses {
            return Err("it is not to my taste".into());
        }
        self.mix = u64::from_le_bytes(bytes[4..12].try_into()?);
        Ok(())
    }

    fn hash(&self, &(frame, mix): &(u32, u64)) -> Result<Digest, SimulationError> {
        let mut digest = [0; 32];
        digest[..4].copy_from_slice(&frame.to_le_bytes());
        digest[4..12].copy_from_slice(&mix.to_le_bytes());
        Ok(Digest(digest))
    }

    fn version(&self) -> String {
        self.version.into()
    }
}

/// Never the default, and it changes every few frames, at other times for each player.
pub(crate) fn script(player: PeerId, frame: Frame) -> Vec<u8> {
    vec![1 + (frame.0 / (5 + u32::from(player.0)) % 200) as u8]
}

pub(crate) fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// 60 ms one way, give or take 20, with a tenth lost.
pub(crate) fn bad_link() -> Link {
    Link::new(Conditions::new(ms(60), ms(20), 0.1), 1)
}

pub(crate) fn steady_link(latency_ms: u64) -> Link {
    Link::new(Conditions::new(ms(latency_ms), ms(0), 0.0), 1)
}

pub(crate) fn testbed(settings: Settings) -> Testbed<Toy> {
    Testbed::new(settings, bad_link(), |_| Toy::default()).unwrap()
}

/// Each peer's frames came once and in order, any two peers had the same for a frame, and each
/// output follows from the one before and its inputs. Returns the inputs, by frame.
pub(crate) fn one_history<'a>(
    logs: impl IntoIterator<Item = &'a PeerLog<Toy>>,
) -> BTreeMap<u32, Vec<Vec<u8>>> {
    let mut history = BTreeMap::new();
    for log in logs {
        assert!(log.settled.is_sorted_by(|a, b| a.frame < b.frame));
        for Settled { frame, inputs, output, .. } in &log.settled {
            let first = history.entry(frame.0).or_insert((inputs.clone(), *output));
            assert_eq!((&first.0, first.1), (inputs, *output), "{frame}");
        }
    }
    let mut toy = Toy::default();
    for (&frame, (inputs, output)) in &history {
        if frame == toy.frame {
            assert_eq!(toy.step(inputs).unwrap(), *output, "frame {frame}");
        }
        (toy.frame, toy.mix) = (frame + 1, *output);
    }
    history.into_iter().map(|(frame, (inputs, _))| (frame, inputs)).collect()
}

/// Runs to the end, where these players have one history and one anchor. Returns its inputs.
pub(crate) fn finish(testbed: &mut Testbed<Toy>, peers: &[u8]) -> BTreeMap<u32, Vec<Vec<u8>>> {
    assert!(testbed.run(20_000, script));
    let logs = || peers.iter().map(|&peer| testbed.log(PeerId(peer)));
    let anchors: Vec<_> = logs().map(|log| log.outcome.clone().unwrap().unwrap()).collect();
    assert!(anchors.iter().all(|anchor| *anchor == anchors[0]));
    one_history(logs())
}

pub(crate) fn error(testbed: &Testbed<Toy>, peer: u8) -> Error {
    testbed.log(PeerId(peer)).outcome.clone().unwrap().unwrap_err()
}

/// The frames in which a player's input was the default.
pub(crate) fn absences(history: &BTreeMap<u32, Vec<Vec<u8>>>, player: usize) -> Vec<u32> {
    history
        .iter()
        .filter(|(_, inputs)| inputs[player].is_empty())
        .map(|(&frame, _)| frame)
        .collect()
}
