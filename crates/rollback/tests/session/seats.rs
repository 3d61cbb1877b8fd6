//! Open seats, shared machines and each player's own input delay, in every mode.

use rollback::*;

use crate::toy::*;

fn open(players: u8, frames: u32) -> Settings {
    let mut settings = Settings::new(players).with_frames(frames);
    (settings.min_players, settings.start_within) = (Some(1), ms(500));
    settings
}

fn presence_events(log: &PeerLog<Toy>) -> Vec<Event> {
    let is_presence =
        |event: &&Event| matches!(event, Event::Dropped { .. } | Event::Rejoined { .. });
    log.events.iter().filter(is_presence).cloned().collect()
}

#[test]
fn one_player_starts_alone_and_others_come_and_go() {
    for (mode, first) in Mode::ALL.into_iter().flat_map(|mode| [(mode, 0), (mode, 2)]) {
        let (mut testbed, second) = (mode.testbed(open(4, 900)), 2 - first);
        [second, 1, 3].into_iter().for_each(|id| testbed.crash(PeerId(id)));
        for id in [second, 3] {
            testbed.run(200, script);
            testbed.start(PeerId(id), Toy::default()).unwrap();
        }
        testbed.run(250, script);
        testbed.leave(PeerId(second));
        finish(&mut testbed, &[first, 3]);

        let log = testbed.log(PeerId(first));
        let [founder, visitor, nobody, joiner] = [first, second, 1, 3].map(|id| stays(log, id));
        let ([founder], [visitor], [], [joiner]) =
            (&founder[..], &visitor[..], &nobody[..], &joiner[..])
        else {
            panic!("{mode:?}: {:?}", log.events);
        };
        assert_eq!((founder.start, founder.end, joiner.end), (0, 900, 900));
        assert!(
            (150..270).contains(&visitor.start) && (550..650).contains(&visitor.end),
            "{mode:?}: {visitor:?}"
        );
        assert!((350..470).contains(&joiner.start), "{mode:?}: {joiner:?}");
        let changes = [
            Event::Rejoined { peer: PeerId(second), from: Frame(visitor.start) },
            Event::Rejoined { peer: PeerId(3), from: Frame(joiner.start) },
            Event::Dropped { peer: PeerId(second), from: Frame(visitor.end) },
        ];
        assert_eq!(presence_events(log)[3..], changes);
        let present = testbed.session(PeerId(3)).unwrap().players_present();
        assert_eq!(Vec::from_iter(present), [PeerId(first), PeerId(3)]);
    }
}

#[test]
fn by_default_one_absent_player_delays_the_start_by_ten_seconds() {
    for mode in Mode::ALL {
        let mut testbed = mode.testbed(Settings::new(3).with_frames(120));
        testbed.crash(PeerId(0));
        testbed.run(595, script);
        assert_eq!(testbed.session(PeerId(1)).unwrap().current_frame(), Frame(0));
        assert!(testbed.run(300, script));
        finish(&mut testbed, &[1, 2]);
        assert_eq!(stays(testbed.log(PeerId(1)), 0), []);
    }
}

#[test]
fn a_joiner_who_could_start_alone_at_once_first_listens_for_the_match() {
    let mut settings = open(2, 400);
    settings.start_within = ms(0);
    let mut testbed = testbed(settings);
    testbed.crash(PeerId(1));
    testbed.run(200, script);
    testbed.start(PeerId(1), Toy::default()).unwrap();
    assert!(!finish(&mut testbed, &[0, 1])[&399][1].is_empty());
}

#[test]
fn a_match_does_not_start_with_fewer_than_it_needs() {
    for mode in Mode::ALL {
        let mut settings = Settings::new(3);
        settings.min_players = Some(3);
        let mut testbed = mode.testbed(settings);
        testbed.crash(PeerId(2));
        assert!(testbed.run(2200, script));
        assert!(testbed.logs().all(|(_, log)| log.settled.is_empty()));
        assert!(matches!(error(&testbed, 0), Error::NoAnswer { .. }), "{mode:?}");
    }
}

#[test]
fn an_idle_player_is_present_and_an_absent_one_is_not() {
    for mode in Mode::ALL {
        let mut testbed = mode.testbed(open(3, 100));
        testbed.crash(PeerId(1));
        assert!(testbed.run(400, |_, _| vec![]));
        finish(&mut testbed, &[0, 2]);
        let settled = &testbed.log(PeerId(2)).settled[99];
        assert!(settled.inputs.iter().all(Vec::is_empty));
        assert_eq!(settled.present, Players::from_iter([PeerId(0), PeerId(2)]));
    }
}

