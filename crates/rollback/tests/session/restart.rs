//! Players who lose their memory, at the worst moments.

use rollback::*;

use crate::toy::*;

/// A new process does not repeat what the old one gave.
fn other_script(player: PeerId, frame: Frame) -> Vec<u8> {
    [script(player, frame), vec![1]].concat()
}

fn assert_quiet(testbed: &Testbed<Toy>) {
    let is_alarm =
        |event: &&Event| matches!(event, Event::Equivocation { .. } | Event::Desync { .. });
    assert_eq!(testbed.logs().flat_map(|(_, log)| &log.events).find(is_alarm), None);
}

#[test]
fn a_restart_in_the_first_frames_gives_no_frame_a_second_input() {
    for (players, peer) in [(2, 0), (2, 1), (3, 2)] {
        for ticks in 0..30 {
            let mut testbed = testbed(Settings::new(players).with_frames(150));
            testbed.run(ticks, other_script);
            testbed.start(PeerId(peer), Toy::default()).unwrap();
            finish(&mut testbed, &Vec::from_iter(0..players));
            assert_quiet(&testbed);
        }
    }
}

#[test]
fn two_who_restart_together_do_not_start_the_match_again() {
    for gap in 0..20 {
        let mut testbed = testbed(Settings::new(3).with_frames(250));
        testbed.run(60, other_script);
        testbed.start(PeerId(1), Toy::default()).unwrap();
        testbed.run(gap, other_script);
        testbed.link.cut(PeerId(0), PeerId(2));
        testbed.start(PeerId(2), Toy::default()).unwrap();
        testbed.run(20, script);
        testbed.link.heal();
        finish(&mut testbed, &[0, 1, 2]);
        assert_quiet(&testbed);
    }
}

#[test]
fn the_first_of_two_players_settles_no_input_that_only_it_holds() {
    let settings = Settings::new(2).with_frames(200);
    let mut testbed = Testbed::new(settings, steady_link(50), |_| Toy::default()).unwrap();
    testbed.run(100, script);
    testbed.link.cut(PeerId(0), PeerId(1));
    testbed.run(20, script);
    testbed.link.heal();
    testbed.leave(PeerId(0));
    finish(&mut testbed, &[1]);
    one_history(testbed.logs().map(|(_, log)| log));
}
