//! Matches with a host, or a relay.

use std::sync::{Arc, Mutex};

use rollback::*;

use crate::toy::*;

const HOSTS: [Mode; 2] = [Mode::Hosted, Mode::Relayed];

fn anchor(testbed: &Testbed<Toy>, id: u8) -> Anchor {
    testbed.log(PeerId(id)).outcome.clone().unwrap().unwrap()
}

#[test]
fn players_with_no_path_to_each_other_play_every_input_at_the_hosts_pace() {
    for (mode, (players, input_delay, rollback_window)) in HOSTS
        .into_iter()
        .flat_map(|mode| [(2, 2, 8), (8, 2, 8), (3, 6, 2), (3, 0, 0)].map(|case| (mode, case)))
    {
        let mut settings = Settings::new(players).with_frames(600);
        (settings.input_delay, settings.rollback_window) = (input_delay, rollback_window);
        let mut testbed = mode.testbed(settings);
        testbed.intercept(|from, datagram| {
            assert!(from == PeerId::HOST || datagram.to == PeerId::HOST)
        });
        let history = finish(&mut testbed, &Vec::from_iter((0..players).chain([HOST])));

        for (&frame, inputs) in history.range(input_delay..) {
            assert_eq!(
                *inputs,
                Vec::from_iter((0..players).map(|id| script(PeerId(id), Frame(frame))))
            );
        }
        for (_, log) in testbed.logs() {
            assert!(log.events.is_empty() && log.stats.deepest_rollback <= rollback_window);
            assert!(log.ended_at.unwrap() < ms(11_000), "{:?}", log.ended_at);
        }
        assert_eq!(
            testbed.log(PeerId::HOST).settled.len(),
            if mode == Mode::Hosted { 600 } else { 0 }
        );
    }
}

#[test]
fn on_a_fair_link_a_hosted_player_shows_one_frame_in_each_tick() {
    let link = Link::new(Conditions::new(ms(30), ms(10), 0.02), 1);
    let mut testbed = Mode::Hosted.with(Settings::new(4), link, |_| Toy::default());
    testbed.run(200, script);
    let shown = |testbed: &Testbed<Toy>| {
        (testbed.session(PeerId(0)).unwrap().current_frame().0, testbed.log(PeerId(0)).stats.waits)
    };
    let (frame, waits) = shown(&testbed);
    testbed.run(1200, script);
    assert!(shown(&testbed).0.abs_diff(frame + 1200) <= 1 && shown(&testbed).1 <= waits + 2);
    let connection = testbed.session(PeerId(0)).unwrap().connection(PeerId::HOST).unwrap();
    assert!((ms(45)..ms(95)).contains(&connection.round_trip), "{connection:?}");
}

#[test]
fn a_late_input_has_a_stand_in_and_a_silent_player_becomes_absent() {
    let settings = Settings::new(2).with_frames(600);
    let mut testbed = Mode::Hosted.with(settings, steady_link(20), |_| Toy::default());
    let counter = |_, frame: Frame| vec![1, frame.0 as u8];
    testbed.run(100, counter);
    testbed.link.cut(PeerId(1), PeerId::HOST);
    testbed.run(30, counter);
    testbed.link.heal();
    testbed.run(100, counter);
    let log = testbed.log(PeerId::HOST);
    let late = Vec::from_iter(
        log.settled[2..]
            .iter()
            .filter(|settled| settled.inputs[1] != counter(PeerId(1), settled.frame)),
    );
    // The outage, less the grace.
    assert!((20..=24).contains(&late.len()), "{}", late.len());
    assert!(late.iter().all(|settled| settled.inputs[1] == counter(PeerId(1), late[0].frame - 1)));
    assert_eq!(
        [log, testbed.log(PeerId(1))].map(|log| log.stats.late_inputs),
        [late.len() as u64; 2]
    );

    testbed.crash(PeerId(1));
    let crashed_at = testbed.host().unwrap().settled_frame().0;
    finish(&mut testbed, &[0, HOST]);
    let stay = &stays(testbed.log(PeerId(0)), 1)[0];
    assert!(stay.start == 0 && stay.end.abs_diff(crashed_at + 120) <= 3, "{stay:?}");
}

