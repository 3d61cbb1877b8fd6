//! Matches in which nobody fails.

use rollback::*;

use crate::toy::*;

#[test]
fn every_input_applies_after_its_delay_and_each_frame_settles_once() {
    for (players, input_delay, rollback_window) in
        [(2, 2, 8), (8, 2, 8), (3, 6, 2), (3, 0, 0), (2, 0, 60)]
    {
        let mut settings = Settings::new(players).with_frames(300);
        (settings.input_delay, settings.rollback_window) = (input_delay, rollback_window);
        let mut testbed = testbed(settings);
        let history = finish(&mut testbed, &Vec::from_iter(0..players));

        for (&frame, inputs) in &history {
            let sent = |player| {
                if frame < input_delay { vec![] } else { script(PeerId(player), Frame(frame)) }
            };
            assert_eq!(*inputs, Vec::from_iter((0..players).map(sent)));
        }
        for (_, log) in testbed.logs() {
            assert_eq!((log.settled.len(), &log.events[..]), (300, &[][..]));
            assert!(log.stats.deepest_rollback <= rollback_window);
            assert!(rollback_window < 8 || log.stats.rollbacks > 0);
        }
    }
}

#[test]
fn input_is_taken_once_for_each_frame_even_while_waiting() {
    let (mut testbed, mut asked) = (testbed(Settings::new(2)), Vec::new());
    for freeze in [0, 60] {
        testbed.freeze(PeerId(1), freeze);
        testbed.run(100, |player, frame| {
            asked.extend((player == PeerId(0)).then_some(frame.0));
            script(player, frame)
        });
    }
    assert!(testbed.log(PeerId(0)).stats.waits > 40);
    assert!(asked.len() > 100 && asked.iter().copied().eq(2..2 + asked.len() as u32));
}

#[test]
fn a_peer_waits_at_the_edge_of_the_window() {
    let mut testbed = Testbed::new(Settings::new(2), steady_link(0), |_| Toy::default()).unwrap();
    testbed.run(50, script);
    testbed.freeze(PeerId(1), 100);
    testbed.run(60, script);
    let [running, frozen] = [0, 1].map(|peer| testbed.session(PeerId(peer)).unwrap());
    let confirmed = frozen.current_frame() + 2;
    assert_eq!(running.current_frame(), confirmed + 8);
    // The frozen peer never said that it holds the last of those.
    assert_eq!(running.settled_frame(), confirmed - 1);
}

#[test]
fn a_right_prediction_costs_no_rollback() {
    let mut testbed = testbed(Settings::new(4).with_frames(300));
    assert!(testbed.run(1000, |_, _| vec![]));
    assert!(testbed.logs().all(|(_, log)| log.stats.rollbacks == 0 && log.settled.len() == 300));
}

#[test]
fn a_peer_that_runs_ahead_is_told_to_slow_down() {
    let mut testbed = Testbed::new(Settings::new(2), steady_link(100), |_| Toy::default()).unwrap();
    let lead = |testbed: &Testbed<Toy>| {
        let [a, b] = [0, 1].map(|peer| testbed.session(PeerId(peer)).unwrap());
        (a.current_frame().0 as i32 - b.current_frame().0 as i32, a.connection(PeerId(1)).unwrap())
    };
    testbed.run(60, script);
    testbed.set_tick_time(PeerId(0), at(1) / 4);
    testbed.run(2, script);
    testbed.set_tick_time(PeerId(0), at(1));
    testbed.run(20, script);
    let (frames, connection) = lead(&testbed);
    assert!(frames >= 2 && connection.frames_ahead > 1.0, "{frames}, {connection:?}");

    testbed.run(200, script);
    let (frames, connection) = lead(&testbed);
    assert!(frames.abs() <= 1 && connection.frames_ahead.abs() < 0.6, "{frames}, {connection:?}");
    assert!((ms(183)..ms(217)).contains(&connection.round_trip), "{connection:?}");
}

#[test]
fn the_largest_inputs_fit_and_one_byte_more_is_refused() {
    for mode in Mode::ALL {
        let mut testbed = mode.testbed(Settings::new(8).with_frames(400));
        testbed.intercept(|_, datagram| assert!(datagram.bytes.len() <= MAX_DATAGRAM_BYTES));
        let largest = |_, frame: Frame| vec![frame.0 as u8; MAX_INPUT_BYTES - 1];
        testbed.run(200, largest);
        testbed.start(PeerId(9), Toy::default()).unwrap();
        assert!(testbed.run(800, largest));
        assert_eq!(finish(&mut testbed, &[0, 7, 9]).len(), 400);
    }

    let mut testbed = testbed(Settings::new(2));
    testbed.run(200, |_, _| vec![0; MAX_INPUT_BYTES]);
    assert_eq!(error(&testbed, 0).to_string(), "an input has 129 bytes, and the limit is 128");
}

#[test]
fn a_difference_before_the_start_is_named_on_both_sides() {
    let check = |change: fn(&mut Settings, &mut Toy), message: &str| {
        let (mut settings, mut toy) = (Settings::new(2), Toy::default());
        let ours = Session::new(toy.clone(), settings, PeerId(0)).unwrap();
        change(&mut settings, &mut toy);
        let mut sessions = [ours, Session::new(toy, settings, PeerId(1)).unwrap()];
        let (mut link, mut errors) = (bad_link(), [None, None]);
        for now in (0..2000).map(at) {
            let ticks =
                tick_all(&mut sessions, &mut link, now, |_, _| unreachable!("no frame may start"));
            for (tick, error) in ticks.into_iter().zip(&mut errors) {
                *error = tick.err().map(|error| error.to_string());
            }
        }
        assert!(errors.iter().all(|error| error.as_ref().unwrap().contains(message)), "{errors:?}");
    };
    check(|settings, _| settings.rollback_window = 3, "differs in its rollback_window: ours is ");
    check(|settings, _| settings.players = 3, "players");
    check(|settings, _| settings.timeout = ms(2001), "2.001s");
    check(|_, toy| toy.version = "2.0", "\"2.0\"");
    check(|_, toy| toy.mix = 1, "starting state");
    check(|settings, _| settings.match_id = 1, "there was no answer from peer");
}

#[test]
fn settings_out_of_range_are_refused() {
    let message = |change: fn(&mut Settings), me| {
        let mut settings = Settings::new(2);
        change(&mut settings);
        Session::new(Toy::default(), settings, PeerId(me)).err().unwrap().to_string()
    };
    assert_eq!(
        message(|settings| settings.players = 9, 0),
        "players is 9, and must be from 2 to 8"
    );
    assert!(message(|settings| settings.input_delay = 7, 0).starts_with("input_delay is 7"));
    assert!(message(|settings| settings.checksum_interval = 0, 0).starts_with("checksum_interval"));
    assert_eq!(message(|_| {}, 2), "a player's id is 2, and must be from 0 to 1");
}

#[test]
fn a_session_can_move_to_another_thread() {
    let session = Session::new(Toy::default(), Settings::new(2), PeerId(0)).unwrap();
    assert_eq!(std::thread::spawn(move || session.current_frame()).join().unwrap(), Frame(0));
}