#[test]
fn of_two_matches_that_began_apart_the_smaller_gives_way_and_can_join_the_other() {
    for alone in 0..3 {
        let mut testbed = testbed(open(3, 700));
        testbed.link.partition([PeerId(alone)]);
        testbed.run(200, script);
        testbed.link.heal();
        testbed.run(200, script);
        assert!(matches!(error(&testbed, alone), Error::Rival { .. }));
        testbed.start(PeerId(alone), Toy::default()).unwrap();
        finish(&mut testbed, &[0, 1, 2]);
    }
}

#[test]
fn a_peer_that_missed_a_new_start_does_not_mix_the_two_matches() {
    let mut testbed = testbed(Settings::new(3).with_frames(400));
    testbed.run(100, script);
    testbed.link.partition([PeerId(2)]);
    (0..2).for_each(|id| testbed.start(PeerId(id), Toy::default()).unwrap());
    testbed.run(700, script);
    testbed.link.heal();
    finish(&mut testbed, &[0, 1]);
    assert!(matches!(error(&testbed, 2), Error::Rival { .. }));
}

#[test]
fn players_who_share_a_machine_each_give_input_and_come_back_together() {
    for mode in Mode::ALL {
        let mut settings = Settings::new(5).with_frames(700);
        (settings.machines[3], settings.machines[4]) = (PeerId(1), PeerId(1));
        let mut testbed = mode.testbed(settings);
        testbed.session_mut(PeerId(1)).unwrap().set_input_delay(PeerId(4), 5).unwrap();
        testbed.run(200, script);
        testbed.start(PeerId(1), Toy::default()).unwrap();
        let history = finish(&mut testbed, &[0, 1, 2]);

        assert_eq!(absences(&history, 4)[..6].iter().filter(|&&frame| frame < 100).count(), 5);
        for frame in (5..150).chain(500..700) {
            let sent = Vec::from_iter((0..5).map(|player| script(PeerId(player), Frame(frame))));
            assert_eq!(history[&frame], sent, "{mode:?}, frame {frame}");
        }
    }
}

#[test]
fn all_players_may_share_one_machine() {
    for mode in Mode::ALL {
        let mut settings = Settings::new(8).with_frames(100);
        settings.machines = [PeerId(0); 8];
        let history = finish(&mut mode.testbed(settings), &[0]);
        assert!((0..8).all(|player| absences(&history, player) == [0, 1]));
    }
}

#[test]
fn each_player_changes_its_own_delay_and_no_input_is_lost_or_taken_twice() {
    for mode in Mode::ALL {
        let mut testbed =
            mode.with(Settings::new(2).with_frames(500), steady_link(20), |_| Toy::default());
        let mut asked = Vec::new();
        for delay in [2, 6, 0, 3] {
            testbed.session_mut(PeerId(1)).unwrap().set_input_delay(PeerId(1), delay).unwrap();
            testbed.run(100, |player, frame| {
                asked.extend((player == PeerId(1)).then_some(frame.0));
                script(player, frame)
            });
            let shown = testbed.session(PeerId(1)).unwrap().current_frame().0 - 1;
            // A hosted player never shows an older frame than the host has settled.
            let lead = asked.last().unwrap() - shown;
            assert!(
                lead == delay || (mode != Mode::Peers && (3..delay).contains(&lead)),
                "{mode:?}: {lead}"
            );
        }
        assert!(asked.iter().copied().eq(2..2 + asked.len() as u32));
        assert_eq!(absences(&finish(&mut testbed, &[0, 1]), 1), [0, 1]);
    }
}

#[test]
fn a_session_acts_only_for_its_own_machine() {
    let mut settings = Settings::new(3);
    settings.machines[2] = PeerId(0);
    let start = |settings, me| Session::new(Toy::default(), settings, PeerId(me));
    assert!(matches!(start(settings, 2), Err(Error::NotAMachine(PeerId(2)))));
    let mut session = start(settings, 0).unwrap();
    assert!(matches!(session.set_input_delay(PeerId(1), 3), Err(Error::NotLocal(PeerId(1)))));
    assert!(matches!(session.set_input_delay(PeerId(2), 7), Err(Error::OutOfRange { .. })));
    settings.machines[1] = PeerId(2);
    assert!(matches!(start(settings, 0), Err(Error::NotAMachine(PeerId(2)))));
}
