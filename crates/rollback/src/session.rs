//! A player's session: it greets, plays, catches up when it must, and closes.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::catch_up::{Follower, Purpose, Server};
use crate::greeting::{Entry, Greeting, answer_hello};
use crate::ids::Players;
use crate::life::Life;
use crate::node::Node;
use crate::player::{Count, Player, Verdict};
use crate::report::Inquiry;
use crate::settings::within;
use crate::wire::{Message, PROTOCOL_VERSION, Reply, Status, Unread};
use crate::{
    Anchor, Connection, Datagram, Error, Event, Frame, PeerId, Phase, Settings, Simulation, Stats,
    Tick,
};

/// Nothing answers a goodbye, so it is said a few times.
const GOODBYES: usize = 3;

enum Role<S: Simulation> {
    Greeting(Greeting),
    Playing(Player<S>),
    Following(Follower),
}

/// How a session ends. It lingers first, since its last words may have been lost.
struct Ending {
    outcome: Result<Anchor, Error>,
    began_at: Duration,
    is_closed: bool,
}

/// One player's side of a match.
///
/// It owns no socket, thread or clock. Hand it each datagram with [`receive`](Self::receive), call
/// [`tick`](Self::tick) once a frame, and send what that returns. After a restart, make it just as
/// before: it finds that the match is under way, and catches up.
pub struct Session<S: Simulation> {
    node: Node<S>,
    me: PeerId,
    life: Life,
    role: Role<S>,
    spectators: BTreeSet<PeerId>,
    server: Server,
    inquiries: Vec<Inquiry>,
    /// When another player last asked for something.
    needed_at: Duration,
    ending: Option<Ending>,
}

impl<S: Simulation> Session<S> {
    /// Takes a simulation in its starting state, which must be the same for every player.
    pub fn new(simulation: S, settings: Settings, me: PeerId) -> Result<Self, Error> {
        Self::with_life(simulation, settings, me, Life::random())
    }

    pub(crate) fn with_life(
        simulation: S,
        settings: Settings,
        me: PeerId,
        life: Life,
    ) -> Result<Self, Error> {
        let node = Node::new(simulation, settings)?;
        within("a player's id", me.0, 0..=u128::from(settings.players - 1))?;
        Ok(Self {
            node,
            me,
            life,
            role: Role::Greeting(Greeting::new(Players::all(settings.players) - me)),
            spectators: BTreeSet::new(),
            server: Server::default(),
            inquiries: Vec::new(),
            needed_at: Duration::ZERO,
            ending: None,
        })
    }

    /// Lets a [`Spectator`](crate::Spectator) watch through this peer. Its id is above the players'.
    pub fn admit_spectator(&mut self, id: PeerId) -> Result<(), Error> {
        within("a spectator's id", id.0, self.node.settings().players.into()..=u8::MAX.into())?;
        self.spectators.insert(id);
        Ok(())
    }

    /// Stops answering a spectator.
    pub fn dismiss_spectator(&mut self, id: PeerId) {
        self.spectators.remove(&id);
    }

    /// Takes a datagram. The transport vouches for who sent it. What cannot be used is
    /// [counted](Stats::ignored) and dropped.
    pub fn receive(&mut self, from: PeerId, datagram: &[u8]) {
        if !(self.others().contains(from) || self.spectators.contains(&from)) {
            self.node.stats.ignored.unknown_sender += 1;
            return;
        }
        let result = match self.node.read(datagram) {
            Ok(messages) => messages.into_iter().try_for_each(|message| self.take(from, message)),
            Err(Unread::OtherVersion(theirs))
                if matches!(self.role, Role::Greeting(_)) && self.others().contains(from) =>
            {
                let [ours, theirs] = [PROTOCOL_VERSION, theirs].map(|version| version.to_string());
                Err(Error::Mismatch { peer: from, what: "protocol version", ours, theirs })
            }
            Err(_) => Ok(()),
        };
        result.unwrap_or_else(|error| self.end(Err(error)));
    }

