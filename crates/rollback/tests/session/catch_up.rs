//! Leaving, coming back and watching.

use rollback::*;

use crate::toy::*;

fn roster_events(log: &PeerLog<Toy>) -> Vec<&Event> {
    let is_roster =
        |event: &&Event| matches!(event, Event::Dropped { .. } | Event::Rejoined { .. });
    log.events.iter().filter(is_roster).collect()
}

#[test]
fn a_dropped_players_last_inputs_are_relayed_by_whoever_holds_them() {
    let settings = Settings::new(3).with_frames(400);
    let mut testbed = Testbed::new(settings, steady_link(10), |_| Toy::default()).unwrap();
    testbed.run(100, script);
    testbed.link.cut(PeerId(2), PeerId(0));
    testbed.run(5, script);
    let last_sent = testbed.session(PeerId(2)).unwrap().current_frame() + 1;
    testbed.crash(PeerId(2));

    let history = finish(&mut testbed, &[0, 1]);
    assert_eq!(absences(&history, 2)[2..], Vec::from_iter(last_sent.0 + 1..400));
    let dropped = Event::Dropped { peer: PeerId(2), from: last_sent + 1 };
    assert!([0, 1].iter().all(|&peer| testbed.log(PeerId(peer)).events == [dropped.clone()]));
}

#[test]
fn a_player_comes_back_after_a_freeze_a_restart_or_a_cut_either_way() {
    let faults: [fn(&mut Testbed<Toy>, PeerId); 4] = [
        |testbed, peer| testbed.freeze(peer, 300),
        |testbed, peer| testbed.start(peer, Toy::default()).unwrap(),
        |testbed, peer| testbed.link.partition([peer]),
        |testbed, peer| (0..8).for_each(|other| testbed.link.cut(PeerId(other), peer)),
    ];
    for (fault, (players, peer)) in
        faults.iter().flat_map(|fault| [(2, 1), (3, 0), (8, 5)].map(|case| (fault, case)))
    {
        let mut testbed = testbed(Settings::new(players).with_frames(900));
        testbed.run(200, script);
        fault(&mut testbed, PeerId(peer));
        testbed.run(300, script);
        testbed.link.heal();
        let history = finish(&mut testbed, &Vec::from_iter(0..players));

        let witness = testbed.log(PeerId((peer + 1) % players));
        let [&Event::Dropped { from: left, .. }, &Event::Rejoined { from: back, .. }] =
            roster_events(witness)[..]
        else {
            panic!("{:?}", witness.events);
        };
        assert!(back < Frame(500), "{back}");
        assert_eq!(absences(&history, peer.into())[2..], Vec::from_iter(left.0..back.0));
        assert_eq!(witness.settled.len(), 900);
    }
}

#[test]
fn only_the_majority_plays_on_unless_all_may() {
    for needs_majority in [true, false] {
        let mut settings = Settings::new(4).with_frames(400);
        settings.needs_majority = needs_majority;
        let mut testbed = testbed(settings);
        testbed.run(100, script);
        testbed.link.partition([PeerId(1), PeerId(2)]);
        finish(&mut testbed, &[0, 3]);
        if needs_majority {
            assert!(error(&testbed, 1).to_string().ends_with("with no word from peer 0, peer 3"));
            one_history(testbed.logs().map(|(_, log)| log));
        } else {
            assert_eq!(absences(&finish(&mut testbed, &[1, 2]), 0).last(), Some(&399));
        }
    }
}

#[test]
fn those_who_say_goodbye_are_not_waited_for() {
    let mut testbed = testbed(Settings::new(4).with_frames(300));
    testbed.run(100, script);
    (0..3).for_each(|peer| testbed.leave(PeerId(peer)));
    finish(&mut testbed, &[3]);
    assert!(testbed.log(PeerId(3)).stats.waits < 30);
}

fn padded(players: u8, frames: u32, toy: &Toy) -> Testbed<Toy> {
    let mut testbed =
        Testbed::new(Settings::new(players).with_frames(frames), bad_link(), |_| toy.clone())
            .unwrap();
    testbed.run(200, script);
    testbed
}

