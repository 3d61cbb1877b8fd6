//! Players who have a seat's secret, and do their worst with it.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use hmac::{Hmac, Mac};
use rollback::*;

use crate::hostile::damage;
use crate::toy::*;

/// Where a sealed datagram has its seat, its sequence number and its messages.
const SEAT: usize = 9;
const SEQUENCE: std::ops::Range<usize> = 19..27;
const BODY: usize = 27;
const TAG_BYTES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Trick {
    /// Its messages are changed at random, and sealed again.
    Garble,
    /// It gives inputs for every seat, under its own name and under theirs.
    Impersonate,
    /// It sends again what it has overheard from anyone.
    Replay,
    /// It sends many datagrams, each full of the requests that cost the host most.
    Flood,
    /// It gives inputs that make the simulation fail.
    Poison,
    /// It is heard, and gives no input but one now and then, at the last moment.
    Dawdle,
    Silence,
}

impl Trick {
    pub(crate) const ALL: [Self; 7] = [
        Self::Garble,
        Self::Impersonate,
        Self::Replay,
        Self::Flood,
        Self::Poison,
        Self::Dawdle,
        Self::Silence,
    ];
}

/// Takes over a player's datagrams. Its session goes on, and keeps its channel open.
pub(crate) struct Liar {
    pub(crate) id: PeerId,
    trick: Trick,
    secret: Secret,
    random: Rng,
    /// Added to its session's sequence numbers, to make room for forgeries.
    forged: u64,
    header: Option<Vec<u8>>,
}

/// The liars of a match, and all that they have overheard.
#[derive(Clone, Default)]
pub(crate) struct Gang(Arc<Mutex<(Vec<Liar>, Overheard)>>);

type Overheard = Vec<Vec<u8>>;

impl Gang {
    pub(crate) fn new(testbed: &mut Testbed<Toy>, tricks: &[(PeerId, Trick)], seed: u64) -> Self {
        let liar = |&(id, trick): &(PeerId, Trick)| {
            let (secret, random) = (testbed.secret(id), Rng::with_seed(seed + u64::from(id.0)));
            Liar { id, trick, secret, random, forged: 0, header: None }
        };
        let gang = Self(Arc::new(Mutex::new((tricks.iter().map(liar).collect(), Vec::new()))));
        let shared = gang.clone();
        testbed.intercept(move |from, datagram| {
            let (liars, overheard) = &mut *shared.0.lock().unwrap();
            overheard.push(datagram.bytes.clone());
            liars
                .iter_mut()
                .filter(|liar| liar.id == from)
                .for_each(|liar| liar.tamper(&mut datagram.bytes));
        });
        gang
    }

    /// Runs the match as [`Testbed::run`] does, with the liars' own datagrams added in each tick.
    pub(crate) fn run(&self, testbed: &mut Testbed<Toy>, ticks: u32) -> bool {
        (0..ticks).any(|_| {
            let (now, frame) = (testbed.now(), testbed.host().unwrap().settled_frame());
            {
                let (liars, overheard) = &mut *self.0.lock().unwrap();
                for liar in liars {
                    let extra = liar.extra(frame, overheard).into_iter();
                    testbed.link.send(
                        now,
                        liar.id,
                        extra.map(|bytes| Datagram { to: PeerId::HOST, bytes }),
                    );
                }
            }
            testbed.run(1, script)
        })
    }
}

/// A message with one player's inputs, which are all alike.
fn inputs(player: u8, first: Frame, count: u8, byte: u8) -> Vec<u8> {
    let each = [2, 2, 1, byte].repeat(count.into());
    [&[3, 0, player, 252][..], &first.0.to_le_bytes(), &[count], &each].concat()
}

impl Liar {
    fn tamper(&mut self, datagram: &mut Vec<u8>) {
        let is_hello = datagram[SEAT + 1] == 0;
        if is_hello {
            return;
        }
        datagram.truncate(datagram.len() - TAG_BYTES);
        self.header = Some(datagram[..BODY].to_vec());
        let mut body = datagram.split_off(BODY);
        match self.trick {
            Trick::Garble if self.random.bool() => damage(&mut self.random, &mut body, 0),
            Trick::Poison | Trick::Dawdle => body.clear(),
            Trick::Silence => return datagram.clear(),
            _ => {}
        }
        *datagram = self.seal(self.id, &body);
    }

