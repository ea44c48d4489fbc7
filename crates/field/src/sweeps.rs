//! A radar's polar volume, and the sample in its own geometry: bilinear in azimuth and range on the
//! two sweeps around a place, then linear in elevation.
//!
//! Its arrays are gates (x) by rays (y) by sweeps, padded with missing values to the largest sweep.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Axis, Blend, Column, Columns, Earth, Grid, Missing, Projection, Time, Wrap, beam, blend::Corner,
    grid::snapped,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweeps {
    /// Of the antenna, above sea level.
    pub altitude_m: f64,
    /// From the lowest up.
    pub sweeps: Vec<Sweep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub elevation_deg: f64,
    pub beam_width_deg: f64,
    /// The slant range of the first gate's centre.
    pub first_gate_m: f64,
    pub gate_spacing_m: f64,
    pub gates: usize,
    /// The usual angle between neighbouring rays.
    pub ray_spacing_deg: f64,
    /// Each ray's own, in hundredths of a degree clockwise from north, ascending and below 36000.
    pub azimuths: Vec<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrap: Option<Wrap>,
    /// When its scan began, if the file says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
}

/// Two indices with their weights, which add up to 1. `None` is where the radar did not look.
pub type Pair = [(Option<usize>, f64); 2];

/// A place as a radar sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BeamCoordinates {
    /// In [0, 360), clockwise from north.
    pub azimuth_deg: f64,
    pub elevation_deg: f64,
    pub range_m: f64,
    /// Along the ground.
    pub distance_m: f64,
}

impl Sweep {
    pub fn azimuth_deg(&self, ray: usize) -> f64 {
        f64::from(self.azimuths[ray]) / 100.0
    }

    /// The widest angle between two rays that is bridged: one lost ray leaves no hole.
    pub fn widest_gap_deg(&self) -> f64 {
        2.5 * self.ray_spacing_deg
    }

    /// The slant range at which the last gate ends.
    pub fn reach_m(&self) -> f64 {
        self.first_gate_m + self.gate_spacing_m * (self.gates as f64 - 0.5)
    }

    /// In a gap that is not bridged, the nearer ray fades to no data over one ray spacing.
    pub fn rays_around(&self, azimuth_deg: f64) -> Pair {
        let count = self.azimuths.len();
        let next = self.azimuths.partition_point(|&own| f64::from(own) / 100.0 <= azimuth_deg);
        let (before, after) = ((next + count - 1) % count, next % count);
        let past = azimuth_deg - self.azimuth_deg(before) + if next == 0 { 360.0 } else { 0.0 };
        let ahead = self.azimuth_deg(after) - azimuth_deg + if next == count { 360.0 } else { 0.0 };
        let (first, second, share) = if past + ahead <= self.widest_gap_deg() {
            (before, Some(after), past / (past + ahead))
        } else {
            (if past <= ahead { before } else { after }, None, past.min(ahead) / self.ray_spacing_deg)
        };
        let share = snapped(share.min(1.0));
        [(Some(first), 1.0 - share), (second, share)]
    }

    /// `None` where the radar did not look.
    pub fn nearest_ray(&self, azimuth_deg: f64) -> Option<usize> {
        let [first, second] = self.rays_around(azimuth_deg);
        if first.1 > second.1 { first.0 } else { second.0 }
    }

    pub fn gates_around(&self, range_m: f64) -> Pair {
        let index = snapped(self.gate_index(range_m));
        let (below, share) = (index.floor(), index - index.floor());
        let gate = |index: f64| (0.0..self.gates as f64).contains(&index).then_some(index as usize);
        [(gate(below), 1.0 - share), (gate(below + 1.0), share)]
    }

    /// `None` beyond the ends of the rays.
    #[inline]
    pub fn nearest_gate(&self, range_m: f64) -> Option<usize> {
        let index = self.gate_index(range_m) + 0.5;
        (0.0..self.gates as f64).contains(&index).then_some(index as usize)
    }

    /// The slant range of a gate's centre.
    #[inline]
    pub fn range_m(&self, gate: usize) -> f64 {
        self.first_gate_m + self.gate_spacing_m * gate as f64
    }

    #[inline]
    fn gate_index(&self, range_m: f64) -> f64 {
        (range_m - self.first_gate_m) / self.gate_spacing_m
    }

