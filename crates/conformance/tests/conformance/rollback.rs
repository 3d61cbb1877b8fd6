use conformance::Scene;
use race::{Input, Skill};

#[test]
fn rolling_a_race_back_on_every_frame_changes_no_hash() {
    let wrong = vec![Input::skills([Skill::Boost, Skill::Slam]); 8];
    for scene in [Scene::SKILLS, Scene::PILE_UP] {
        let mut straight = scene.start().unwrap();
        let (mut race, mut saved) = (straight.clone(), straight.save_state());
        for frame in 0..160 {
            race.save_into(&mut saved);
            for _ in 0..=frame % 8 {
                race.step(&wrong).unwrap();
            }
            straight.step(&scene.inputs(&straight)).unwrap();
            assert_ne!(race.exact_hash(), straight.exact_hash());

            race.load_own_state(&saved).unwrap();
            race.step(&scene.inputs(&race)).unwrap();
            assert_eq!(race.exact_hash(), straight.exact_hash(), "{} at frame {frame}", scene.name);
        }
    }
}
