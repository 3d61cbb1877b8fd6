//! The cubic Hermite curve from one route point to the next.

use physics_core::glam::DVec3;

use super::RoutePoint;

/// A span is measured with this many chords...
const CHORDS: usize = 64;
/// ...and cut into equal pieces no longer than this.
const MAX_PIECE_M: f64 = 0.1;

pub(super) struct Span<'a> {
    from: &'a RoutePoint,
    to: &'a RoutePoint,
    /// The curve, from the constant term to the cubic one.
    terms: [DVec3; 4],
}

impl<'a> Span<'a> {
    pub(super) fn new(from: &'a RoutePoint, to: &'a RoutePoint) -> Self {
        let (start, chord) =
            (from.position.as_dvec3(), to.position.as_dvec3() - from.position.as_dvec3());
        let [m0, m1] = [from, to].map(|end| end.forward.as_dvec3() * chord.length() / 3.0);
        Self { from, to, terms: [start, m0, 3.0 * chord - 2.0 * m0 - m1, m0 + m1 - 2.0 * chord] }
    }

    fn position(&self, t: f64) -> DVec3 {
        let [a, b, c, d] = self.terms;
        a + (b + (c + d * t) * t) * t
    }

    fn velocity(&self, t: f64) -> DVec3 {
        let [_, b, c, d] = self.terms;
        b + (2.0 * c + 3.0 * d * t) * t
    }

    /// The far end of each piece.
    pub(super) fn samples(&self) -> impl Iterator<Item = RoutePoint> {
        let mut along_m = [0.0; CHORDS + 1];
        for chord in 0..CHORDS {
            let [from, to] =
                [chord, chord + 1].map(|end| self.position(end as f64 / CHORDS as f64));
            along_m[chord + 1] = along_m[chord] + from.distance(to);
        }
        let pieces = (along_m[CHORDS] / MAX_PIECE_M).ceil();
        let inner = (1..pieces as u32).map(move |piece| {
            let share = f64::from(piece) / pieces;
            let wanted_m = share * along_m[CHORDS];
            let chord = along_m.partition_point(|&m| m <= wanted_m) - 1;
            let within = (wanted_m - along_m[chord]) / (along_m[chord + 1] - along_m[chord]);
            self.sample((chord as f64 + within) / CHORDS as f64, share as f32)
        });
        inner.chain([*self.to])
    }

    /// Up follows the curve's parameter, and width follows its length.
    fn sample(&self, t: f64, share_of_length: f32) -> RoutePoint {
        let forward = self.velocity(t).as_vec3().normalize_or(self.from.forward);
        RoutePoint {
            position: self.position(t).as_vec3(),
            forward,
            up: self.from.up_towards(self.to, t as f32, forward),
            ..self.from.lerp(self.to, share_of_length)
        }
    }
}

#[cfg(test)]
mod tests {
    use physics_core::Vec3;

    use super::*;

    #[test]
    fn a_right_turn_matches_its_worked_figure_and_is_cut_evenly() {
        let from = RoutePoint::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y, 1.0);
        let to = RoutePoint::new(Vec3::new(3.0, 0.0, -3.0), Vec3::X, Vec3::Y, 2.0);
        let span = Span::new(&from, &to);
        assert!(span.position(0.5).distance(DVec3::new(1.323_22, 0.0, -1.676_78)) < 1e-5);

        let samples = Vec::from_iter(span.samples());
        let step_m = |pair: &[RoutePoint]| pair[0].position.distance(pair[1].position);
        assert!(samples.windows(2).all(|pair| (0.096..=0.1).contains(&step_m(pair))));
        assert!(
            samples.windows(2).all(|pair| (pair[1].width_m
                - pair[0].width_m
                - 1.0 / samples.len() as f32)
                .abs()
                < 1e-5)
        );
    }

    #[test]
    fn an_up_that_cancels_out_falls_back_on_the_first_points() {
        let from = RoutePoint::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::X, 1.0);
        let to = RoutePoint::new(Vec3::NEG_Z, Vec3::NEG_Z, Vec3::NEG_X, 1.0);
        assert_eq!(Span::new(&from, &to).sample(0.5, 0.5).up, Vec3::X);
    }
}