    /// Every `stride`th gate and ray, from the first.
    pub fn thinned(&self, stride: usize) -> Self {
        Self {
            gate_spacing_m: self.gate_spacing_m * stride as f64,
            gates: self.gates.div_ceil(stride),
            ray_spacing_deg: self.ray_spacing_deg * stride as f64,
            azimuths: self.azimuths.iter().copied().step_by(stride).collect(),
            ..*self
        }
    }

    /// Whether its sizes are possible, and its azimuths in order.
    pub fn is_sound(&self) -> bool {
        let sizes = [self.beam_width_deg, self.gate_spacing_m, self.ray_spacing_deg];
        sizes.iter().all(|size| (1e-3..=Sweeps::MAX_RANGE_M).contains(size))
            && self.wrap.is_none_or(|wrap| (1e-3..=1e6).contains(&wrap.period) && wrap.centre.abs() <= 1e6)
            && self.elevation_deg.abs() <= 90.0
            && (1..=Grid::MAX_SIDE).contains(&self.gates)
            && [self.first_gate_m, self.reach_m()].iter().all(|m| m.abs() < Sweeps::MAX_RANGE_M)
            && self.azimuths.last().is_some_and(|&last| last < 36_000)
            && self.azimuths.is_sorted_by(|a, b| a < b)
    }
}

impl Sweeps {
    pub const MAX_RANGE_M: f64 = 5e6;
    /// Along one ray of each sweep, together. It bounds what a vertical through the volume reads.
    const MAX_GATES: usize = 1 << 20;

    /// The most gates and the most rays of any sweep.
    pub fn shape(&self) -> [usize; 2] {
        let most = |count: fn(&Sweep) -> usize| self.sweeps.iter().map(count).max().unwrap_or(0);
        [most(|sweep| sweep.gates), most(|sweep| sweep.azimuths.len())]
    }

    /// The grid of a radar at `site`. Its projection places the radar; its axes only count.
    pub fn grid(&self, [lon, lat]: [f64; 2]) -> Grid {
        let [x, y] = self.shape().map(|count| Axis::Regular { start: 0.0, step: 1.0, count });
        Grid::new(Projection::AzimuthalEquidistant { lon, lat }, Earth::sphere(beam::EARTH_RADIUS_M), x, y)
    }

    /// The slant range at which the longest sweep ends. No ground distance with data is greater.
    pub fn reach_m(&self) -> f64 {
        self.sweeps.iter().map(Sweep::reach_m).fold(0.0, f64::max)
    }

    /// A square around the radar of `grid` that holds all gates, at the finest gate spacing.
    pub fn footprint(&self, grid: &Grid) -> Grid {
        self.square(grid, self.finest_gate_m().max(self.reach_m() / (Grid::MAX_SIDE / 2 - 2) as f64))
    }

    pub(crate) fn finest_gate_m(&self) -> f64 {
        self.sweeps.iter().map(|sweep| sweep.gate_spacing_m).fold(f64::INFINITY, f64::min)
    }

    pub(crate) fn square(&self, grid: &Grid, step: f64) -> Grid {
        let half = (self.reach_m() / step).ceil().max(1.0);
        let side = Axis::Regular { start: -half * step, step, count: 2 * half as usize + 1 };
        Grid::new(grid.projection, grid.earth, side.clone(), side)
    }

    /// The least and greatest height above sea level of a sweep's beam, to half its width.
    pub fn extent_m(&self, level: usize) -> [f64; 2] {
        let sweep = &self.sweeps[level];
        let [lower, upper] = [-0.5, 0.5].map(|side| sweep.elevation_deg + side * sweep.beam_width_deg);
        // A beam that points down is lowest where the Earth curves away from it.
        let dip = (-beam::EFFECTIVE_RADIUS_M * lower.to_radians().sin()).min(sweep.reach_m()).max(0.0);
        let [low, high] = [(dip, lower), (sweep.reach_m(), upper.min(90.0))]
            .map(|(range, elevation)| beam::distance_and_height(range, elevation)[1]);
        [self.altitude_m + low, self.altitude_m + high.max(0.0)]
    }

    /// `height_m` is above sea level.
    pub fn beam_coordinates(&self, grid: &Grid, lon_lat: [f64; 2], height_m: f64) -> BeamCoordinates {
        let [east, north] = grid.projection.forward(grid.earth, lon_lat);
        let distance_m = east.hypot(north);
        let [range_m, elevation_deg] = beam::range_and_elevation(distance_m, height_m - self.altitude_m);
        let azimuth_deg = (east.atan2(north).to_degrees() + 360.0) % 360.0;
        BeamCoordinates { azimuth_deg, elevation_deg, range_m, distance_m }
    }