#[test]
fn the_largest_snapshot_arrives_in_chunks_and_a_larger_one_is_refused() {
    for (peer, limit) in [(2, MAX_SNAPSHOT_BYTES), (3, MAX_SPECTATOR_SNAPSHOT_BYTES)] {
        for excess in [0, 1] {
            let toy = Toy { padding: limit - 12 + excess, ..Toy::default() };
            let mut testbed = padded(3, 1000, &toy);
            testbed.start(PeerId(peer), toy).unwrap();
            if excess == 0 {
                finish(&mut testbed, &[0, 1, peer]);
            } else {
                finish(&mut testbed, &[0, 1]);
                assert!(
                    matches!(error(&testbed, peer), Error::SnapshotTooLarge { limit: named, .. } if named == limit)
                );
            }
        }
    }
}

#[test]
fn a_snapshot_that_every_source_fails_at_leaves_the_game_as_it_was() {
    let mut testbed = padded(3, 600, &Toy::default());
    testbed.start(PeerId(2), Toy { refuses: true, ..Toy::default() }).unwrap();
    finish(&mut testbed, &[0, 1]);
    assert!(error(&testbed, 2).to_string().ends_with("from peer 1, because it is not to my taste"));
    assert_eq!(testbed.session(PeerId(2)).unwrap().simulation().frame, 0);
}

#[test]
fn peers_that_encode_one_state_differently_can_each_serve_it() {
    for leaver in [0, 1] {
        let toy = |peer: PeerId| Toy { padding: 5000 * usize::from(peer.0), ..Toy::default() };
        let mut testbed = Testbed::new(Settings::new(3).with_frames(700), bad_link(), toy).unwrap();
        testbed.run(200, script);
        testbed.start(PeerId(2), Toy::default()).unwrap();
        testbed.run(300, script);
        testbed.leave(PeerId(leaver));
        testbed.run(60, script);
        testbed.start(PeerId(3), Toy::default()).unwrap();
        finish(&mut testbed, &[1 - leaver, 2, 3]);
        let source = PeerId(1 - leaver);
        let is_served =
            |event: &Event| matches!(event, Event::CaughtUp { source: by, .. } if *by == source);
        assert!(testbed.log(PeerId(3)).events.iter().any(is_served));
    }
}

#[test]
fn a_source_whose_bytes_are_another_state_is_passed_over() {
    let toy = |peer| Toy { misencodes: peer == PeerId(0), ..Toy::default() };
    let mut testbed = Testbed::new(Settings::new(3).with_frames(600), bad_link(), toy).unwrap();
    testbed.run(200, script);
    testbed.start(PeerId(2), Toy::default()).unwrap();
    finish(&mut testbed, &[0, 1, 2]);
    let events = &testbed.log(PeerId(2)).events;
    let cause = "its hash is not the one that the majority named".into();
    assert!(events.contains(&Event::SnapshotRefused { source: PeerId(0), cause }), "{events:?}");
}

#[test]
fn a_source_that_dies_in_mid_transfer_is_replaced() {
    let toy = Toy { padding: 1_000_000, ..Toy::default() };
    let mut testbed = padded(4, 900, &toy);
    testbed.start(PeerId(4), toy).unwrap();
    testbed.run(30, script);
    testbed.crash(PeerId(0));
    finish(&mut testbed, &[1, 2, 3, 4]);
    let events = &testbed.log(PeerId(4)).events;
    assert!(events.iter().any(|event| matches!(event, Event::CaughtUp { source: PeerId(1), .. })));
}