#[test]
fn in_a_match_of_two_either_may_crash_and_the_other_finishes() {
    for (mode, crasher) in HOSTS.into_iter().flat_map(|mode| [(mode, 0), (mode, 1)]) {
        let mut testbed = mode.testbed(Settings::new(2).with_frames(600));
        testbed.run(200, script);
        testbed.crash(PeerId(crasher));
        assert_eq!(finish(&mut testbed, &[1 - crasher, HOST]).len(), 600);
    }
}

#[test]
fn the_host_is_right_even_against_all_and_each_who_differs_gets_a_report_and_catches_up() {
    for (players, wrong, interval) in
        [(2, &[0][..], 120), (2, &[1], 1), (2, &[0, 1], 120), (3, &[1, 2], 7)]
    {
        let mut settings = Settings::new(players).with_frames(700);
        settings.checksum_interval = interval;
        let start = |id: PeerId| Toy::faulty(if wrong.contains(&id.0) { 200..201 } else { 0..0 });
        let mut testbed = Mode::Hosted.with(settings, bad_link(), start);
        finish(&mut testbed, &[HOST]);

        for id in 0..players {
            let (log, is_wrong) = (testbed.log(PeerId(id)), wrong.contains(&id));
            assert_eq!(
                (anchor(&testbed, id), log.stats.desyncs),
                (anchor(&testbed, HOST), is_wrong.into())
            );
            assert!(log.settled.last().unwrap().present.contains(PeerId(id)));
            if is_wrong {
                let report = reports(log)[0];
                assert_eq!(
                    (report.peer, report.diverged_in),
                    (Some(PeerId::HOST), Some(Frame(200)))
                );
                assert_eq!(report.differences[0].field, "byte 4");
                let named = Event::Desync { frame: report.compared, minority: vec![PeerId(id)] };
                assert!(testbed.log(PeerId::HOST).events.contains(&named));
            }
        }
    }
}

#[test]
fn a_player_who_keeps_differing_gives_up_alone() {
    let start = |id| Toy::faulty(if id == PeerId(0) { 50..u32::MAX } else { 0..0 });
    let mut testbed = Mode::Hosted.with(Settings::new(2).with_frames(1000), bad_link(), start);
    finish(&mut testbed, &[1, HOST]);
    assert!(matches!(error(&testbed, 0), Error::PersistentDesync { .. }));
}

#[test]
fn a_game_ends_by_its_own_rules_and_a_player_whose_game_ends_early_is_put_right() {
    for mode in HOSTS {
        let start = |id| match id {
            PeerId(2) => Toy { length: Some(130), ..Toy::faulty(129..130) },
            _ => Toy { length: Some(610), ..Toy::default() },
        };
        let mut testbed = mode.with(Settings::new(3), bad_link(), start);
        testbed.run(400, script);
        let log = testbed.log(PeerId(2));
        assert!(log.outcome.is_none() && log.stats.desyncs == 1, "{mode:?}: {:?}", log.events);
        assert!(testbed.session(PeerId(2)).unwrap().current_frame() > Frame(350));
        testbed.crash(PeerId(2));
        finish(&mut testbed, &[0, 1, HOST]);
        assert_eq!(anchor(&testbed, HOST).frame, Frame(610));
    }
}

#[test]
fn a_relay_goes_by_the_majority_and_a_tie_is_void() {
    let start = |id| Toy::faulty(if id == PeerId(1) { 200..201 } else { 0..0 });
    let mut testbed = Mode::Relayed.with(Settings::new(3).with_frames(700), bad_link(), start);
    finish(&mut testbed, &[0, 2, HOST]);
    assert_eq!(
        (anchor(&testbed, 1), testbed.log(PeerId(1)).stats.desyncs),
        (anchor(&testbed, HOST), 1)
    );

    let mut testbed = Mode::Relayed.with(Settings::new(2).with_frames(700), bad_link(), start);
    assert!(testbed.run(800, script));
    for id in [0, 1, HOST] {
        assert!(matches!(error(&testbed, id), Error::Tied { frame: Frame(240) }));
    }
}

