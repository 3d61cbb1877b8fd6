//! A player races and uploads the recording. The server trusts none of it: it runs the inputs
//! again, on the race that it set, and takes the result from there.

use std::error::Error;

use race::track_collision::Fixture;
use race::{CarSpec, Input, Race, RaceDef, Recorder, Recording, Skill};

/// The player's side: drives to the end, with one boost.
fn play(def: RaceDef) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut recorder = Recorder::new(Race::new(def)?)?;
    recorder.step(&[Input::skills([Skill::Boost])])?;
    while !recorder.race().is_over() {
        recorder.step(&[])?;
    }
    Ok(recorder.finish().to_bytes()?)
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), Box<dyn Error>> {
    let set = RaceDef::new(Fixture::Oval.track(Some(1))?, vec![CarSpec::heavy()]).with_laps(1);
    let judge = |upload: &[u8]| Recording::from_bytes(upload)?.verify(Race::new(set.clone())?);

    let finished_at = judge(&play(set.clone())?)?.standings()[0].finished_at;
    println!("verified: it finished in frame {}", finished_at.ok_or("it did not finish")?);

    let mut swapped = set.clone();
    swapped.cars = vec![CarSpec::light()];
    let refusal = judge(&play(swapped)?).err().ok_or("a lighter car was let through")?;
    println!("refused: {refusal}");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
