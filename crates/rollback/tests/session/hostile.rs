//! Datagrams that no honest peer sends.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use rollback::*;

use crate::toy::*;

/// Two sessions that have started.
fn started() -> [Session<Toy>; 2] {
    let mut pair =
        [0, 1].map(|id| Session::new(Toy::default(), Settings::new(2), PeerId(id)).unwrap());
    for at in [0, 1, 0, 1, 0, 1] {
        for datagram in tick(&mut pair[at], 1).datagrams {
            pair[1 - at].receive(PeerId(at as u8), &datagram.bytes);
        }
    }
    pair
}

fn tick(session: &mut Session<Toy>, input: u8) -> Tick<Toy> {
    session.tick(ms(0), |_| vec![input]).unwrap()
}

/// The magic, the version, the match's id, the route and those whom the sender hears.
const HEADER: &[u8; 11] = b"BTRB\x02\0\0\0\0\xff\0";

/// Gives a datagram the right checksum for whatever it now holds.
fn resum(datagram: &mut [u8]) {
    if let Some((summed, checksum)) = datagram.split_last_chunk_mut() {
        *checksum = crc32fast::hash(summed).to_le_bytes();
    }
}

fn forge(body: &[&[u8]]) -> Vec<u8> {
    let mut datagram = [&HEADER[..], &body.concat(), &[0; 4]].concat();
    resum(&mut datagram);
    datagram
}

#[test]
fn two_inputs_for_one_frame_are_equivocation() {
    let [mut ours, mut theirs] = started();
    let mut bytes = tick(&mut theirs, 2).datagrams.remove(0).bytes;
    ours.receive(PeerId(1), &bytes);
    // The newest input comes last.
    *bytes.iter_mut().nth_back(4).unwrap() = 3;
    resum(&mut bytes);
    ours.receive(PeerId(1), &bytes);
    let frame = theirs.current_frame() + 1;
    assert_eq!(tick(&mut ours, 1).events, [Event::Equivocation { peer: PeerId(1), frame }]);
}

#[test]
fn what_cannot_be_used_is_dropped_and_counted() {
    let [mut ours, mut theirs] = started();
    let good = tick(&mut theirs, 1).datagrams.remove(0).bytes;
    ours.receive(PeerId(2), &good);
    ours.receive(PeerId(0), &good);
    ours.receive(PeerId(1), &good[..good.len() - 1]);
    ours.receive(PeerId(1), &[]);
    let mut other = [&good[..5], &[9], &good[6..]].concat();
    resum(&mut other);
    ours.receive(PeerId(1), &other);
    ours.receive(PeerId(1), &forge(&[&[200]]));
    // The inputs of player 1 in epoch 0: one, the default, for frame 1,000,000.
    ours.receive(PeerId(1), &forge(&[&[3, 0, 1, 252], &1_000_000_u32.to_le_bytes(), &[1, 1]]));

    let Ignored { unknown_sender, damaged, malformed, other_match, far_future, .. } =
        ours.stats().ignored;
    assert_eq!([unknown_sender, damaged, malformed, other_match, far_future], [2, 1, 2, 1, 1]);
    assert_eq!(tick(&mut ours, 1).phase, Phase::Playing);
}

#[test]
fn another_version_of_the_protocol_is_named() {
    let mut session = Session::new(Toy::default(), Settings::new(2), PeerId(0)).unwrap();
    // One or two may be ours, with a bit flipped.
    (0..2).for_each(|_| session.receive(PeerId(1), b"BTRB\x03\0\0\0\0"));
    assert_eq!(tick(&mut session, 1).phase, Phase::Starting);
    session.receive(PeerId(1), b"BTRB\x03\0\0\0\0");
    let error = (0..100).find_map(|tick| session.tick(ms(16 * tick), |_| vec![]).err()).unwrap();
    assert_eq!(
        error.to_string(),
        "peer 1 differs in its protocol version: ours is 2, and theirs 3"
    );
}

