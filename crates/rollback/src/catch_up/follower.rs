//! A peer that follows the match from outside: a spectator, or a player on its way back in.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use super::{Download, Feed};
use crate::checkpoint::Offer;
use crate::input::InputLog;
use crate::ledger::Ledger;
use crate::limits::{HISTORY_FRAMES, MAX_SNAPSHOT_BYTES, MAX_SPECTATOR_SNAPSHOT_BYTES};
use crate::node::Node;
use crate::roster::{Epoch, Roster, Seat};
use crate::wire::{Blob, Message};
use crate::{Error, Event, Frame, MAX_PLAYERS, PeerId, Phase, Simulation};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Watch,
    Play(PeerId),
}

impl Purpose {
    /// Counts a state that differed from the agreed one. A player gives up at the third running,
    /// and a spectator after three new checkpoints.
    pub(crate) fn strike<S: Simulation>(
        self,
        node: &mut Node<S>,
        frame: Frame,
    ) -> Result<(), Error> {
        (node.strikes, node.struck_at) = (node.strikes + 1, frame);
        let is_out = node.strikes >= if self == Self::Watch { 4 } else { 3 };
        if is_out { Err(Error::PersistentDesync { frame }) } else { Ok(()) }
    }
}

enum Stage {
    /// Gathering each source's offers, until a majority has one in common.
    Choosing(BTreeMap<PeerId, Vec<Offer>>),
    Fetching {
        offer: Offer,
        /// The other sources' offers of the same state.
        untried: BTreeMap<PeerId, Offer>,
        download: Download,
    },
    Playing(Feed),
}

impl Stage {
    /// Turns to the first of these sources, or back to choosing if there is none.
    fn fetching(mut untried: BTreeMap<PeerId, Offer>, now: Duration) -> Self {
        untried.pop_first().map_or(Self::Choosing(BTreeMap::new()), |(source, offer)| {
            let blob = Blob::Checkpoint(offer.frame);
            let download = Download::new(source, blob, offer.bytes as usize, now);
            Self::Fetching { offer, untried, download }
        })
    }
}

pub(crate) struct Follower {
    purpose: Purpose,
    /// The players that it can reach, or the host, in order.
    reachable: Vec<PeerId>,
    /// Each checkpoint that failed its checks, and its source.
    refused: Vec<(PeerId, Offer)>,
    stage: Stage,
    /// The epoch in which it asked for its seat back.
    asked_in: Option<Epoch>,
    /// It may play again: it has been given its seat or, with a host, needs no leave to.
    pub(crate) is_seated: bool,
}

impl Follower {
    pub(crate) fn new(purpose: Purpose, reachable: Vec<PeerId>) -> Self {
        let (refused, stage) = (Vec::new(), Stage::Choosing(BTreeMap::new()));
        Self { purpose, reachable, refused, stage, asked_in: None, is_seated: false }
    }

    fn sources<S: Simulation>(&self, node: &Node<S>) -> Vec<PeerId> {
        let is_source = |&peer: &PeerId| node.is_hosted() || node.members().contains(peer);
        self.reachable.iter().copied().filter(is_source).collect()
    }

    /// A peer whose checkpoint failed is not asked again. A relay takes its checkpoints from each
    /// player in turn, so a host gets a chance for each seat.
    fn has_given_up_on<S: Simulation>(&self, node: &Node<S>, source: PeerId) -> bool {
        let failures = self.refused.iter().filter(|(peer, _)| *peer == source).count();
        failures >= if node.is_hosted() { MAX_PLAYERS.into() } else { 1 }
    }

