//! The wind around a radar, by least squares from the radial velocities on each ring of a sweep (VAD).
//!
//! Velocities are in periods of their folding.

use std::ops::Range;

use crate::Sweep;

const RING_GATES: usize = 16;

/// Over the gates of a ring: the sums of 1, s, c, s², sc, c², v, vs, vc and v², where s and c are the sine
/// and cosine of the azimuth.
type Sums = [f64; 10];

pub(super) struct Rings {
    directions: Vec<(f64, f64)>,
    sums: Vec<Sums>,
}

impl Rings {
    pub(super) fn new(sweep: &Sweep) -> Self {
        let direction = |ray| sweep.azimuth_deg(ray).to_radians().sin_cos();
        let directions = (0..sweep.azimuths.len()).map(direction).collect();
        Self { directions, sums: vec![Sums::default(); sweep.gates.div_ceil(RING_GATES)] }
    }

    /// Adds some `gates` of a ray that has these `values`, each of which gives a `velocity`.
    pub(super) fn add(
        &mut self,
        ray: usize,
        gates: Range<usize>,
        values: &[f32],
        velocity: impl Fn(f32) -> f32,
    ) {
        let (s, c) = self.directions[ray];
        for ring in gates.start / RING_GATES..gates.end.div_ceil(RING_GATES) {
            let own = &values[gates.start.max(ring * RING_GATES)..gates.end.min((ring + 1) * RING_GATES)];
            let sums = own
                .iter()
                .map(|&value| velocity(value))
                .fold([0.0; 2], |[v, vv], own| [v + own, vv + own * own]);
            let (n, [v, vv]) = (own.len() as f64, sums.map(f64::from));
            let terms = [n, n * s, n * c, n * s * s, n * s * c, n * c * c, v, v * s, v * c, vv];
            self.sums[ring].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
    }

    /// The whole periods by which all velocities are too great: those of a wind add up to 0 around the
    /// radar. It is 0 if they cover too little of the turn to tell, or are not those of a wind.
    pub(super) fn excess(&self) -> f64 {
        /// Of a constant, the share that no wind explains. Half a turn has 0.19, and a third 0.04.
        const LEAST_SHARE: f64 = 0.1;
        const MOST_SCATTER: f64 = 0.125;
        let (mut gates, mut weight, mut sum, mut squares) = (0.0, 0.0, 0.0, 0.0);
        for &[n, s, c, ss, sc, cc, v, vs, vc, vv] in &self.sums {
            gates += n;
            if ss * cc - sc * sc > 1e-4 * n * n {
                // The winds that come nearest to a constant of 1, and to the velocities.
                let [of_one, own] = [[s, c], [vs, vc]].map(|known| solve([ss, sc, cc], known));
                weight += n - of_one[0] * s - of_one[1] * c;
                sum += v - of_one[0] * vs - of_one[1] * vc;
                squares += vv - own[0] * vs - own[1] * vc;
            }
        }
        let mean = sum / weight;
        let is_wind =
            squares - mean * sum < MOST_SCATTER.powi(2) * gates && (mean - mean.round()).abs() < 0.25;
        if weight > LEAST_SHARE * gates && is_wind { mean.round() } else { 0.0 }
    }

    /// The velocity at any ray and gate, once `excess` is taken off. A ring that has few gates has the
    /// wind of its neighbours.
    pub(super) fn wind(&self, excess: f64) -> impl Fn(usize, usize) -> f64 {
        /// How much a ring counts for the next.
        const FADE: f64 = 0.5;
        /// It draws to 0 what a narrow sector cannot tell: the wind across it.
        const RIDGE: f64 = 0.05;
        let mut pooled = self.sums.clone();
        for _ in 0..2 {
            let mut before = Sums::default();
            for sums in &mut pooled {
                sums.iter_mut().zip(before).for_each(|(sum, before)| *sum += FADE * before);
                before = *sums;
            }
            pooled.reverse();
        }
        let fit = |sums: Sums| {
            let [_, s, c, ss, sc, cc, _, vs, vc, _] = sums.map(|sum| sum / sums[0].max(f64::MIN_POSITIVE));
            solve([ss + RIDGE, sc, cc + RIDGE], [vs - excess * s, vc - excess * c])
        };
        let winds = Vec::from_iter(pooled.into_iter().map(fit));
        move |ray, gate| {
            let ([east, north], (sin, cos)) = (winds[gate / RING_GATES], self.directions[ray]);
            east * sin + north * cos
        }
    }
}

/// Two normal equations.
fn solve([ss, sc, cc]: [f64; 3], [s, c]: [f64; 2]) -> [f64; 2] {
    [s * cc - c * sc, c * ss - s * sc].map(|part| part / (ss * cc - sc * sc))
}
