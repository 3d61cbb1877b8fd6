use std::time::Duration;

use crate::catch_up::{Follower, Purpose};
use crate::node::{Node, Route};
use crate::settings::within;
use crate::wire::Unread;
use crate::{Error, Frame, PeerId, Phase, Players, Secret, Settings, Simulation, Stats, Tick};

/// Watches a match, from any time on. It gives no input, casts no vote and holds nobody up.
///
/// It starts from the latest checkpoint, and plays only settled frames, so it never rolls back. If
/// its state differs from the players', it fetches a new checkpoint, at most three times running.
pub struct Spectator<S: Simulation> {
    node: Node<S>,
    sources: Vec<PeerId>,
    follower: Follower,
    error: Option<Error>,
}

impl<S: Simulation> Spectator<S> {
    /// Takes a simulation in the match's starting state. Each of `sources` is a player who has
    /// [admitted](crate::Session::admit_spectator) it. Most of them must name the same checkpoint.
    pub fn new(simulation: S, settings: Settings, sources: &[PeerId]) -> Result<Self, Error> {
        let node = Node::new(simulation, settings, Route::Peers(None))?;
        let players = u128::from(settings.players);
        sources.iter().try_for_each(|id| within("a source's id", id.0, 0..=players - 1))?;
        let sources: Players = sources.iter().copied().collect();
        within("the number of sources", sources.len() as u64, 1..=players)?;
        Ok(Self::watching(node, sources.iter().collect()))
    }

    /// Watches through a host, which has [admitted](crate::Host::admit) `me` with this secret.
    pub fn hosted(
        simulation: S,
        settings: Settings,
        me: PeerId,
        secret: &Secret,
    ) -> Result<Self, Error> {
        let node = Node::new(simulation, settings, Route::Host(me, secret))?;
        within("a spectator's id", me.0, settings.players.into()..=u128::from(PeerId::HOST.0 - 1))?;
        Ok(Self::watching(node, vec![PeerId::HOST]))
    }

    fn watching(node: Node<S>, sources: Vec<PeerId>) -> Self {
        Self {
            node,
            follower: Follower::new(Purpose::Watch, sources.clone()),
            sources,
            error: None,
        }
    }

    /// Records from the next frame that it plays, as a [session](crate::Session::record) does.
    pub fn record(&mut self) {
        self.node.record();
    }

    /// Takes a datagram. What cannot be used is [counted](Stats::ignored) and dropped.
    pub fn receive(&mut self, from: PeerId, datagram: &[u8]) {
        if !self.sources.contains(&from) {
            return Unread::UnknownSender.count(&mut self.node.stats.ignored);
        }
        let result = match self.node.read(from, datagram) {
            Ok((_, messages)) => messages
                .into_iter()
                .try_for_each(|message| self.follower.receive(&mut self.node, from, message)),
            Err(Unread::Mismatch(error)) if !self.follower.is_playing() => Err(error),
            Err(_) => Ok(()),
        };
        self.error = self.error.take().or(result.err());
    }

    /// Plays a frame, or more if it is behind. Call it once a frame, with the time from any steady
    /// clock. An error is final.
    pub fn tick(&mut self, now: Duration) -> Result<Tick<S>, Error> {
        let _span = tracing::trace_span!("spectate").entered();
        self.error.clone().map_or(Ok(()), Err)?;
        self.node.start_tick(now);
        let phase = match self.node.ledger.anchor().filter(|_| self.follower.is_playing()) {
            Some(anchor) => self.node.finish_recording().map(|()| Phase::Finished(anchor)),
            None => self.follower.tick(&mut self.node),
        };
        let phase = phase.unwrap_or_else(|error| {
            self.error = Some(error);
            Phase::Closing
        });
        Ok(self.node.finish_tick(phase, 0.0))
    }

    /// The simulation at the [current frame](Self::current_frame), to draw.
    pub fn simulation(&self) -> &S {
        self.node.timeline.simulation()
    }

    /// The state one frame before that, to interpolate from.
    pub fn previous_state(&self) -> Option<&S::State> {
        self.node.timeline.previous()
    }

    /// The next frame to simulate.
    pub fn current_frame(&self) -> Frame {
        self.node.timeline.current()
    }

    /// The last frame whose state has been checked against the players'.
    pub fn checked_frame(&self) -> Frame {
        self.node.ledger.agreed
    }

    /// Counts since it began.
    pub fn stats(&self) -> Stats {
        self.node.stats
    }
}