    /// Does one frame's work: corrects wrong predictions, advances if it can, and settles.
    ///
    /// `now` is from any steady clock. `input` is called once for each frame that needs this
    /// player's input, with the frame at which it will apply. That is once in most ticks, but not
    /// at all while waiting, and more often while catching up.
    ///
    /// An error is final, and comes only after [`Phase::Closing`] has delivered all else.
    pub fn tick(
        &mut self,
        now: Duration,
        mut input: impl FnMut(Frame) -> S::Input,
    ) -> Result<Tick<S>, Error> {
        let _span = tracing::trace_span!("tick", peer = self.me.0).entered();
        if let Some(Ending { outcome: Err(error), is_closed: true, .. }) = &self.ending {
            return Err(error.clone());
        }
        self.node.start_tick(now);
        self.server.tick();
        if let Role::Playing(player) = &mut self.role {
            player.elect(&mut self.node, self.ending.is_some());
        }
        let mut phase = Phase::Closing;
        if self.ending.is_none() {
            match self.change_role().and_then(|()| self.work(&mut input)) {
                Ok(working) => phase = working,
                Err(error) => self.end(Err(error)),
            }
        }
        let inquiries = std::mem::take(&mut self.inquiries).into_iter();
        self.inquiries = inquiries.filter_map(|inquiry| inquiry.pursue(&mut self.node)).collect();

        let mut frames_ahead = 0.0;
        match &self.role {
            Role::Greeting(greeting) => greeting.speak(&mut self.node),
            Role::Playing(player) => {
                player.speak(&mut self.node, self.ending.is_some());
                frames_ahead = player.frames_ahead(&self.node);
            }
            Role::Following(_) => {}
        }
        let phase = self.close().unwrap_or(phase);
        Ok(self.node.finish_tick(phase, frames_ahead))
    }

    /// Leaves the match. Send what this returns, and the others play on without a time-out.
    pub fn leave(mut self) -> Vec<Datagram> {
        let goodbye = Message::Outside { epoch: self.node.roster().epoch, wants_seat: false };
        self.others().iter().for_each(|peer| self.node.outbox.send(peer, &goodbye));
        std::iter::repeat_n(self.node.outbox.flush(), GOODBYES).flatten().collect()
    }

    /// The simulation at the [current frame](Self::current_frame), to draw. It may be predicted.
    pub fn simulation(&self) -> &S {
        self.node.timeline.simulation()
    }

    /// Gives the simulation back.
    pub fn into_simulation(self) -> S {
        self.node.timeline.into_simulation()
    }

    /// The next frame to simulate.
    pub fn current_frame(&self) -> Frame {
        self.node.timeline.current()
    }

    /// The first frame that is not settled.
    pub fn settled_frame(&self) -> Frame {
        self.node.timeline.settled()
    }

    /// The players whose input counts.
    pub fn players_present(&self) -> impl Iterator<Item = PeerId> + use<S> {
        self.node.roster().members().iter()
    }

    /// How another player is doing, while both are playing.
    pub fn connection(&self, peer: PeerId) -> Option<Connection> {
        let Role::Playing(player) = &self.role else { return None };
        player.connection(&self.node, peer)
    }

    /// Counts since it began.
    pub fn stats(&self) -> Stats {
        self.node.stats
    }

    fn others(&self) -> Players {
        Players::all(self.node.settings().players) - self.me
    }