/// Real datagrams are damaged and given a right checksum, since random bytes alone never get past the header.
#[test]
fn random_truncated_and_damaged_datagrams_cause_no_panic() {
    let (mut read, mut refused) = (0, 0);
    for seed in 0..150 {
        let mut settings = Settings::new(3).with_frames(400);
        settings.checksum_interval = 10;
        let start = |id: PeerId| Toy::faulty(if id == PeerId(1) { 150..151 } else { 0..0 });
        let mut testbed = Testbed::new(settings, bad_link(), start).unwrap();
        testbed.start(PeerId(3), Toy::default()).unwrap();
        testbed.run(30, script);
        testbed.start(PeerId(2), Toy::default()).unwrap();

        let (mut random, damaged) = (Rng::with_seed(seed), Arc::new(Mutex::new(0)));
        let (rarity, count) = (random.choice([3, 30, 300]).unwrap(), Arc::clone(&damaged));
        testbed.intercept(move |_, datagram| {
            if random.u32(..rarity) == 0 {
                damage(&mut random, &mut datagram.bytes, 9);
                resum(&mut datagram.bytes);
                *count.lock().unwrap() += 1;
            }
        });
        testbed.run(700, script);
        let malformed: u64 = testbed.logs().map(|(_, log)| log.stats.ignored.malformed).sum();
        (read, refused) = (read + *damaged.lock().unwrap() - malformed, refused + malformed);
    }
    assert!(read > 10_000 && refused > 10_000, "{read} read, {refused} refused");
}

/// Changes the bytes from `first` on, or all of them.
pub(crate) fn damage(random: &mut Rng, bytes: &mut Vec<u8>, first: usize) {
    let at = random.usize(first..bytes.len());
    match random.u8(..6) {
        0 => bytes.truncate(random.usize(..bytes.len())),
        1 => random.fill(&mut bytes[at..]),
        2 => *bytes = Vec::from_iter((0..random.usize(..2000)).map(|_| random.u8(..))),
        // The largest number that a frame can be.
        3 => drop(bytes.splice(at..=at, [252, 255, 255, 255, 255])),
        4 => bytes[at] = random.u8(..12),
        _ => bytes[at] ^= 1 << random.u8(..8),
    }
}

#[test]
fn a_vote_on_every_frame_does_not_pass_the_bound_on_hashes() {
    let [mut ours, _] = started();
    for frame in 251..1800_u16 {
        let vote = forge(&[&[4, 1, 251], &frame.to_le_bytes(), &[0; 32]]);
        ours.receive(PeerId(1), &vote);
    }
    assert!(tick(&mut ours, 1).events.is_empty());
    assert!((100..=136).contains(&ours.stats().most_hashes), "{:?}", ours.stats());
}

#[test]
fn a_flood_of_requests_gets_another_checkpoint_only_after_120_ticks() {
    let mut pair = started();
    pair[0].admit_spectator(PeerId(2)).unwrap();
    // Asks many times for a checkpoint's first chunk, plays a frame, and counts the answers' bytes.
    let mut fetch = |frame: u8| {
        let request = forge(&[&[9, 0, frame, 1, 0]]);
        (0..50).for_each(|_| pair[0].receive(PeerId(2), &request));
        let mut answered = 0;
        for at in [0, 1] {
            for Datagram { to, bytes } in tick(&mut pair[at], 1).datagrams {
                match pair.get_mut(to.index()) {
                    Some(player) => player.receive(PeerId(at as u8), &bytes),
                    None => answered += bytes.len(),
                }
            }
        }
        answered
    };
    // Frame 1 is no checkpoint.
    assert!((0..130).all(|_| fetch(1) == 0));
    // A header, three chunks of 18 bytes a tick and a checksum, until it has had eight copies.
    assert_eq!([0; 4].map(&mut fetch), [11 + 3 * 18 + 4, 11 + 3 * 18 + 4, 11 + 2 * 18 + 4, 0]);
    assert_eq!((4..200).find(|_| fetch(120) > 0), Some(120));
}
