//! A whole match among four peers, over a bad network. One of them freezes, and comes back.

mod game;

use std::time::Duration;

use game::{TugOfWar, pulls};
use rollback::*;

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), Error> {
    let bad = Conditions::new(Duration::from_millis(80), Duration::from_millis(30), 0.2);
    let mut game = Testbed::new(Settings::new(4), Link::new(bad, 7), |_| TugOfWar {
        rope_cm: 0,
        winning_cm: 500,
    })?;

    game.run(200, pulls);
    game.freeze(PeerId(3), 300);
    assert!(game.run(10_000, pulls));

    for (player, log) in game.logs() {
        let Anchor { frame, checksum, .. } = log.outcome.clone().expect("the game has ended")?;
        println!("{player}: {} rollbacks, over at {frame}, {checksum:.8}", log.stats.rollbacks);
    }
    println!("{:?}", game.log(PeerId(3)).events);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
