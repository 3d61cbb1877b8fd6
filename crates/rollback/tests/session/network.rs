//! Broken paths, damaged datagrams, odd tick rates and leftovers of an earlier match.

use std::time::Duration;

use rollback::*;

use crate::toy::*;

#[test]
fn with_any_one_path_cut_for_good_all_play_to_the_end_and_none_is_dropped() {
    for players in 3..=8 {
        let paths =
            (0..players).flat_map(|a| (0..players).map(move |b| (a, b))).filter(|(a, b)| a != b);
        for (a, b) in paths {
            // A path that is cut both ways is the same from either end, so it is tried at two moments.
            for (is_both_ways, from_tick) in [(false, 40), (true, if a < b { 0 } else { 40 })] {
                let mut testbed = testbed(Settings::new(players).with_frames(240));
                testbed.run(from_tick, script);
                testbed.link.cut(PeerId(a), PeerId(b));
                if is_both_ways {
                    testbed.link.cut(PeerId(b), PeerId(a));
                }
                finish(&mut testbed, &Vec::from_iter(0..players));
                for (_, log) in testbed.logs() {
                    assert_eq!((log.settled.len(), &log.events[..]), (240, &[][..]), "{a} to {b}");
                }
            }
        }
    }
}

#[test]
fn a_player_behind_a_broken_path_can_restart_and_come_back() {
    let mut testbed = testbed(Settings::new(3).with_frames(700));
    testbed.link.cut(PeerId(0), PeerId(2));
    testbed.link.cut(PeerId(2), PeerId(0));
    testbed.run(200, script);
    testbed.start(PeerId(2), Toy::default()).unwrap();
    finish(&mut testbed, &[0, 1, 2]);
    assert_eq!(stays(testbed.log(PeerId(0)), 2)[1].end, 700);
}

#[test]
fn a_datagram_with_a_flipped_bit_is_dropped_as_lost() {
    for (mode, (damage, seeds)) in
        Mode::ALL.into_iter().flat_map(|mode| [(0.002, 30), (0.1, 5)].map(|case| (mode, case)))
    {
        let mut dropped = 0;
        for seed in 0..seeds {
            let mut conditions = Conditions::new(ms(40), ms(10), 0.0);
            conditions.damage = damage;
            let settings = Settings::new(3).with_frames(600);
            let mut testbed = mode.with(settings, Link::new(conditions, seed), |_| Toy::default());
            let history = finish(&mut testbed, &[0, 1, 2]);
            for (&frame, inputs) in history.range(2..) {
                assert_eq!(*inputs, [0, 1, 2].map(|player| script(PeerId(player), Frame(frame))));
            }
            assert!(testbed.logs().all(|(_, log)| log.events.is_empty()));
            dropped += testbed.logs().map(|(_, log)| log.stats.ignored.damaged).sum::<u64>();
        }
        assert!(dropped > 100, "{mode:?}: {dropped}");
    }
}

/// Plays 30 s in which one player ticks at another rate. Returns how long that took the others, who
/// must have been present throughout, and whether the odd one was there at the end.
fn with_odd_rate(mode: Mode, players: u8, odd: u8, ticks_per_s: u32) -> (f64, bool) {
    let mut testbed =
        mode.with(Settings::new(players).with_frames(1800), steady_link(30), |_| Toy::default());
    testbed.set_tick_time(PeerId(odd), Duration::from_secs(1) / ticks_per_s);
    let others = Vec::from_iter((0..players).filter(|&player| player != odd));
    let (witness, mut began) = (PeerId(others[0]), None);
    while testbed.session(witness).unwrap().settled_frame() < Frame(1800) {
        began = began.or(testbed.log(witness).settled.first().map(|_| testbed.now()));
        assert!(!testbed.run(1, script));
    }
    let seconds = (testbed.now() - began.unwrap()).as_secs_f64();
    testbed.run(600, script);
    testbed.crash(PeerId(odd));
    finish(&mut testbed, &others);
    let log = testbed.log(witness);
    assert!(others.iter().all(|&player| stays(log, player).len() == 1));
    (seconds, log.settled[1799].present.contains(PeerId(odd)))
}

#[test]
fn one_players_tick_rate_does_not_become_the_others() {
    for mode in Mode::ALL {
        for (players, odd) in [(3, 0), (3, 2), (2, 0), (2, 1)] {
            for (ticks_per_s, keeps_seat) in [(1, false), (10, false), (30, true), (144, true)] {
                let (seconds, is_there) = with_odd_rate(mode, players, odd, ticks_per_s);
                let case = format!("{mode:?}, {odd} of {players} at {ticks_per_s}: {seconds} s");
                assert!((29.5..32.0).contains(&seconds) && is_there == keeps_seat, "{case}");
            }
        }
    }
}

#[test]
fn a_peer_that_ticks_in_bursts_is_dropped_too() {
    let settings = Settings::new(3).with_frames(900);
    let mut testbed = Mode::Peers.with(settings, steady_link(30), |_| Toy::default());
    testbed.run(60, script);
    for _ in 0..20 {
        testbed.freeze(PeerId(2), 57);
        testbed.run(60, script);
    }
    assert!([0, 1].iter().all(|&id| matches!(testbed.log(PeerId(id)).outcome, Some(Ok(_)))));
}

#[test]
fn a_game_at_another_rate_than_its_settings_say_still_plays_among_peers() {
    for ticks_per_s in [10, 30, 120] {
        let mut testbed = testbed(Settings::new(3).with_frames(300));
        (0..3)
            .for_each(|id| testbed.set_tick_time(PeerId(id), Duration::from_secs(1) / ticks_per_s));
        finish(&mut testbed, &[0, 1, 2]);
        assert!(testbed.logs().all(|(_, log)| log.events.is_empty()));
    }
}

#[test]
fn a_new_match_does_not_take_the_result_of_a_finished_one() {
    for (mode, fresh) in Mode::ALL.into_iter().flat_map(|mode| [(mode, 0), (mode, 1)]) {
        let mut testbed = mode.testbed(Settings::new(2).with_frames(200));
        finish(&mut testbed, &[0, 1]);
        testbed.start(PeerId(fresh), Toy::default()).unwrap();
        assert!(testbed.run(3000, script));
        assert!(matches!(error(&testbed, fresh), Error::MatchOver { .. }), "{mode:?}");
    }
}

#[test]
fn a_new_match_starts_when_the_other_peer_turns_to_it_too() {
    for (first, wait) in [(0, 1), (0, 300), (1, 10), (1, 900)] {
        let mut testbed = testbed(Settings::new(2).with_frames(200));
        let old = finish(&mut testbed, &[0, 1]);
        testbed.start(PeerId(first), Toy::default()).unwrap();
        testbed.run(wait, script);
        testbed.start(PeerId(1 - first), Toy::default()).unwrap();
        assert!(testbed.run(1000, |_, _| vec![9]));
        let new = finish(&mut testbed, &[0, 1]);
        assert!(new.len() == 200 && new != old);
    }
}

#[test]
fn each_session_draws_its_own_incarnation_unless_it_is_given_one() {
    let hello = |nonce| {
        let mut settings = Settings::new(2);
        settings.nonce = nonce;
        let mut session =
            Session::hosted(Toy::default(), settings, PeerId(0), &Secret([0; 32])).unwrap();
        session.tick(ms(0), |_| vec![]).unwrap().datagrams
    };
    assert_ne!(hello(None), hello(None));
    assert_eq!(hello(Some(1)), hello(Some(1)));
}
