//! A game in which every input changes every later state, and the checks that all tests share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use rollback::*;

/// An input that makes a step fail.
pub(crate) const POISON: [u8; 1] = [255];
/// An input that works, unless two players give it at once or the frame's number is odd.
pub(crate) const CLAIM: [u8; 3] = [254; 3];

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
    /// The match ends with this many frames.
    pub(crate) length: Option<u32>,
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
        if inputs.iter().any(|input| *input == POISON) {
            return Err("it was poisoned".into());
        }
        let claims = inputs.iter().filter(|input| **input == CLAIM).count();
        if claims > self.frame as usize % 2 {
            return Err("there was nothing to claim".into());
        }
        Ok(self.mix)
    }

    fn step_with_presence(
        &mut self,
        inputs: &[Vec<u8>],
        present: Players,
    ) -> Result<u64, SimulationError> {
        let absent = (Players::all(inputs.len() as u8) - present).iter();
        self.mix = absent.fold(self.mix, |mix, player| mix.rotate_left(1 + u32::from(player.0)));
        self.step(inputs)
    }

    fn is_over(&self) -> bool {
        self.length == Some(self.frame)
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
        self.frame = u32::from_le_bytes(*bytes.first_chunk().ok_or("it is empty")?);
        if self.refuses {
            return Err("it is not to my taste".into());
        }
        self.mix = u64::from_le_bytes(bytes.get(4..12).ok_or("it is short")?.try_into()?);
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

/// How the players of a match reach each other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Peers,
    Hosted,
    Relayed,
}

impl Mode {
    pub(crate) const ALL: [Self; 3] = [Self::Peers, Self::Hosted, Self::Relayed];

    pub(crate) fn with(
        self,
        settings: Settings,
        link: Link,
        start: impl FnMut(PeerId) -> Toy,
    ) -> Testbed<Toy> {
        let testbed = match self {
            Self::Peers => Testbed::new(settings, link, start),
            Self::Hosted => Testbed::hosted(settings, link, start),
            Self::Relayed => Testbed::relayed(settings, link, start),
        };
        testbed.unwrap()
    }

    pub(crate) fn testbed(self, settings: Settings) -> Testbed<Toy> {
        self.with(settings, bad_link(), |_| Toy::default())
    }
}

pub(crate) const HOST: u8 = PeerId::HOST.0;

/// Ticks some sessions by hand, on a link. Each has the id of its place.
pub(crate) fn tick_all<S: Simulation>(
    sessions: &mut [Session<S>],
    link: &mut Link,
    now: Duration,
    mut input: impl FnMut(PeerId, Frame) -> S::Input,
) -> Vec<Result<Tick<S>, Error>> {
    let tick = |(session, id): (&mut Session<S>, PeerId)| {
        while let Some((from, bytes)) = link.receive(now, id) {
            session.receive(from, &bytes);
        }
        let tick = session.tick_shared(now, &mut input)?;
        link.send(now, id, tick.datagrams.clone());
        Ok(tick)
    };
    sessions.iter_mut().zip((0..).map(PeerId)).map(tick).collect()
}

/// The time of a tick, at 60 a second.
pub(crate) fn at(tick: u32) -> Duration {
    Settings::new(2).frame_time * tick
}

pub(crate) fn reports(log: &PeerLog<Toy>) -> Vec<&Report> {
    let reports = log
        .events
        .iter()
        .map(|event| if let Event::Report(report) = event { Some(&**report) } else { None });
    reports.flatten().collect()
}

/// The frames in which a player was present, as runs.
pub(crate) fn stays(log: &PeerLog<Toy>, player: u8) -> Vec<Range<u32>> {
    let present = log.settled.iter().filter(|settled| settled.present.contains(PeerId(player)));
    let frames = Vec::from_iter(present.map(|settled| settled.frame.0));
    frames.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

/// Each peer's frames came once and in order, any two peers had the same for a frame, and each
/// output follows from the one before and its inputs. Returns the inputs, by frame.
pub(crate) fn one_history<'a>(
    logs: impl IntoIterator<Item = &'a PeerLog<Toy>>,
) -> BTreeMap<u32, Vec<Vec<u8>>> {
    let mut history = BTreeMap::new();
    for log in logs {
        assert!(log.settled.is_sorted_by(|a, b| a.frame < b.frame));
        for Settled { frame, inputs, present, output, .. } in &log.settled {
            let first = history.entry(frame.0).or_insert((inputs.clone(), *present, *output));
            assert_eq!((&first.0, first.1, first.2), (inputs, *present, *output), "{frame}");
        }
    }
    let mut toy = Toy::default();
    for (&frame, (inputs, present, output)) in &history {
        if frame == toy.frame {
            assert_eq!(toy.step_with_presence(inputs, *present).unwrap(), *output, "frame {frame}");
        }
        (toy.frame, toy.mix) = (frame + 1, *output);
    }
    history.into_iter().map(|(frame, (inputs, ..))| (frame, inputs)).collect()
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
