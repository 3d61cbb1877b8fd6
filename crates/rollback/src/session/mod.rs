//! A player's session, as its caller sees it. `roles` has what goes on inside.

mod roles;

use std::collections::BTreeSet;
use std::time::Duration;

use crate::catch_up::Server;
use crate::client::Client;
use crate::greeting::Greeting;
use crate::incarnation::Incarnation;
use crate::inquiry::Inquiry;
use crate::node::{Node, Route};
use crate::settings::{check_input_delay, within};
use crate::wire::{Message, Unread};
use crate::{
    Connection, Cues, Datagram, Error, Frame, PeerId, Phase, Players, Secret, Settings, Simulation,
    Stats, Tick,
};
use roles::{Ending, Role};

/// Nothing answers a goodbye, so it is said a few times.
const GOODBYES: usize = 3;

/// One machine's side of a match, among peers or with a [`Host`](crate::Host).
///
/// It owns no socket, thread or clock. Hand it each datagram with [`receive`](Self::receive), call
/// [`tick`](Self::tick) once a frame, and send what that returns. To join late, or after a restart,
/// make it just as at the start: it finds that the match is under way, and catches up.
pub struct Session<S: Simulation> {
    node: Node<S>,
    me: PeerId,
    incarnation: Incarnation,
    role: Role,
    /// The machines that the match started without.
    missing: Players,
    spectators: BTreeSet<PeerId>,
    server: Server,
    inquiries: Vec<Inquiry>,
    /// When another player last asked for something.
    needed_at: Duration,
    ending: Option<Ending>,
}

impl<S: Simulation> Session<S> {
    /// Plays among peers. It takes a simulation in its starting state, which must be the same for
    /// every player. On a [shared machine](Settings::machines), `me` is the lowest player.
    pub fn new(simulation: S, settings: Settings, me: PeerId) -> Result<Self, Error> {
        Self::start(Node::new(simulation, settings, Route::Peers(Some(me)))?, me)
    }

    /// Plays through a host, which has [admitted](crate::Host::admit) `me` with this secret. All its
    /// datagrams are to and from [`PeerId::HOST`].
    pub fn hosted(
        simulation: S,
        settings: Settings,
        me: PeerId,
        secret: &Secret,
    ) -> Result<Self, Error> {
        Self::start(Node::new(simulation, settings, Route::Host(me, secret))?, me)
    }

    fn start(node: Node<S>, me: PeerId) -> Result<Self, Error> {
        let settings = node.settings();
        settings.check_machine(me)?;
        let role = if node.is_hosted() {
            Role::Hosted(Client::new(&node, me, false))
        } else {
            Role::Greeting(Greeting::new(settings.all_machines() - me))
        };
        Ok(Self {
            me,
            incarnation: Incarnation::new(settings)?,
            role,
            missing: Players::default(),
            spectators: BTreeSet::new(),
            server: Server::default(),
            inquiries: Vec::new(),
            needed_at: Duration::ZERO,
            ending: None,
            node,
        })
    }

    /// Lets a [`Spectator`](crate::Spectator) watch through this peer. Its id is above the players'.
    /// In a hosted match it is the host that admits spectators.
    pub fn admit_spectator(&mut self, id: PeerId) -> Result<(), Error> {
        within("a spectator's id", id.0, self.node.settings().players.into()..=u8::MAX.into())?;
        self.spectators.insert(id);
        Ok(())
    }

    /// Stops answering a spectator.
    pub fn dismiss_spectator(&mut self, id: PeerId) {
        self.spectators.remove(&id);
    }

    /// Changes the [input delay](Settings::input_delay) of a player on this machine. Nobody else
    /// needs to know.
    pub fn set_input_delay(&mut self, player: PeerId, frames: u32) -> Result<(), Error> {
        check_input_delay(frames)?;
        if !self.node.settings().players_on(self.me).contains(player) {
            return Err(Error::NotLocal(player));
        }
        self.node.input_delays[player.index()] = frames;
        Ok(())
    }

    /// Records from the next frame that settles. Append each [`Tick::recording`] to a file, and open
    /// that as a [`MatchRecording`](crate::MatchRecording).
    pub fn record(&mut self) {
        self.node.record();
    }

