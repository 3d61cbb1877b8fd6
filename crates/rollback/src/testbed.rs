//! A whole match in one process, on a simulated link and a simulated clock.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::life::Life;
use crate::{
    Anchor, Datagram, Error, Event, Frame, Link, PeerId, Phase, Session, Settings, Settled,
    Simulation, Spectator, Stats,
};

/// Sixty ticks a second.
const TICK: Duration = Duration::from_nanos(16_666_667);

/// All that one peer of a [`Testbed`] has been told.
#[non_exhaustive]
pub struct PeerLog<S: Simulation> {
    /// In the order of delivery.
    pub settled: Vec<Settled<S>>,
    /// In the order of delivery.
    pub events: Vec<Event>,
    /// As of its last tick.
    pub stats: Stats,
    /// None while it is under way.
    pub outcome: Option<Result<Anchor, Error>>,
}

enum Process<S: Simulation> {
    Player(Box<Session<S>>),
    Spectator(Box<Spectator<S>>),
    Stopped,
}

struct Peer<S: Simulation> {
    process: Process<S>,
    next_tick: Duration,
    log: PeerLog<S>,
}

type Interceptor = Box<dyn FnMut(PeerId, &mut Datagram) + Send>;

/// Runs every peer of a match over a [`Link`], as fast as they can be simulated.
///
/// Each ticks 60 times a simulated second, and slows down when it is told to. The same seed and
/// calls give the same match.
pub struct Testbed<S: Simulation> {
    /// The network. Change its conditions, or cut it, between ticks.
    pub link: Link,
    settings: Settings,
    now: Duration,
    peers: BTreeMap<PeerId, Peer<S>>,
    interceptor: Interceptor,
    /// Numbers the sessions' lives, so that a seed gives the same bytes.
    starts: u32,
}

impl<S: Simulation> Testbed<S> {
    /// Starts a session for each player, with the simulation that `start` gives it.
    pub fn new(
        settings: Settings,
        link: Link,
        mut start: impl FnMut(PeerId) -> S,
    ) -> Result<Self, Error> {
        let (now, peers, interceptor) =
            (Duration::ZERO, BTreeMap::new(), Box::new(|_, _: &mut _| {}));
        let mut testbed = Self { link, settings, now, peers, interceptor, starts: 0 };
        // With too few players, the first still has its settings checked.
        for id in (0..settings.players.max(1)).map(PeerId) {
            testbed.start(id, start(id))?;
        }
        Ok(testbed)
    }

    /// Starts a peer afresh, with an empty log: a player as if it had crashed, or a new spectator.
    pub fn start(&mut self, id: PeerId, simulation: S) -> Result<(), Error> {
        let players = Vec::from_iter((0..self.settings.players).map(PeerId));
        let process = if players.contains(&id) || players.is_empty() {
            self.starts += 1;
            let life = Life::numbered(self.starts);
            Process::Player(Box::new(Session::with_life(simulation, self.settings, id, life)?))
        } else {
            Process::Spectator(Box::new(Spectator::new(simulation, self.settings, &players)?))
        };
        let (settled, events, stats, outcome) = Default::default();
        let log = PeerLog { settled, events, stats, outcome };
        self.peers.insert(id, Peer { process, next_tick: self.now, log });

        let spectators =
            Vec::from_iter(self.peers.keys().copied().filter(|id| !players.contains(id)));
        for peer in self.peers.values_mut() {
            if let Process::Player(session) = &mut peer.process {
                spectators.iter().try_for_each(|&id| session.admit_spectator(id))?;
            }
        }
        Ok(())
    }

    /// Makes a peer miss this many ticks. What is sent to it meanwhile waits.
    pub fn freeze(&mut self, id: PeerId, ticks: u32) {
        self.peers
            .entry(id)
            .and_modify(|peer| peer.next_tick = peer.next_tick.max(self.now) + TICK * ticks);
    }

    /// Stops a peer without a word.
    pub fn crash(&mut self, id: PeerId) {
        self.peers.entry(id).and_modify(|peer| peer.process = Process::Stopped);
    }

    /// Stops a peer. A player says goodbye.
    pub fn leave(&mut self, id: PeerId) {
        let old = self
            .peers
            .get_mut(&id)
            .map(|peer| std::mem::replace(&mut peer.process, Process::Stopped));
        if let Some(Process::Player(session)) = old {
            self.link.send(self.now, id, session.leave());
        }
    }

    /// Shows each datagram and its sender to a function, which may damage it.
    pub fn intercept(&mut self, interceptor: impl FnMut(PeerId, &mut Datagram) + Send + 'static) {
        self.interceptor = Box::new(interceptor);
    }

    /// Runs for this many ticks, or until every peer has stopped or has an outcome. Returns whether
    /// all have. `input` gives a player's input for a frame.
    pub fn run(&mut self, ticks: u32, mut input: impl FnMut(PeerId, Frame) -> S::Input) -> bool {
        let end = self.now + TICK * ticks;
        while !self.has_ended() {
            let due = self.peers.iter().map(|(&id, peer)| (peer.next_tick, id)).min();
            let Some((now, id)) = due.filter(|&(now, _)| now < end) else {
                self.now = end;
                return false;
            };
            self.now = now;
            self.tick(id, &mut input);
        }
        true
    }

    /// What a peer has been told.
    ///
    /// # Panics
    ///
    /// If there is no such peer.
    pub fn log(&self, id: PeerId) -> &PeerLog<S> {
        &self.peers[&id].log
    }

    /// Every peer's log, players first.
    pub fn logs(&self) -> impl Iterator<Item = (PeerId, &PeerLog<S>)> {
        self.peers.iter().map(|(&id, peer)| (id, &peer.log))
    }

    /// A player's session, unless it has been stopped.
    pub fn session(&self, id: PeerId) -> Option<&Session<S>> {
        let Process::Player(session) = &self.peers.get(&id)?.process else { return None };
        Some(session)
    }

    /// The simulated time.
    pub fn now(&self) -> Duration {
        self.now
    }

    fn has_ended(&self) -> bool {
        let has_ended =
            |peer: &Peer<S>| peer.log.outcome.is_some() || matches!(peer.process, Process::Stopped);
        self.peers.values().all(has_ended)
    }

    fn tick(&mut self, id: PeerId, input: &mut impl FnMut(PeerId, Frame) -> S::Input) {
        let Self { link, now, .. } = self;
        let Some(Peer { process, next_tick, log }) = self.peers.get_mut(&id) else { return };
        let inbox = std::iter::from_fn(|| link.receive(*now, id));
        *next_tick = *now + TICK;
        let (result, stats) = match process {
            Process::Player(session) => {
                inbox.for_each(|(from, bytes)| session.receive(from, &bytes));
                (session.tick(*now, |frame| input(id, frame)), session.stats())
            }
            Process::Spectator(spectator) => {
                inbox.for_each(|(from, bytes)| spectator.receive(from, &bytes));
                (spectator.tick(*now), spectator.stats())
            }
            Process::Stopped => return inbox.for_each(drop),
        };
        log.stats = stats;
        match result {
            Ok(mut tick) => {
                *next_tick = *now + tick.wait(TICK);
                tick.datagrams.iter_mut().for_each(|datagram| (self.interceptor)(id, datagram));
                link.send(*now, id, tick.datagrams);
                log.settled.extend(tick.settled);
                log.events.extend(tick.events);
                if let Phase::Finished(anchor) = tick.phase {
                    log.outcome = Some(Ok(anchor));
                }
            }
            Err(error) => log.outcome = Some(Err(error)),
        }
    }
}
