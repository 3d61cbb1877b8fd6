//! Collision events.

use physics_core::{Pose, Vec3};
use race::{CarSpec, Collision, Party, Race, RaceDef};
use track_collision::{Fixture, Layout, Options};

use crate::bench::*;
use crate::strip::*;

fn events(race: &mut Race, frames: u32) -> Vec<Collision> {
    hold(race, frames, &[]).into_iter().flat_map(|output| output.collisions).collect()
}

#[test]
fn driving_over_seams_is_silent_and_each_new_region_is_one_event() {
    for layout in [Layout::PerGroup, Layout::PerPiece] {
        let mut source = source();
        source.nodes = vec![
            floor("road", [-4.0, 4.0], [-18.0, 4.0], 0.0),
            floor("path", [-4.0, 4.0], [-40.0, -18.0], 0.0).with_material("concrete"),
        ];
        let track = source.import(&Options::default().with_layout(layout)).unwrap().track;
        let mut race = Race::new(RaceDef::new(track, vec![CarSpec::light()])).unwrap();
        put(&mut race, 0, [0.0, 0.0], Vec3::NEG_Z * 6.0);
        let materials = events(&mut race, 300).into_iter().map(|event| match event.parties {
            [Party::Track(key), Party::Car { slot: 0, .. }] => key.material,
            other => panic!("{other:?}"),
        });
        assert_eq!(Vec::from_iter(materials), ["asphalt", "concrete"]);
        assert!(centre(&race, 0).z < -25.0);
    }
}

#[test]
fn a_lap_of_a_cut_track_has_the_events_that_a_tracker_of_its_regions_finds() {
    let options = Options::default().with_layout(Layout::PerPiece);
    let track = Fixture::Oval.source(Some(1)).unwrap().import(&options).unwrap().track;
    let mut bare = physics_core::World::new(physics_core::Settings::default()).unwrap();
    let (placed, mut tracker) =
        (track.add_to(&mut bare).unwrap(), track_collision::TouchTracker::default());
    let mut race =
        Race::new(RaceDef::new(track.clone(), vec![CarSpec::light()]).with_laps(1)).unwrap();
    let (mut count, mut contacts) = (0, 0);
    while !race.is_over() {
        let found = events(&mut race, 1).into_iter().map(|event| event.parties[0].clone());
        let expected = tracker.update(race.world(), (&track, &placed), |_| Some(())).unwrap();
        assert_eq!(
            Vec::from_iter(found),
            Vec::from_iter(expected.iter().map(|event| Party::Track(event.key.clone())))
        );
        count += expected.len();
        contacts += race.world().contacts().iter().filter(|contact| contact.started).count();
    }
    assert!(count > 2 && 4 * count < contacts, "{count} of {contacts}");
}

#[test]
fn two_cars_that_meet_are_one_event_with_the_energy_of_their_hardest_contact() {
    let mut race = aloft(vec![CarSpec::light(); 2], &[]);
    // The ram meets the body, and the rollers miss each other.
    race.place_car(0, Pose::from_translation(SKY), Vec3::NEG_Z * 2.0).unwrap();
    race.place_car(1, Pose::from_translation(SKY + Vec3::new(0.012, 0.0, -0.16)), Vec3::ZERO)
        .unwrap();
    let [event] = &events(&mut race, 1)[..] else { panic!() };
    assert!(matches!(event.parties, [Party::Car { slot: 0, .. }, Party::Car { slot: 1, .. }]));
    // Two equal masses that meet squarely show half of one.
    let square_j = 0.5 * car(&race).primary().mass_kg() / 2.0 * 2.0 * 2.0;
    assert!((0.85..=1.0).contains(&(event.impact_energy_j / square_j)), "{event:?} of {square_j}");
    assert!((event.relative_speed_mps - 2.0).abs() < 0.05 && event.normal.z < -0.99);
}

#[test]
fn a_race_that_is_loaded_has_the_same_events() {
    let start =
        Race::new(RaceDef::new(Fixture::Loop.track(Some(2)).unwrap(), vec![CarSpec::light(); 2]))
            .unwrap();
    let (mut race, mut loaded) = (start.clone(), start);
    run(&mut race, 50);
    loaded.load_state(&race.to_bytes().unwrap()).unwrap();
    let expected = events(&mut race, 100);
    assert!(!expected.is_empty() && events(&mut loaded, 100) == expected);
}