    /// Takes a datagram. Among peers, the transport vouches for who sent it. What cannot be used is
    /// [counted](Stats::ignored) and dropped.
    pub fn receive(&mut self, from: PeerId, datagram: &[u8]) {
        if !(self.is_partner(from) || (self.spectators.contains(&from) && !self.node.is_hosted())) {
            return Unread::UnknownSender.count(&mut self.node.stats.ignored);
        }
        let result = match self.node.read(from, datagram) {
            Ok((origin, messages)) => {
                messages.into_iter().try_for_each(|message| self.take(origin, message))
            }
            Err(Unread::Mismatch(error))
                if matches!(self.role, Role::Greeting(_) | Role::Hosted(_)) =>
            {
                Err(error)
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
        self.tick_shared(now, |_, frame| input(frame))
    }

    /// The same, for a [machine](Settings::machines) with several players. `input` is told which.
    pub fn tick_shared(
        &mut self,
        now: Duration,
        mut input: impl FnMut(PeerId, Frame) -> S::Input,
    ) -> Result<Tick<S>, Error> {
        let _span = tracing::trace_span!("tick", peer = self.me.0).entered();
        if let Some(Ending { outcome: Err(error), is_closed: true, .. }) = &self.ending {
            return Err(error.clone());
        }
        self.node.start_tick(now);
        self.server.uploads.tick();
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

        let frames_ahead = self.speak();
        let phase = self.close().unwrap_or(phase);
        Ok(self.node.finish_tick(phase, frames_ahead))
    }

    /// Leaves the match. Send what this returns, and the others play on without a time-out.
    pub fn leave(mut self) -> Vec<Datagram> {
        let goodbye = Message::Outside { epoch: self.node.roster().epoch, wants_seat: false };
        self.partners().into_iter().for_each(|peer| self.node.outbox.send(peer, &goodbye));
        std::iter::repeat_n(self.node.flush(), GOODBYES).flatten().collect()
    }

    /// The outputs of the frames that the latest tick simulated, in order, settled or not. Each stands
    /// unless a later tick has it as [cancelled](Tick::cancelled).
    pub fn predicted<'a>(
        &'a self,
        tick: &'a Tick<S>,
    ) -> impl Iterator<Item = (Frame, &'a S::Output)> {
        let settled = tick.settled.iter().map(|settled| (settled.frame, &settled.output));
        settled
            .chain(self.node.timeline.outputs())
            .filter(|&(frame, _)| frame >= tick.simulated_from)
    }

    /// The sounds and effects to start and stop after the latest tick. `cues_in` names those of one
    /// frame's output, by something that a replay gives again, such as who hit whom.
    pub fn cues<K: PartialEq, I: IntoIterator<Item = K>>(
        &self,
        tick: &Tick<S>,
        cues_in: impl Fn(&S::Output) -> I,
    ) -> Cues<K> {
        let dated = |frame, output: &_| cues_in(output).into_iter().map(move |cue| (frame, cue));
        Cues::net(
            self.predicted(tick).flat_map(|(frame, output)| dated(frame, output)),
            tick.cancelled.iter().flat_map(|(frame, output)| dated(*frame, output)),
        )
    }

    /// The state one frame before the [simulation](Self::simulation)'s, to interpolate from. After a
    /// rollback it is the corrected one. There is none at frame 0, or at a checkpoint just loaded.
    pub fn previous_state(&self) -> Option<&S::State> {
        self.node.timeline.previous()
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
        self.node.present().iter()
    }

    /// How another machine is doing, while both are playing. In a hosted match, only the host.
    pub fn connection(&self, peer: PeerId) -> Option<Connection> {
        match &self.role {
            Role::Playing(player) => player.connection(&self.node, peer),
            Role::Hosted(client) if peer == PeerId::HOST => Some(client.connection(&self.node)),
            _ => None,
        }
    }

    /// Counts since it began.
    pub fn stats(&self) -> Stats {
        self.node.stats
    }

    /// Those that it plays with: the other machines, or the host.
    fn partners(&self) -> Vec<PeerId> {
        if self.node.is_hosted() { vec![PeerId::HOST] } else { self.others().iter().collect() }
    }

    fn is_partner(&self, peer: PeerId) -> bool {
        if self.node.is_hosted() { peer == PeerId::HOST } else { self.others().contains(peer) }
    }

    fn others(&self) -> Players {
        self.node.settings().all_machines() - self.me
    }
}