    /// The lowest and highest sweep extend by half a beam width, and no further.
    pub fn sweeps_around(&self, elevation_deg: f64) -> Result<[(usize, f64); 2], Missing> {
        let next = self.sweeps.partition_point(|sweep| sweep.elevation_deg <= elevation_deg);
        let (below, above) = (next.saturating_sub(1), next.min(self.sweeps.len() - 1));
        let rise = elevation_deg - self.sweeps[below].elevation_deg;
        let share = if below < above {
            snapped(rise / (self.sweeps[above].elevation_deg - self.sweeps[below].elevation_deg))
        } else if rise.abs() <= self.sweeps[below].beam_width_deg / 2.0 {
            0.0
        } else {
            return Err(if rise > 0.0 { Missing::ConeOfSilence } else { Missing::BelowBottom });
        };
        Ok([(below, 1.0 - share), (above, share)])
    }

    /// The sweeps, and the gates and rays of them, that samples between two heights over a place read.
    pub fn needs(&self, grid: &Grid, lon_lat: [f64; 2], heights_m: [f64; 2]) -> (Range<usize>, Vec<Column>) {
        let [low, high] = [heights_m[0].min(heights_m[1]), heights_m[0].max(heights_m[1])]
            .map(|height| self.beam_coordinates(grid, lon_lat, height.clamp(-1e5, 1e6)));
        let passed =
            |at: BeamCoordinates| self.sweeps.partition_point(|own| own.elevation_deg <= at.elevation_deg);
        let levels = passed(low).saturating_sub(1)..self.sweeps.len().min(passed(high) + 1);
        let mut ranges = [low.range_m.min(high.range_m), low.range_m.max(high.range_m)];
        if low != high {
            // The vertical may pass nearer than either of its ends.
            ranges[0] = beam::EFFECTIVE_RADIUS_M * (low.distance_m / beam::EFFECTIVE_RADIUS_M).sin();
        }
        let mut columns = Vec::new();
        for sweep in &self.sweeps[levels.clone()] {
            let [near, far] = ranges.map(|range| sweep.gate_index(range));
            for ray in sweep.rays_around(low.azimuth_deg).into_iter().filter_map(|(ray, _)| ray) {
                columns
                    .extend((near as usize..sweep.gates.min((far + 2.0) as usize)).map(|gate| [gate, ray]));
            }
        }
        (levels, columns)
    }

    pub(crate) fn sample(
        &self,
        blend: Blend,
        data: &impl Columns,
        at: BeamCoordinates,
    ) -> Result<f64, Missing> {
        if !(0.0..=self.reach_m()).contains(&at.distance_m) {
            return Err(Missing::OutsideDomain);
        }
        let mut corners = Vec::with_capacity(8);
        for (level, of_sweep) in weighted(blend, self.sweeps_around(at.elevation_deg)?) {
            let sweep = &self.sweeps[level];
            for (ray, of_ray) in weighted(blend, sweep.rays_around(at.azimuth_deg)) {
                for (gate, of_gate) in weighted(blend, sweep.gates_around(at.range_m)) {
                    let value = gate.zip(ray).map_or(Err(Missing::NoData), |at| data.point(at.into(), level));
                    corners.push(Corner { weight: of_sweep * of_ray * of_gate, value, wrap: sweep.wrap });
                }
            }
        }
        blend.of(&corners)
    }

    pub fn thinned(&self, stride: usize) -> Self {
        Self { sweeps: self.sweeps.iter().map(|sweep| sweep.thinned(stride)).collect(), ..*self }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let is_sound = self.altitude_m.abs() <= 1e6
            && self.sweeps.iter().all(Sweep::is_sound)
            && self.sweeps.is_sorted_by(|a, b| a.elevation_deg < b.elevation_deg);
        if !is_sound {
            return Err("the sweeps have impossible angles or ranges".into());
        }
        if self.sweeps.iter().map(|sweep| sweep.gates).sum::<usize>() > Self::MAX_GATES {
            return Err(format!("the sweeps' rays have over {} gates together", Self::MAX_GATES));
        }
        Ok(())
    }
}

/// Those of a pair that have weight.
fn weighted<T>(blend: Blend, mut pair: [(T, f64); 2]) -> impl Iterator<Item = (T, f64)> {
    if blend == Blend::Nearest {
        pair[1].1 = pair[1].1.round();
        pair[0].1 = 1.0 - pair[1].1;
    }
    pair.into_iter().filter(|(_, weight)| *weight > 0.0)
}
