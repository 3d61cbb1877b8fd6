//! One player or the host of a [`NetRace`], on a real socket and a real clock.

use std::time::Duration;

use race::Race;
use rollback::{Datagram, Digest, Host, Link, PeerId, Phase, Secret, Session, Stats, Tick, Udp};

use super::{Course, NetRace, PeerResult};
use crate::Error;

impl NetRace {
    /// Runs a player, or [`PeerId::HOST`], in real time. What it sends passes the simulated link first.
    /// It calls `fetch_joiner` once, when the joiner is due.
    pub fn play(
        &self,
        me: PeerId,
        udp: Udp,
        fetch_joiner: impl FnOnce(),
    ) -> Result<PeerResult, Error> {
        let (race, settings) = (self.scene.start()?, self.settings());
        // A real match's are random. These guard only a test on loopback.
        let secret = |id: PeerId| Secret(Digest::of(&[id.0]).0);
        let failed = |cause| Error::Peer { peer: me, cause };
        if me == PeerId::HOST {
            let mut host = Host::new(race, settings)?;
            (0..self.players).map(PeerId).try_for_each(|id| host.admit(id, &secret(id)))?;
            return self.keep_time(me, udp, fetch_joiner, |udp, now| {
                udp.receive_for(&mut host)?;
                Ok((host.tick(now).map_err(failed)?, host.stats()))
            });
        }
        let mut session = if self.is_hosted {
            Session::hosted(race, settings, me, &secret(me))?
        } else {
            Session::new(race, settings, me)?
        };
        self.keep_time(me, udp, fetch_joiner, |udp, now| {
            while let Some((from, bytes)) = udp.receive()? {
                session.receive(from, &bytes);
            }
            Ok((session.tick(now, |frame| self.input(me, frame)).map_err(failed)?, session.stats()))
        })
    }

    /// Calls `tick` once a frame and sends its datagrams, until the race has finished.
    #[allow(clippy::disallowed_types, reason = "the clock paces the peer, and reaches no frame")]
    fn keep_time(
        &self,
        me: PeerId,
        mut udp: Udp,
        fetch_joiner: impl FnOnce(),
        mut tick: impl FnMut(&mut Udp, Duration) -> Result<(Tick<Race>, Stats), Error>,
    ) -> Result<PeerResult, Error> {
        let mut link = Link::new(self.conditions, self.seed.wrapping_add(me.0.into()));
        let (mut course, mut fetch_joiner) = (Course::default(), Some(fetch_joiner));
        let (clock, mut due) = (std::time::Instant::now(), Duration::ZERO);
        loop {
            let (tick, stats) = tick(&mut udp, clock.elapsed())?;
            for settled in &tick.settled {
                self.note(&mut course, settled);
                if let Some(fetch) = fetch_joiner.take_if(|_| self.is_joiner_due(settled.frame + 1))
                {
                    fetch();
                }
            }
            let (now, phase) = (clock.elapsed(), tick.phase);
            due = now.max(due + tick.wait(self.settings().frame_time));
            link.send(now, me, tick.datagrams);
            // What is still on the simulated link at the end goes at once.
            let until = if matches!(phase, Phase::Finished(_)) { Duration::MAX } else { now };
            for to in self.ids() {
                let arrived = std::iter::from_fn(|| link.receive(until, to));
                udp.send(arrived.map(|(_, bytes)| Datagram { to, bytes }))?;
            }
            if let Phase::Finished(anchor) = phase {
                return Ok(PeerResult::new(me, anchor, now, stats, course));
            }
            std::thread::sleep(due.saturating_sub(clock.elapsed()));
        }
    }
}
