//! Shear, storm motion and helicity. Heights count from the lowest level that has a wind.

use serde::Serialize;

use super::{Level, interpolate, mean_between};

/// By this many m/s a supercell leaves the mean wind (Bunkers et al. 2000).
const DEVIATION: f64 = 7.5;
const DRAWN_TOP_M: f64 = 9000.0;

/// Speeds are in m/s, and helicities in m²/s². What the data do not reach up to is NaN.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hodograph {
    pub shear_0_1km: f64,
    pub shear_0_6km: f64,
    /// Eastward and northward.
    pub right_mover: [f64; 2],
    pub left_mover: [f64; 2],
    /// Relative to the right mover.
    pub srh_0_1km: f64,
    pub srh_0_3km: f64,
    /// A height and its wind, for each level and each full km.
    pub points: Vec<[f64; 3]>,
}

impl Hodograph {
    pub(super) fn of(levels: &[Level]) -> Option<Self> {
        let levels = &Vec::from_iter(levels.iter().filter(|it| !(it.wind[0] + it.wind[1]).is_nan()).copied());
        let ground = levels.first().filter(|_| levels.len() > 1)?.m;
        let at = |m: f64, of: &dyn Fn(&Level) -> f64| interpolate(levels, |level| level.m - ground - m, of);
        let wind_at = |m: f64| [0, 1].map(|n| at(m, &|level| level.wind[n]));
        let shear = |m: f64| {
            let [[u0, v0], [u, v]] = [0.0, m].map(wind_at);
            (u - u0).hypot(v - v0)
        };
        let mean = |layer: [f64; 2]| {
            let pressures = layer.map(|m| at(m, &|level| level.pa / levels[0].pa) * levels[0].pa);
            [0, 1].map(|n| mean_between(levels, pressures, |level| level.wind[n]))
        };
        let [[u, v], low, high] = [[0.0, 6000.0], [0.0, 500.0], [5500.0, 6000.0]].map(mean);
        let [east, north] = [high[0] - low[0], high[1] - low[1]];
        let per_shear = DEVIATION / east.hypot(north);
        let [right_mover, left_mover] =
            [per_shear, -per_shear].map(|share| [u + north * share, v - east * share]);

        let own = levels.iter().map(|level| level.m - ground).filter(|&m| m < DRAWN_TOP_M);
        let mut heights = Vec::from_iter(own.chain((1..=9).map(|km| 1000.0 * f64::from(km))));
        heights.sort_by(f64::total_cmp);
        let points = heights.into_iter().map(|m| (m, wind_at(m))).map(|(m, [u, v])| [m, u, v]);
        let points = Vec::from_iter(points.filter(|point| !point[1].is_nan()));
        let helicity = |top: f64| {
            let relative = |[_, u, v]: [f64; 3]| [u - right_mover[0], v - right_mover[1]];
            let pairs = points.windows(2).filter(|pair| pair[1][0] <= top);
            pairs.map(|pair| [pair[0], pair[1]].map(relative)).map(|[a, b]| b[0] * a[1] - a[0] * b[1]).sum()
        };
        Some(Self {
            shear_0_1km: shear(1000.0),
            shear_0_6km: shear(6000.0),
            right_mover,
            left_mover,
            srh_0_1km: if right_mover[0].is_nan() { f64::NAN } else { helicity(1000.0) },
            srh_0_3km: if right_mover[0].is_nan() { f64::NAN } else { helicity(3000.0) },
            points,
        })
    }
}
