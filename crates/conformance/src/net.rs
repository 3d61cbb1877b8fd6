//! A scene raced between peers, and compared with the same inputs offline.

use std::time::Duration;

use physics_core::FRAMES_PER_SECOND;
use race::{Input, InputEvent, Skill};
use rollback::{Conditions, Frame, Link, PeerId, Phase, Session, Settings, Stats, Testbed, Udp};
use serde::{Deserialize, Serialize};

use crate::{Error, Scene};

/// Besides the scene's own script, each player presses something this often.
const PRESS_INTERVAL_FRAMES: u64 = 45;

/// Describes a race between peers. Each drives the car of its number, and any others drive alone.
#[derive(Debug, Clone, Copy)]
pub struct NetRace {
    /// The race, and its script.
    pub scene: Scene,
    /// Of every peer.
    pub settings: Settings,
    /// Of the link.
    pub conditions: Conditions,
    /// For the link, and for when the players press.
    pub seed: u64,
}

/// How one peer's race ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PeerResult {
    frames: u32,
    hash: String,
    seconds: f64,
    stats: Stats,
}

/// The result of a [`NetRace`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NetReport {
    /// Settled by the first peer.
    pub frames: u32,
    /// Over all peers, as are the next three.
    pub rollbacks: u64,
    /// Simulated again in those.
    pub replayed_frames: u64,
    /// Ticks in which a peer could not advance.
    pub waits: u64,
    /// Checksums on which peers differed.
    pub desyncs: u64,
    /// The mean that a peer sends, without UDP and IP headers.
    pub bytes_per_second_per_peer: f64,
    /// The exact hash of each peer's final state.
    pub settled_hashes: Vec<String>,
    /// That of one race with the same inputs, and no network.
    pub offline_hash: String,
}

impl NetReport {
    /// Whether every peer ended as the offline race did, with no desync on the way.
    pub fn agrees(&self) -> bool {
        self.desyncs == 0 && self.settled_hashes.iter().all(|hash| *hash == self.offline_hash)
    }
}

impl NetRace {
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

    /// Runs every peer in this process, on a simulated link. `watch` is shown how far they have
    /// settled.
    pub fn simulate(&self, mut watch: impl FnMut(Frame)) -> Result<Vec<PeerResult>, Error> {
        let (race, link) = (self.scene.start()?, Link::new(self.conditions, self.seed));
        let mut testbed = Testbed::new(self.settings, link, |_| race.clone())?;
        while !testbed.run(10, |player, frame| self.input(player, frame)) {
            testbed.session(PeerId(0)).inspect(|session| watch(session.settled_frame()));
        }
        let outcomes =
            testbed.logs().filter_map(|(peer, log)| Some((peer, log.outcome.clone()?, log.stats)));
        let results = outcomes.map(|(peer, outcome, stats)| {
            let anchor = outcome.map_err(|cause| Error::Peer { peer, cause })?;
            Ok(PeerResult::new(anchor, testbed.now(), stats))
        });
        results.collect()
    }

    /// Runs one peer in real time. What it sends passes the simulated link first.
    #[allow(clippy::disallowed_types, reason = "the clock paces the peer, and reaches no frame")]
    pub fn play(&self, me: PeerId, mut udp: Udp) -> Result<PeerResult, Error> {
        let mut session = Session::new(self.scene.start()?, self.settings, me)?;
        let mut link = Link::new(self.conditions, self.seed.wrapping_add(me.0.into()));
        let (clock, mut due) = (std::time::Instant::now(), Duration::ZERO);
        loop {
            while let Some((from, bytes)) = udp.receive()? {
                session.receive(from, &bytes);
            }
            let tick = session.tick(clock.elapsed(), |frame| self.input(me, frame));
            let tick = tick.map_err(|cause| Error::Peer { peer: me, cause })?;
            if let Phase::Finished(anchor) = tick.phase {
                return Ok(PeerResult::new(anchor, clock.elapsed(), session.stats()));
            }
            let now = clock.elapsed();
            due = now.max(due + tick.wait(Duration::from_secs(1) / FRAMES_PER_SECOND));
            link.send(now, me, tick.datagrams);
            for to in (0..self.settings.players).map(PeerId) {
                let arrived = std::iter::from_fn(|| link.receive(now, to));
                udp.send(arrived.map(|(_, bytes)| rollback::Datagram { to, bytes }))?;
            }
            std::thread::sleep(due.saturating_sub(clock.elapsed()));
        }
    }

    /// Sums up the peers' results, and runs the race offline to compare.
    pub fn report(&self, peers: &[PeerResult]) -> Result<NetReport, Error> {
        let sum = |count: fn(&Stats) -> u64| peers.iter().map(|peer| count(&peer.stats)).sum();
        let rates = peers.iter().map(|peer| peer.stats.bytes_sent as f64 / peer.seconds);
        Ok(NetReport {
            frames: peers.first().map_or(0, |peer| peer.frames),
            rollbacks: sum(|stats| stats.rollbacks),
            replayed_frames: sum(|stats| stats.replayed_frames),
            waits: sum(|stats| stats.waits),
            desyncs: sum(|stats| stats.desyncs),
            bytes_per_second_per_peer: (rates.sum::<f64>() / peers.len() as f64).round(),
            settled_hashes: peers.iter().map(|peer| peer.hash.clone()).collect(),
            offline_hash: self.offline_hash()?,
        })
    }

    fn offline_hash(&self) -> Result<String, Error> {
        let mut race = self.scene.start()?;
        while !race.is_over() && self.settings.frames.is_none_or(|last| race.frame().0 < last) {
            let frame = Frame(race.frame().0);
            let players =
                (0..self.settings.players).filter(|_| frame.0 >= self.settings.input_delay);
            race.step(&Vec::from_iter(players.map(|player| self.input(PeerId(player), frame))))?;
        }
        Ok(race.exact_hash().to_string())
    }
}

impl PeerResult {
    fn new(anchor: rollback::Anchor, time: Duration, stats: Stats) -> Self {
        let (hash, seconds) = (anchor.checksum.to_string(), time.as_secs_f64());
        Self { frames: anchor.frame.0, hash, seconds, stats }
    }
}
