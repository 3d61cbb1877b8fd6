//! A scene raced over a network, and compared with the same inputs offline.

mod real_time;

use std::time::Duration;

use race::{Input, InputEvent, Race, Skill};
use rollback::{Anchor, Conditions, Frame, Link, PeerId, Settings, Settled, Stats, Testbed};
use serde::{Deserialize, Serialize};

use crate::{Error, Scene};

/// Besides the scene's own script, each player presses something this often.
const PRESS_INTERVAL_FRAMES: u64 = 45;

/// Describes a race between players. Each drives the car of its number, and any others drive alone.
#[derive(Debug, Clone, Copy)]
pub struct NetRace {
    /// The race, and its script.
    pub scene: Scene,
    /// How many there are.
    pub players: u8,
    /// The race ends after this many, if its own rules have not ended it.
    pub frames: u32,
    /// Of the link.
    pub conditions: Conditions,
    /// For the link, and for when the players press.
    pub seed: u64,
    /// The players reach a host, and not each other.
    pub is_hosted: bool,
    /// The last player starts its session only when the race has come this far.
    pub join_at: Option<Frame>,
}

/// How the race ended for one player, or for the host.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PeerResult {
    id: PeerId,
    frames: u32,
    hash: String,
    seconds: f64,
    stats: Stats,
    course: Course,
}

/// How the settled inputs differed from the script.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Course {
    /// What took the place of an input that a host did not get in time, or that a joiner was not yet
    /// there to give. In order of frame.
    substitutes: Vec<(Frame, PeerId, Input)>,
    /// Those who were absent in the last frame.
    absent: Vec<PeerId>,
}

/// The result of a [`NetRace`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NetReport {
    /// Settled by the host, or by the first player.
    pub frames: u32,
    /// Over all players, as are the next three.
    pub rollbacks: u64,
    /// Simulated again in those.
    pub replayed_frames: u64,
    /// Ticks in which a peer could not advance.
    pub waits: u64,
    /// Checksums on which peers differed.
    pub desyncs: u64,
    /// The mean that a player sends, without UDP and IP headers.
    pub bytes_per_second_per_peer: f64,
    /// The exact hash of each player's final state.
    pub settled_hashes: Vec<String>,
    /// That of one race with the same inputs, and no network.
    pub offline_hash: String,
    /// The host's final hash, and how many inputs missed its deadline.
    #[serde(skip)]
    pub host: Option<(String, u64)>,
    /// The players who were not there at the end.
    #[serde(skip)]
    pub absent: Vec<PeerId>,
}

impl NetReport {
    /// Whether all ended as the offline race did, with no desync on the way.
    pub fn agrees(&self) -> bool {
        let mut hashes = self.settled_hashes.iter().chain(self.host.iter().map(|(hash, _)| hash));
        self.desyncs == 0 && hashes.all(|hash| *hash == self.offline_hash)
    }
}

impl NetRace {
    /// Between peers on a perfect link, with all there from the start.
    pub fn new(scene: Scene, players: u8, frames: u32) -> Self {
        let conditions = Conditions::default();
        Self { scene, players, frames, conditions, seed: 1, is_hosted: false, join_at: None }
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::new(self.players).with_frames(self.frames);
        settings.min_players = Some(self.players - u8::from(self.join_at.is_some()));
        settings.start_within = Duration::ZERO;
        settings
    }

    /// The players, and then the host if there is one.
    pub fn ids(&self) -> impl Iterator<Item = PeerId> + use<> {
        (0..self.players).map(PeerId).chain(self.is_hosted.then_some(PeerId::HOST))
    }

    /// The player who comes late.
    pub fn joiner(&self) -> Option<PeerId> {
        self.join_at.map(|_| PeerId(self.players - 1))
    }

    /// One who sees every frame.
    pub fn witness(&self) -> PeerId {
        if self.is_hosted { PeerId::HOST } else { PeerId(0) }
    }

    /// A player's input. The presses move any reference car, at times that no peer can predict.
    pub fn input(&self, player: PeerId, frame: Frame) -> Input {
        let mut input = self.scene.input(physics_core::Frame(frame.0), player.index());
        let clock = u64::from(frame.0) + 7 * u64::from(player.0) + self.seed % 90;
        if clock.is_multiple_of(PRESS_INTERVAL_FRAMES) {
            let kick = [Skill::Boost, Skill::Brake][(clock / PRESS_INTERVAL_FRAMES % 2) as usize];
            input.events.extend([kick, Skill::Slam].map(InputEvent::Skill));
        }
        input
    }