    fn seal(&mut self, seat: PeerId, body: &[u8]) -> Vec<u8> {
        let mut datagram = [self.header.as_deref().unwrap(), body].concat();
        self.forged += 1;
        let sequence = u64::from_le_bytes(datagram[SEQUENCE].try_into().unwrap()) + self.forged;
        datagram[SEQUENCE].copy_from_slice(&sequence.to_le_bytes());
        datagram[SEAT] = seat.0;
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&self.secret.0).unwrap();
        datagram.extend(&mac.chain_update(&datagram).finalize().into_bytes()[..TAG_BYTES]);
        datagram
    }

    /// What it sends in a tick besides its session's datagrams, when the host is at this frame.
    fn extra(&mut self, frame: Frame, overheard: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let checkpoint = (frame.0 / 120 * 120).to_le_bytes();
        match self.trick {
            _ if self.header.is_none() => vec![],
            Trick::Impersonate => {
                let victim = self.random.u8(..8);
                let forgery = inputs(victim, frame + 20, 4, 250);
                vec![self.seal(self.id, &forgery), self.seal(PeerId(victim), &forgery)]
            }
            Trick::Replay => {
                // A copy that outran its original would move the address, as one who is on the path can.
                let old = &overheard[..overheard.len() * 3 / 4];
                (0..8).filter_map(|_| self.random.choice(old).cloned()).collect()
            }
            Trick::Flood => {
                let fetch = |kind, frame: &[u8]| [&[9, kind, 252], frame, &[16], &[0; 16]].concat();
                let (ask, follow_from_the_start) = (vec![7], vec![11, 0, 0]);
                let requests = [
                    ask,
                    follow_from_the_start,
                    fetch(0, &checkpoint),
                    fetch(1, &frame.0.to_le_bytes()),
                ];
                let body = requests.concat().repeat(4);
                (0..40).map(|_| self.seal(self.id, &body)).collect()
            }
            Trick::Poison => {
                vec![self.seal(self.id, &inputs(self.id.0, frame + 10, 10, POISON[0]))]
            }
            Trick::Dawdle if frame.0.is_multiple_of(50) => {
                vec![self.seal(self.id, &inputs(self.id.0, frame + 30, 1, 1))]
            }
            _ => vec![],
        }
    }
}

#[test]
fn each_trick_is_really_played_and_costs_the_honest_player_nothing() {
    for trick in Trick::ALL {
        let toy = Toy { padding: 8000, ..Toy::default() };
        let mut testbed =
            Mode::Hosted.with(Settings::new(2).with_frames(900), steady_link(20), |_| toy.clone());
        testbed.run(60, script);
        let gang = Gang::new(&mut testbed, &[(PeerId(1), trick)], 1);
        gang.run(&mut testbed, 900);
        testbed.crash(PeerId(1));
        let history = finish(&mut testbed, &[0, HOST]);
        assert!(
            history.range(2..).all(|(&frame, inputs)| inputs[0] == script(PeerId(0), Frame(frame)))
        );
        assert!(testbed.log(PeerId(0)).ended_at.unwrap() < ms(15_400), "{trick:?}");

        let log = testbed.log(PeerId::HOST);
        let Stats { ignored, late_inputs, bytes_sent, .. } = log.stats;
        let is_refused = |event: &&Event| matches!(event, Event::InputRefused { .. });
        let (count, least) = match trick {
            Trick::Garble => (ignored.malformed, 100),
            Trick::Impersonate => (ignored.damaged.min(ignored.unknown_sender), 50),
            Trick::Replay => (ignored.replayed, 1000),
            Trick::Flood => (ignored.excess, 10_000),
            Trick::Poison => (log.events.iter().filter(is_refused).count() as u64, 5),
            Trick::Dawdle => (late_inputs, 700),
            Trick::Silence => (late_inputs, 100),
        };
        assert!(count >= least, "{trick:?}: {count}");
        // Two honest players cost about 12 kB a second.
        assert!(bytes_sent / 15 < 150_000, "{trick:?}: {} bytes a second", bytes_sent / 15);
    }
}
