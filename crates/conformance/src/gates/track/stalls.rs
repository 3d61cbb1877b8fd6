//! Two ways in which a cut track could hold a car back.

use physics_core::{FRAME_S, Pose, Quat, Vec3};
use race::{CarSpec, Race, RaceDef};
use track_collision::Fixture;

use super::course::{Course, Cut, Normals, RAMP_SLOPE};
use super::drive::{CLEARANCE_M, Rig};
use crate::gates::{Figure, Limit};
use crate::{Error, Fleet};

/// A car that gets this far up the ramp is climbing.
const CLIMB_M: f32 = 0.3;

/// 13-sided wheels start on a seam up the ramp, with the least torque that climbs the uncut one.
/// A contact that reached the solver twice would stall them.
pub(super) fn marginal_climb(cut: Cut) -> Result<Vec<Figure>, Error> {
    let (course, start_z) = (Course::Ramp, -2.5);
    let position = Vec3::new(0.046, course.height_m(start_z) as f32 + CLEARANCE_M, start_z as f32);
    let pose = Pose::from_parts(position, Quat::from_rotation_x(libm::atan(RAMP_SLOPE) as f32));
    let (rig, normals) =
        (Rig::new(&CarSpec::light(), pose)?.with_polygons(13)?, Normals::of(course));
    let climb_m = |cut: Cut, torque_nm: f32| {
        let run = rig
            .clone()
            .driven(0.5, torque_nm, 0.0)?
            .on(&cut.colliders(course)?)?
            .run(course, &normals, 180)?;
        Ok::<_, Error>(run.samples.last().map_or(0.0, |last| position.z - last.position.z))
    };
    let (mut stalls_nm, mut climbs_nm) = (0.0, CarSpec::light().torque_nm());
    for _ in 0..6 {
        let middle_nm = (stalls_nm + climbs_nm) / 2.0;
        *if climb_m(Cut::Uncut, middle_nm)? > CLIMB_M { &mut climbs_nm } else { &mut stalls_nm } =
            middle_nm;
    }
    let baseline_m = climb_m(Cut::Uncut, climbs_nm)?;
    Ok(vec![
        ("climb on the uncut ramp, m", baseline_m, Limit::AtLeast(CLIMB_M)),
        (
            "climb beside the uncut, %",
            100.0 * climb_m(cut, climbs_nm)? / baseline_m,
            Limit::AtLeast(90.0),
        ),
    ])
}

/// Three cars on each of three tracks. A frame is truncated if a car moves less than nine tenths
/// of what its speed says.
pub(super) fn truncation(cut: Cut) -> Result<Vec<Figure>, Error> {
    let (mut truncated, mut fewest_judged) = (0_u16, u16::MAX);
    for fixture in [Fixture::Snowy, Fixture::Urban, Fixture::Jungle] {
        let mut race = Race::new(RaceDef::new(
            cut.import(fixture.source(Some(3))?)?,
            Fleet::Reference.cars(3),
        ))?;
        let mut judged = [0; 3];
        for _ in 0..1500 {
            let before: Vec<Vec3> = race.cars().map(|car| car.primary().centre_of_mass()).collect();
            race.step(&[])?;
            for (slot, car) in race.cars().enumerate().filter(|(_, car)| car.speed_mps() > 1.0) {
                judged[slot] += 1;
                truncated += u16::from(
                    car.primary().centre_of_mass().distance(before[slot])
                        < 0.9 * car.speed_mps() * FRAME_S,
                );
            }
        }
        fewest_judged = judged.into_iter().fold(fewest_judged, u16::min);
    }
    Ok(vec![
        ("truncated frames", truncated.into(), Limit::AtMost(5.0)),
        ("frames judged for truncation", fewest_judged.into(), Limit::AtLeast(1200.0)),
    ])
}
