//! Wheels as players make them: from meshes, with corners, and of several proxies.

use race::{CarSpec, Race, RaceDef};
use track_collision::{Fixture, MaterialTable};

use crate::bench::*;

/// What eight of one car do in ten seconds, in lanes on the oval.
#[derive(Debug)]
struct Run {
    distance_m: f32,
    /// Sub-steps, manifolds and solver passes.
    work: [u32; 3],
}

impl Run {
    fn of(name: &str) -> Self {
        let car = CarSpec::open(fixture_path(&format!("cars/{name}")), &MaterialTable::default());
        let def = RaceDef::new(Fixture::Oval.track(Some(8)).unwrap(), vec![car.unwrap(); 8]);
        let mut race = Race::new(def).unwrap();
        let work =
            hold(&mut race, 600, &[]).iter().fold([0; 3], |[steps, patches, passes], output| {
                let work = output.work;
                [steps + work.sub_steps, patches + work.patches, passes + work.solver_passes]
            });
        Self { distance_m: race.cars().map(|car| car.progress_m() as f32).sum(), work }
    }

    #[track_caller]
    fn assert_like(&self, plain: &Self) {
        let is_as_fast = (self.distance_m / plain.distance_m - 1.0).abs() <= 0.03;
        let is_as_cheap = self.work.iter().zip(plain.work).all(|(own, plain)| own * 5 <= plain * 6);
        assert!(is_as_fast && is_as_cheap, "{self:?} against {plain:?}");
    }
}

#[test]
fn tyres_from_meshes_or_with_corners_race_as_cylinders_do() {
    let round = Run::of("wheels/round");
    Run::of("wheels/mesh_wheels").assert_like(&round);
    Run::of("wheels/mounts_in_glb").assert_like(&round);
    Run::of("wheels/thirteen_sides").assert_like(&round);
}

#[test]
fn a_hub_inside_each_wheel_costs_nothing() {
    Run::of("wheels/hubs").assert_like(&Run::of("light"));
}