    fn take(&mut self, from: PeerId, message: Message) -> Result<(), Error> {
        let is_player = self.others().contains(from);
        let Self { node, role, .. } = self;
        let is_source = matches!(role, Role::Playing(player) if !player.is_outvoted());
        self.server.answer(node, from, &message, is_source)?;
        if let Message::Status(Status { epoch, .. }) | Message::Outside { epoch, .. } = message
            && epoch < node.roster().epoch
            && node.outbox.may_reply(from, Reply::Roster)
        {
            let roster = Message::Roster(node.roster().clone());
            node.outbox.send(from, &roster);
        }
        if !is_player {
            return Ok(());
        }
        if matches!(message, Message::Ask | Message::Fetch { .. } | Message::Follow { .. }) {
            self.needed_at = node.now;
        }
        self.inquiries
            .iter_mut()
            .for_each(|inquiry| inquiry.download.receive(from, &message, node.now));
        match (role, message) {
            (Role::Greeting(greeting), message) => greeting.receive(node, from, &message)?,
            (_, Message::Hello(_)) => answer_hello(node, from),
            (Role::Playing(player), message) => player.receive(node, from, message),
            (Role::Following(follower), message) => follower.receive(node, from, message)?,
        }
        if self.ending.is_none() { self.change_role() } else { Ok(()) }
    }

    fn change_role(&mut self) -> Result<(), Error> {
        let plays = match &self.role {
            Role::Greeting(greeting) => {
                greeting.entry(&self.node)?.map(|entry| entry == Entry::AtTheStart)
            }
            Role::Playing(player) => player.must_leave(&self.node).then_some(false),
            Role::Following(follower) => follower.is_seated.then_some(true),
        };
        let Some(plays) = plays else { return Ok(()) };
        self.node.note_progress();
        self.role = if plays {
            Role::Playing(Player::new(&self.node, self.me, self.life))
        } else {
            Role::Following(Follower::new(Purpose::Play(self.me), self.others()))
        };
        Ok(())
    }

    fn work(&mut self, input: &mut dyn FnMut(Frame) -> S::Input) -> Result<Phase, Error> {
        let (phase, is_sound) = match &mut self.role {
            Role::Greeting(_) => (Phase::Starting, false),
            Role::Following(follower) => (follower.tick(&mut self.node)?, follower.is_playing()),
            Role::Playing(player) => {
                let advanced = player.play(&mut self.node, input)?;
                (if advanced { Phase::Playing } else { Phase::Waiting }, true)
            }
        };
        while let Role::Playing(player) = &mut self.role
            && let Some(count) = player.count_votes(&self.node)
        {
            self.act_on(&count)?;
        }
        if let Some(anchor) = self.node.ledger.anchor().filter(|_| is_sound) {
            self.end(Ok(anchor));
        }
        Ok(phase)
    }

    fn act_on(&mut self, count: &Count<S>) -> Result<(), Error> {
        let (node, Count { frame, verdict, minority, opponent, .. }) = (&mut self.node, count);
        if let Some(opponent) = *opponent {
            self.inquiries.push(Inquiry::open(node, &mut self.server, count, opponent)?);
            node.events.push(Event::Desync { frame: *frame, minority: minority.iter().collect() });
            node.stats.desyncs += 1;
        }
        match verdict {
            Verdict::Unanimous | Verdict::WithMajority => {
                (node.ledger.agreed, node.strikes) = (*frame, 0)
            }
            Verdict::Outvoted => Purpose::Play(self.me).strike(node, *frame)?,
            Verdict::Tied => return Err(Error::Tied { frame: *frame }),
        }
        Ok(())
    }

    fn end(&mut self, outcome: Result<Anchor, Error>) {
        self.ending.get_or_insert(Ending { outcome, began_at: self.node.now, is_closed: false });
    }

    /// The phase, if the session is ending. It closes once nobody has needed it for a while.
    fn close(&mut self) -> Option<Phase> {
        let (ending, node) = (self.ending.as_mut()?, &self.node);
        let Settings { timeout, patience, .. } = *node.settings();
        let is_heard = !matches!(&self.role, Role::Playing(player) if !player.is_heard(node));
        let is_quiet = node.now - ending.began_at.max(self.needed_at) >= timeout / 4;
        ending.is_closed |= (is_heard && is_quiet && self.inquiries.is_empty())
            || node.now - ending.began_at >= patience;
        Some(match ending.outcome {
            Ok(anchor) if ending.is_closed => Phase::Finished(anchor),
            _ => Phase::Closing,
        })
    }
}
