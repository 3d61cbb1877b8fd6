//! All that `cargo xtask bench` measures, and the budgets that it is held to.

use serde::Serialize;

use super::race::{Bench, FRAMES_PER_ROUND};
use super::{BenchReport, Growth, OrdinaryScene, Scaling, SceneCosts};
use crate::gates::Limit::{AtLeast, AtMost};
use crate::gates::{Gate, STATE_BUDGET_BYTES};
use crate::{Error, Scene};

/// The whole benchmark.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Our race on the oval, beside plain Rapier's.
    #[serde(flatten)]
    pub race: BenchReport,
    /// The time for a race on 13-sided tyres and rollers ÷ on cylinders.
    pub hulls_vs_round: f32,
    /// For [`Scene::SIX`].
    pub scenes: Vec<SceneCosts>,
    /// How a frame's cost grows.
    pub growth: Growth,
    /// Six scenes that any game might have, beside plain Rapier.
    pub ordinary: Vec<OrdinaryScene>,
    /// What should cost little, or no more than its size.
    pub scaling: Vec<Scaling>,
    /// Each budget, in each case that it holds for.
    pub budgets: Vec<Gate>,
}

impl Report {
    /// How often [`measure`](Self::measure) reports progress.
    pub fn stages(rounds: u16) -> u64 {
        u64::from(rounds) + Scene::SIX.len() as u64 + 3
    }

    /// Takes `rounds` turns with the baseline. No other race runs for longer than those do.
    pub fn measure(rounds: u16, progress: impl Fn()) -> Result<Self, Error> {
        let (mut bench, frames) = (Bench::new()?, u32::from(rounds) * FRAMES_PER_ROUND);
        (0..rounds).try_for_each(|_| bench.round().inspect(|()| progress()))?;
        let costs = |scene| SceneCosts::measure(scene, frames).inspect(|_| progress());
        let scenes: Vec<_> = Scene::SIX.iter().map(costs).collect::<Result<_, _>>()?;
        let (race, growth) = (bench.report(), Growth::measure(frames).inspect(|_| progress())?);
        let ordinary = OrdinaryScene::measure_all(frames).inspect(|_| progress())?;
        let scaling = Scaling::measure_all().inspect(|_| progress())?;
        let budgets =
            [race_budgets(&race, &scenes, &growth), plain_budgets(&ordinary, &scaling)].concat();
        Ok(Self {
            race,
            hulls_vs_round: ratio(growth.hulls_ms),
            scenes,
            growth,
            ordinary,
            scaling,
            budgets,
        })
    }
}

fn ratio([less, more]: [f32; 2]) -> f32 {
    more / less
}

fn race_budgets(race: &BenchReport, scenes: &[SceneCosts], growth: &Growth) -> Vec<Gate> {
    let on_the_oval = [
        ("step, stock ÷ ours", race.step_vs_stock, AtLeast(40.0)),
        ("step, hulls ÷ round wheels", ratio(growth.hulls_ms), AtMost(1.5)),
        ("step, RapierWorld ÷ stock", race.rapier_world_vs_stock, AtMost(1.25)),
        ("five-frame rollback, ms", race.rollback5_ms, AtMost(8.0)),
        ("ten times the triangles ÷ one", ratio(growth.triangles_ms), AtMost(1.5)),
        ("largest course ÷ none", ratio(growth.course_ms), AtMost(2.0)),
    ];
    let in_scenes = scenes.iter().flat_map(|costs| {
        let figures = [
            ("slowest frame, ms", costs.frame_ms.max, AtMost(16.0)),
            ("frame P99 ÷ P50", costs.frame_ms.p99 / costs.frame_ms.p50, AtMost(4.0)),
            ("save and encode, ms", costs.encode_ms, AtMost(4.0)),
            ("state, bytes", costs.state_bytes as f32, AtMost(STATE_BUDGET_BYTES as f32)),
        ];
        figures.map(|figure| (figure, costs.name))
    });
    let figures = on_the_oval.map(|figure| (figure, "oval")).into_iter().chain(in_scenes);
    figures.map(|(figure, case)| Gate::new(figure, case, "bench")).collect()
}

fn plain_budgets(scenes: &[OrdinaryScene], scaling: &[Scaling]) -> Vec<Gate> {
    let beside_stock = scenes.iter().flat_map(|OrdinaryScene { name, sleeps, ours, stock }| {
        let (check, limit) = if *sleeps {
            ("step asleep, ours ÷ stock", 5.0)
        } else {
            ("ordinary step, ours ÷ stock", 1.5)
        };
        let figures = [
            (check, ours.frame_ms / stock.frame_ms, AtMost(limit)),
            ("overlap, ours − stock, mm", ours.overlap_mm - stock.overlap_mm, AtMost(0.0)),
            ("drift, ours − stock, mm", ours.drift_mm - stock.drift_mm, AtMost(0.0)),
            ("past a joint's limit, degrees", ours.past_limits_deg, AtMost(2.0)),
        ];
        figures.map(|figure| Gate::new(figure, name, "bench"))
    });
    let scaled = scaling.iter().map(|own| {
        Gate::new((own.check, ratio(own.times_ms), AtMost(own.limit)), "plain", "bench")
    });
    beside_stock.chain(scaled).collect()
}