    pub(crate) fn receive<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        from: PeerId,
        message: Message,
    ) -> Result<(), Error> {
        match (message, &mut self.stage) {
            (Message::Roster(roster), _)
                if roster.epoch > node.roster().epoch && !roster.is_rival_of(node.roster()) =>
            {
                self.learn(node, roster)
            }
            (Message::Offers { terms, offers }, Stage::Choosing(heard)) => {
                node.terms.compare(from, &terms)?;
                heard.insert(from, offers);
            }
            (message, Stage::Fetching { download, .. }) => {
                download.receive(from, &message, node.clock.now)
            }
            (message, Stage::Playing(feed)) => feed.receive(node, message),
            (_, Stage::Choosing(_)) => {}
        }
        Ok(())
    }

    /// A seat is taken only if it answers this peer's own request. Any other is from before a
    /// restart or a desync, and is given up.
    fn learn<S: Simulation>(&mut self, node: &mut Node<S>, roster: Roster) {
        if let (Purpose::Play(me), Stage::Playing(_)) = (self.purpose, &self.stage)
            && self.asked_in == Some(roster.epoch - 1)
            && roster.seated().contains(me)
            && roster.floor < node.timeline.current() + HISTORY_FRAMES
        {
            let old = node.roster().clone();
            [&old, &roster].into_iter().for_each(|roster| node.inputs.reseat(roster));
            self.is_seated = true;
        }
        node.adopt(roster);
    }

    pub(crate) fn tick<S: Simulation>(&mut self, node: &mut Node<S>) -> Result<Phase, Error> {
        self.choose(node)?;
        self.fetch(node)?;
        let phase = self.play(node)?;
        self.announce(node);
        if node.is_out_of_patience() {
            return Err(Error::NoSource { frame: node.timeline.settled() });
        }
        Ok(phase)
    }

    /// Picks the newest checkpoint that most of the sources name.
    fn choose<S: Simulation>(&mut self, node: &mut Node<S>) -> Result<(), Error> {
        let (sources, Stage::Choosing(heard)) = (self.sources(node), &self.stage) else {
            return Ok(());
        };
        let naming = |state: &Offer| {
            let is_same = |offer: &&Offer| (offer.frame, offer.hash) == (state.frame, state.hash);
            let mut naming = BTreeMap::new();
            for &peer in &sources {
                if let Some(&own) = heard.get(&peer).and_then(|offers| offers.iter().find(is_same))
                {
                    naming.insert(peer, own);
                }
            }
            naming
        };
        let offers = heard.values().flatten().map(|offer| (*offer, naming(offer)));
        // From before a desync it would play the same frame again, and likely go wrong the same way.
        let is_pressed = node.stalled_for() > node.settings().patience / 2;
        let chosen = offers
            .filter(|(offer, _)| offer.frame >= node.struck_at || is_pressed)
            .filter(|(_, naming)| 2 * naming.len() > sources.len())
            .max_by_key(|(offer, _)| *offer);
        let mut untried = chosen.map(|(_, naming)| naming).unwrap_or_default();
        untried.retain(|&peer, &mut offer| {
            !self.has_given_up_on(node, peer) && !self.refused.contains(&(peer, offer))
        });
        let Some(least_bytes) = untried.values().map(|offer| offer.bytes).min() else {
            self.reachable.iter().for_each(|&peer| node.outbox.send(peer, &Message::Ask));
            return Ok(());
        };
        let limit = if self.purpose == Purpose::Watch {
            MAX_SPECTATOR_SNAPSHOT_BYTES
        } else {
            MAX_SNAPSHOT_BYTES
        };
        if least_bytes > limit as u64 {
            return Err(Error::SnapshotTooLarge { bytes: least_bytes, limit });
        }
        untried.retain(|_, offer| offer.bytes <= limit as u64);
        self.stage = Stage::fetching(untried, node.clock.now);
        Ok(())
    }

    fn fetch<S: Simulation>(&mut self, node: &mut Node<S>) -> Result<(), Error> {
        let Stage::Fetching { offer, ref mut untried, ref mut download } = self.stage else {
            return Ok(());
        };
        let source = download.source;
        let Some(bytes) = download.bytes() else {
            download.ask(&mut node.outbox, node.clock.now);
            // The first chunk takes a round trip, which on a slow link is much of the time-out.
            if download.idle_for(node.clock.now) > node.settings().timeout {
                self.stage = Stage::fetching(mem::take(untried), node.clock.now);
            }
            return Ok(());
        };
        match load(node, offer, &bytes)? {
            Ok(()) => {
                node.tick.events.push(Event::CaughtUp { checkpoint: offer.frame, source });
                self.stage = Stage::Playing(Feed::new(source, node.clock.now));
                self.is_seated = node.is_hosted() && self.purpose != Purpose::Watch;
            }
            Err(cause) => {
                self.refused.push((source, offer));
                let untried = mem::take(untried);
                if self.sources(node).iter().all(|&peer| self.has_given_up_on(node, peer)) {
                    return Err(Error::BadSnapshot { peer: source, cause });
                }
                node.tick.events.push(Event::SnapshotRefused { source, cause });
                self.stage = Stage::fetching(untried, node.clock.now);
            }
        }
        Ok(())
    }

    fn play<S: Simulation>(&mut self, node: &mut Node<S>) -> Result<Phase, Error> {
        let (sources, agreed) = (self.sources(node), node.ledger.agreed);
        let Stage::Playing(feed) = &mut self.stage else { return Ok(Phase::CatchingUp) };
        let steps = feed.play(node, self.purpose)?;
        let checked = feed.check(node);
        feed.ask(node, &sources);
        if self.purpose == Purpose::Watch && node.ledger.agreed > agreed {
            node.strikes = 0;
        }
        if feed.is_lost || checked.is_err() {
            (self.stage, self.asked_in) = (Stage::Choosing(BTreeMap::new()), None);
        }
        if let Err(frame) = checked {
            let minority = match self.purpose {
                Purpose::Play(me) => vec![me],
                Purpose::Watch => Vec::new(),
            };
            node.tick.events.push(Event::Desync { frame, minority });
            node.stats.desyncs += 1;
            self.purpose.strike(node, frame)?;
        }
        Ok(match (self.purpose, steps) {
            (Purpose::Watch, 0) => Phase::Waiting,
            (Purpose::Watch, 1) => Phase::Playing,
            _ => Phase::CatchingUp,
        })
    }

    /// Whether it is following a state that is not known to be wrong.
    pub(crate) fn is_playing(&self) -> bool {
        matches!(self.stage, Stage::Playing(_))
    }

    /// Tells the members its epoch, so that they send it a newer roster. A player asks for its seat
    /// once it is level, and past the last of its old inputs.
    fn announce<S: Simulation>(&mut self, node: &mut Node<S>) {
        let epoch = node.roster().epoch;
        let (audience, wants_seat) = match (self.purpose, &self.stage) {
            (Purpose::Play(me), Stage::Playing(feed)) => {
                let is_past = node.settings().players_on(me).iter().all(|player| {
                    let seat = node.roster().seats[player.index()];
                    matches!(seat, Seat::Empty { from } if node.timeline.current() >= from)
                });
                (&self.reachable[..], is_past && feed.is_level(node) && node.ledger.end.is_none())
            }
            (Purpose::Watch, Stage::Playing(feed)) => (std::slice::from_ref(&feed.source), false),
            _ => (&self.reachable[..], false),
        };
        self.asked_in = wants_seat.then_some(epoch).or(self.asked_in);
        for &peer in audience {
            node.outbox.send(peer, &Message::Outside { epoch, wants_seat });
        }
    }
}

/// Checks a checkpoint, and starts again from it. The inner error is why it was refused.
fn load<S: Simulation>(
    node: &mut Node<S>,
    offer: Offer,
    bytes: &[u8],
) -> Result<Result<(), String>, Error> {
    if let Err(cause) = offer.check(bytes) {
        return Ok(Err(cause));
    } else if let Err(refusal) = node.timeline.jump(offer.frame, offer.hash, bytes)? {
        return Ok(Err(refusal.to_string()));
    }
    let (settings, base) = (*node.settings(), node.timeline.base());
    node.ledger = Ledger::new(settings, offer.frame, base, offer.hash);
    node.inputs = InputLog::new(settings.players, offer.frame);
    node.note_progress();
    Ok(Ok(()))
}