#[test]
fn a_spectator_joins_at_the_latest_checkpoint_plays_smoothly_and_holds_nobody_up() {
    let settings = Settings::new(2).with_frames(900);
    let mut testbed =
        Testbed::new(settings, Link::new(Conditions::new(ms(40), ms(25), 0.1), 1), |_| {
            Toy::default()
        })
        .unwrap();
    testbed.run(300, script);
    (2..4).for_each(|id| testbed.start(PeerId(id), Toy::default()).unwrap());
    testbed.run(150, script);
    testbed.crash(PeerId(3));
    let waits =
        |testbed: &Testbed<Toy>| [0, 1, 2].map(|peer| testbed.log(PeerId(peer)).stats.waits);
    let before = waits(&testbed);
    testbed.run(400, script);
    assert_eq!(waits(&testbed), before);

    finish(&mut testbed, &[0, 1, 2]);
    let log = testbed.log(PeerId(2));
    assert_eq!(
        (log.settled[0].frame, log.settled.len(), log.stats.rollbacks),
        (Frame(240), 660, 0)
    );
}

#[test]
fn a_spectator_that_differs_fetches_a_new_checkpoint_at_most_three_times_running() {
    for (faulty, checkpoints, finishes) in [(100..101, 2, true), (100..u32::MAX, 4, false)] {
        let mut testbed = testbed(Settings::new(2).with_frames(1200));
        testbed.start(PeerId(2), Toy::faulty(faulty)).unwrap();
        finish(&mut testbed, &[0, 1]);
        let log = testbed.log(PeerId(2));
        assert_eq!(
            log.events.iter().filter(|event| matches!(event, Event::CaughtUp { .. })).count(),
            checkpoints
        );
        assert!(log.settled.is_sorted_by(|a, b| a.frame < b.frame));
        assert!(if finishes {
            log.outcome.clone().unwrap().is_ok()
        } else {
            matches!(error(&testbed, 2), Error::PersistentDesync { .. })
        });
    }
}

#[test]
fn a_spectator_that_falls_out_of_the_history_starts_again() {
    let mut testbed = testbed(Settings::new(2).with_frames(3000));
    testbed.start(PeerId(2), Toy::default()).unwrap();
    testbed.run(100, script);
    testbed.freeze(PeerId(2), 2400);
    finish(&mut testbed, &[0, 1, 2]);
    assert!(testbed.log(PeerId(2)).settled.len() < 1000);
}

#[test]
fn a_checkpoint_arrives_over_a_round_trip_of_most_of_the_timeout() {
    let settings = Settings::new(3).with_frames(200);
    let mut testbed = Testbed::new(settings, steady_link(600), |_| Toy::default()).unwrap();
    testbed.run(300, script);
    testbed.start(PeerId(2), Toy::default()).unwrap();
    finish(&mut testbed, &[0, 1, 2]);
}

#[test]
fn a_player_is_dropped_after_an_input_that_the_leader_lacks_and_nobody_has_confirmed() {
    let settings = Settings::new(3).with_frames(200);
    let mut testbed = Testbed::new(settings, steady_link(10), |_| Toy::default()).unwrap();
    testbed.run(100, script);
    testbed.link.partition([PeerId(0)]);
    testbed.run(5, script);
    let end = testbed.session(PeerId(2)).unwrap().current_frame() + 2;
    testbed.link.heal();
    testbed.leave(PeerId(2));
    // Peer 1 gets the leader's inputs only with its ballot, and so cannot confirm them first.
    testbed.link.cut(PeerId(0), PeerId(1));
    testbed.run(3, script);
    testbed.link.heal();
    assert_eq!(absences(&finish(&mut testbed, &[0, 1]), 2)[2], end.0);
}

#[test]
fn a_roster_stands_if_its_leader_is_cut_off_at_any_step_of_the_election() {
    for ticks in 0..20 {
        let settings = Settings::new(5).with_frames(200);
        let mut testbed = Testbed::new(settings, steady_link(30), |_| Toy::default()).unwrap();
        testbed.run(50, script);
        testbed.leave(PeerId(4));
        testbed.run(ticks, script);
        testbed.link.partition([PeerId(0)]);
        testbed.run(170, script);
        testbed.link.heal();
        finish(&mut testbed, &[0, 1, 2, 3]);
    }
}