#[test]
fn a_relay_gets_a_joiner_past_a_player_whose_checkpoints_are_false() {
    let start = |id| Toy { misencodes: id == PeerId(0), padding: 20_000, ..Toy::default() };
    let mut testbed = Mode::Relayed.with(Settings::new(3).with_frames(900), bad_link(), start);
    testbed.run(300, script);
    testbed.start(PeerId(2), Toy::default()).unwrap();
    finish(&mut testbed, &[0, 1, 2, HOST]);
    assert!(matches!(testbed.log(PeerId(2)).events[0], Event::SnapshotRefused { .. }));
}

#[test]
fn a_relay_believes_that_a_checkpoint_is_too_large_only_if_most_say_so() {
    for oversized in [1, 4] {
        let padding = |id: PeerId| if id.0 < oversized { MAX_SNAPSHOT_BYTES } else { 0 };
        let start = |id| Toy { padding: padding(id), ..Toy::default() };
        let mut testbed = Mode::Relayed.with(Settings::new(4).with_frames(1200), bad_link(), start);
        testbed.run(300, script);
        testbed.start(PeerId(3), Toy::default()).unwrap();
        finish(&mut testbed, &[0, 1, 2, HOST]);
        match testbed.log(PeerId(3)).outcome.clone().unwrap() {
            Ok(_) => assert_eq!(oversized, 1),
            Err(error) => {
                assert!(oversized == 4 && matches!(error, Error::SnapshotTooLarge { .. }))
            }
        }
    }
}

#[test]
fn a_relay_finishes_though_one_of_three_votes_first_and_denies_the_end() {
    for length in [600, 610] {
        let start = |id| Toy { length: (id != PeerId(0)).then_some(length), ..Toy::default() };
        let mut testbed = Mode::Relayed.with(Settings::new(3), steady_link(20), start);
        testbed.run(length - 20, script);
        testbed.freeze(PeerId(2), 60);
        testbed.run(240, script);
        assert_eq!([1, 2, HOST].map(|id| anchor(&testbed, id).frame), [Frame(length); 3]);
    }
}

#[test]
fn the_largest_checkpoint_reaches_a_player_and_a_spectator() {
    for mode in HOSTS {
        let toy = Toy { padding: MAX_SNAPSHOT_BYTES - 12, ..Toy::default() };
        let mut testbed =
            mode.with(Settings::new(2).with_frames(1500), bad_link(), |_| toy.clone());
        testbed.run(200, script);
        [1, 2].into_iter().for_each(|id| testbed.start(PeerId(id), toy.clone()).unwrap());
        finish(&mut testbed, &[0, 1, 2, HOST]);
        assert!(testbed.log(PeerId(0)).settled[1499].present.contains(PeerId(1)), "{mode:?}");
    }
}

#[test]
fn an_input_that_fails_the_simulation_costs_only_its_own_player() {
    let mut testbed = Mode::Hosted.testbed(Settings::new(3).with_frames(400));
    assert!(testbed.run(900, |player, frame| {
        if player != PeerId(1) && frame == Frame(100) {
            POISON.into()
        } else {
            script(player, frame)
        }
    }));
    assert_eq!(absences(&finish(&mut testbed, &[1, HOST]), 1), [0, 1]);
    let log = testbed.log(PeerId::HOST);
    let cause = "the simulation failed: it was poisoned".into();
    assert!(log.events.contains(&Event::InputRefused {
        peer: PeerId(0),
        frame: Frame(100),
        cause
    }));
    assert_eq!([stays(log, 0), stays(log, 2)], [[0..101, 220..400], [0..101, 220..400]]);
}

/// Player 1 claims in each frame that allows it, so that every repeat of its input would fail.
fn claiming(player: PeerId, frame: Frame) -> Vec<u8> {
    let claims = player == PeerId(1) && frame.0.is_multiple_of(2);
    if claims { CLAIM.into() } else { script(player, frame) }
}