    /// Runs everyone in this process, on a simulated link. `watch` is shown how far they have settled.
    pub fn simulate(&self, mut watch: impl FnMut(Frame)) -> Result<Vec<PeerResult>, Error> {
        let (race, link) = (self.scene.start()?, Link::new(self.conditions, self.seed));
        let start = if self.is_hosted { Testbed::hosted } else { Testbed::new };
        let mut testbed = start(self.settings(), link, |_| race.clone())?;
        let mut joined_at = Duration::ZERO;
        let mut awaited = self.joiner().inspect(|&joiner| testbed.crash(joiner));
        while !testbed.run(1, |player, frame| self.input(player, frame)) {
            let settled = Frame(testbed.log(self.witness()).settled.len() as u32);
            watch(settled);
            if let Some(joiner) = awaited.take_if(|_| self.is_joiner_due(settled)) {
                testbed.start(joiner, race.clone())?;
                joined_at = testbed.now();
            }
        }
        let outcomes =
            testbed.logs().filter_map(|(peer, log)| Some((peer, log.outcome.clone()?, log)));
        let results = outcomes.map(|(peer, outcome, log)| {
            let anchor = outcome.map_err(|cause| Error::Peer { peer, cause })?;
            let mut course = Course::default();
            log.settled.iter().for_each(|settled| self.note(&mut course, settled));
            let began_at = if Some(peer) == self.joiner() { joined_at } else { Duration::ZERO };
            Ok(PeerResult::new(
                peer,
                anchor,
                log.ended_at.unwrap_or(began_at) - began_at,
                log.stats,
                course,
            ))
        });
        results.collect()
    }

    /// The others must have started without it, so it never comes before frame 1.
    fn is_joiner_due(&self, settled: Frame) -> bool {
        self.join_at.is_some_and(|frame| settled >= frame.max(Frame(1)))
    }

    /// The input that the script gives a player who is there from the start.
    fn scripted(&self, player: PeerId, frame: Frame) -> Input {
        if frame.0 < self.settings().input_delay {
            Input::default()
        } else {
            self.input(player, frame)
        }
    }

    /// Between peers, only the joiner's inputs may differ from the script. Any other that does makes
    /// the race differ from the offline one.
    fn note(&self, course: &mut Course, settled: &Settled<Race>) {
        let Settled { frame, ref inputs, present, .. } = *settled;
        for (player, input) in (0..).map(PeerId).zip(inputs) {
            let is_excused =
                self.is_hosted || (Some(player) == self.joiner() && input.events.is_empty());
            if is_excused && *input != self.scripted(player, frame) {
                course.substitutes.push((frame, player, input.clone()));
            }
        }
        course.absent = (rollback::Players::all(self.players) - present).iter().collect();
    }

    /// Sums up everyone's results, and runs the race offline to compare.
    pub fn report(&self, results: &[PeerResult]) -> Result<NetReport, Error> {
        let find = |id| results.iter().find(|result| result.id == id);
        let players = Vec::from_iter(results.iter().filter(|result| result.id != PeerId::HOST));
        let sum = |count: fn(&Stats) -> u64| players.iter().map(|peer| count(&peer.stats)).sum();
        let rates = players.iter().map(|peer| peer.stats.bytes_sent as f64 / peer.seconds);
        let (frames, course) = find(self.witness())
            .map(|witness| (witness.frames, witness.course.clone()))
            .unwrap_or_default();
        Ok(NetReport {
            frames,
            rollbacks: sum(|stats| stats.rollbacks),
            replayed_frames: sum(|stats| stats.replayed_frames),
            waits: sum(|stats| stats.waits),
            desyncs: sum(|stats| stats.desyncs),
            bytes_per_second_per_peer: (rates.sum::<f64>() / players.len() as f64).round(),
            settled_hashes: players.iter().map(|peer| peer.hash.clone()).collect(),
            offline_hash: self.offline_hash(course.substitutes)?,
            host: find(PeerId::HOST).map(|host| (host.hash.clone(), host.stats.late_inputs)),
            absent: course.absent,
        })
    }

    fn offline_hash(&self, substitutes: Vec<(Frame, PeerId, Input)>) -> Result<String, Error> {
        let (mut race, mut substitutes) = (self.scene.start()?, substitutes.into_iter().peekable());
        while !race.is_over() && race.frame().0 < self.frames {
            let frame = Frame(race.frame().0);
            let input = |player| {
                let substitute =
                    substitutes.next_if(|&(at, whose, _)| (at, whose) == (frame, player));
                substitute.map_or_else(|| self.scripted(player, frame), |(.., input)| input)
            };
            race.step(&Vec::from_iter((0..self.players).map(PeerId).map(input)))?;
        }
        Ok(race.exact_hash().to_string())
    }
}

impl PeerResult {
    fn new(id: PeerId, anchor: Anchor, time: Duration, stats: Stats, course: Course) -> Self {
        let (hash, seconds) = (anchor.checksum.to_string(), time.as_secs_f64());
        Self { id, frames: anchor.frame.0, hash, seconds, stats, course }
    }
}