#[test]
fn a_guess_that_fails_the_simulation_ends_no_session_and_slows_none() {
    for mode in Mode::ALL {
        let mut testbed = mode.testbed(Settings::new(3).with_frames(600));
        assert!(testbed.run(700, claiming), "{mode:?}");
        let history = finish(&mut testbed, &[0, 1, 2]);
        assert!(history.range(2..).step_by(2).all(|(_, inputs)| inputs[1] == CLAIM));
    }
}

#[test]
fn nobody_is_barred_for_a_stand_in_or_for_an_input_that_fails_only_beside_another() {
    let settings = Settings::new(3).with_frames(600);
    let mut testbed = Mode::Hosted.with(settings, steady_link(20), |_| Toy::default());
    let both_claim = |player: PeerId, frame| claiming(PeerId(player.0.max(1)), frame);
    testbed.run(200, both_claim);
    // One of these outages begins just after a claim, which its stand-in repeats.
    for _ in 0..2 {
        testbed.link.cut(PeerId(1), PeerId::HOST);
        testbed.run(30, claiming);
        testbed.link.heal();
        testbed.run(41, claiming);
    }
    let history = finish(&mut testbed, &[0, 1, 2, HOST]);
    for player in 0..2 {
        let won = history.range(..150).filter(|(_, inputs)| inputs[player] == CLAIM);
        assert!(won.count() > 20 && stays(testbed.log(PeerId::HOST), player as u8).len() == 1);
    }
}

#[test]
fn a_host_waits_for_a_spectator_to_hear_the_end() {
    let settings = Settings::new(2).with_frames(300);
    let mut testbed = Mode::Hosted.with(settings, steady_link(5), |_| Toy::default());
    testbed.start(PeerId(2), Toy::default()).unwrap();
    testbed.run(280, script);
    testbed.link.cut(PeerId::HOST, PeerId(2));
    testbed.run(60, script);
    assert_eq!([0, HOST].map(|id| testbed.log(PeerId(id)).outcome.is_some()), [true, false]);
    testbed.link.heal();
    assert!(testbed.run(40, script));
    finish(&mut testbed, &[0, 1, 2, HOST]);
}

#[test]
fn a_host_that_freezes_pauses_the_match_and_drops_nobody() {
    let mut testbed = Mode::Hosted.testbed(Settings::new(3).with_frames(600));
    testbed.run(200, script);
    testbed.freeze(PeerId::HOST, 300);
    let history = finish(&mut testbed, &[0, 1, 2, HOST]);
    assert!((0..3).all(|player| absences(&history, player) == [0, 1]));
    assert_eq!(testbed.log(PeerId::HOST).stats.late_inputs, 0);
}

#[test]
fn each_side_gives_up_when_the_other_is_gone_for_good() {
    let mut testbed = Mode::Hosted.testbed(Settings::new(2));
    testbed.run(100, script);
    testbed.link.partition([PeerId::HOST]);
    assert!(testbed.run(2300, script));
    assert!(error(&testbed, 0).to_string().ends_with("with no word from the host"));
    assert!(error(&testbed, HOST).to_string().ends_with("with no word from peer 0, peer 1"));
}

#[test]
fn a_player_with_other_terms_is_told_and_holds_nobody_up() {
    let mut settings = Settings::new(2).with_frames(60);
    settings.start_within = ms(500);
    let start = |id| Toy { version: if id == PeerId(0) { "old" } else { "new" }, ..Toy::default() };
    let mut testbed = Mode::Hosted.with(settings, bad_link(), start);
    finish(&mut testbed, &[1, HOST]);
    assert_eq!(
        error(&testbed, 0).to_string(),
        r#"the host differs in its version: ours is "old", and theirs "new""#
    );
}

#[test]
fn a_player_who_is_dismissed_is_absent_until_it_is_admitted_again() {
    let mut testbed = Mode::Hosted.testbed(Settings::new(2).with_frames(500));
    testbed.run(100, script);
    testbed.host().unwrap().dismiss(PeerId(1));
    testbed.run(60, script);
    assert_eq!(Vec::from_iter(testbed.host().unwrap().players_present()), [PeerId(0)]);
    for (secret, is_back) in [(Secret([1; 32]), false), (testbed.secret(PeerId(1)), true)] {
        testbed.host().unwrap().admit(PeerId(1), &secret).unwrap();
        if is_back {
            testbed.start(PeerId(1), Toy::default()).unwrap();
        }
        testbed.run(100, script);
        assert_eq!(testbed.host().unwrap().players_present().count(), 1 + usize::from(is_back));
    }
    finish(&mut testbed, &[0, 1, HOST]);
}

#[test]
fn what_a_player_gave_in_advance_goes_with_it_when_it_is_shut_out() {
    let dismiss = |host: &mut Host<Toy>| host.dismiss(PeerId(1));
    let replace = |host: &mut Host<Toy>| host.admit(PeerId(1), &Secret([1; 32])).unwrap();
    for shut_out in [dismiss, replace] {
        let mut settings = Settings::new(2).with_frames(200);
        settings.input_delay = 6;
        let mut testbed = Mode::Hosted.with(settings, steady_link(5), |_| Toy::default());
        testbed.run(100, script);
        // The host falls behind, so it holds inputs for frames that it has yet to settle.
        testbed.freeze(PeerId::HOST, 12);
        testbed.run(14, script);
        shut_out(testbed.host().unwrap());
        let frame = testbed.host().unwrap().settled_frame().0;
        finish(&mut testbed, &[0, HOST]);
        assert_eq!(stays(testbed.log(PeerId::HOST), 1).pop(), Some(0..frame));
    }
}

/// A hosted match that is under way, and all that player 0 has sent so far.
fn overheard() -> (Testbed<Toy>, Vec<Vec<u8>>) {
    let mut testbed = Mode::Hosted.with(Settings::new(2), steady_link(10), |_| Toy::default());
    let sent = Arc::new(Mutex::new(Vec::new()));
    let copies = Arc::clone(&sent);
    testbed.intercept(move |from, datagram| {
        copies.lock().unwrap().extend((from == PeerId(0)).then(|| datagram.bytes.clone()));
    });
    testbed.run(60, script);
    let sent = sent.lock().unwrap().clone();
    (testbed, sent)
}

#[test]
fn only_a_seats_newest_datagram_moves_its_address_and_only_once() {
    let (mut testbed, sent) = overheard();
    let (host, newest) = (testbed.host().unwrap(), sent.last().unwrap());
    for at in 0..newest.len() {
        let mut changed = newest.clone();
        changed[at] ^= 1;
        assert_eq!(host.receive(&changed), Receipt::Nothing, "byte {at}");
    }
    assert_eq!(
        [(); 2].map(|()| host.receive(newest)),
        [Receipt::From(PeerId(0)), Receipt::Nothing]
    );
    assert!(sent.iter().all(|old| !matches!(host.receive(old), Receipt::From(_))));
}

#[test]
fn datagrams_of_an_earlier_process_or_host_are_spent() {
    let (mut testbed, sent) = overheard();
    let mut other = Host::new(Toy::default(), Settings::new(2)).unwrap();
    other.admit(PeerId(0), &testbed.secret(PeerId(0))).unwrap();
    testbed.start(PeerId(0), Toy::default()).unwrap();
    testbed.run(30, script);
    for host in [testbed.host().unwrap(), &mut other] {
        let before = host.stats().ignored.replayed;
        assert!(sent.iter().all(|old| !matches!(host.receive(old), Receipt::From(_))));
        assert!(host.stats().ignored.replayed > before + 50);
    }
}

#[test]
fn a_secret_is_random_and_stays_out_of_logs() {
    let [a, b] = [(); 2].map(|()| Secret::random().unwrap());
    assert_ne!(a.0, b.0);
    assert_eq!(format!("{a:?}"), "Secret(..)");
}
