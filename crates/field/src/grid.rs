//! Horizontal grids: where each column stands, and which columns surround a place.

use serde::{Deserialize, Serialize};

use crate::{Axis, Earth, Projection};

/// Indices along x and y.
pub type Column = [usize; 2];

/// The four columns around a place with their bilinear weights. A weight may be zero.
pub type Stencil = [(Column, f64); 4];

/// A place this close to a grid line, in cells, lies on it.
const ON_LINE: f64 = 1e-6;

/// With room for rounded increments that add up to a little over 90°.
const POLE_DEG: f64 = 90.5;

/// Columns on a projection's plane. Both axes ascend; values are stored row by row, x fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub projection: Projection,
    pub earth: Earth,
    pub x: Axis,
    pub y: Axis,
    /// The rows circle the globe: the first column follows the last, and is not repeated.
    pub wraps: bool,
    /// For a reduced grid, which wraps: the number of points in each row, evenly spaced from
    /// `x.first()`. `x` then describes the longest row, and shorter rows are padded to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row_lengths: Option<Vec<usize>>,
}

impl Grid {
    /// The most columns along one axis.
    pub const MAX_SIDE: usize = 1 << 16;
    /// The most columns in all.
    pub const MAX_POINTS: usize = 1 << 27;

    /// A grid with full rows, which wraps if one more step along x completes the circle.
    pub fn new(projection: Projection, earth: Earth, x: Axis, y: Axis) -> Self {
        let (step, count) = (x.mean_step(), x.count());
        let period =
            projection.x_period(earth).filter(|period| (period - step * count as f64).abs() < 0.25 * step);
        let x = match (period, x) {
            // Files round their increments, which would open a gap at the seam.
            (Some(period), Axis::Regular { start, .. }) => {
                Axis::Regular { start, step: period / count as f64, count }
            }
            (_, x) => x,
        };
        Self { projection, earth, x, y, wraps: period.is_some(), row_lengths: None }
    }

    /// Says what is wrong with a grid of this shape, before anything of its size is made.
    pub fn check_shape([nx, ny]: [usize; 2]) -> Result<(), String> {
        if nx.max(ny) > Self::MAX_SIDE || nx.saturating_mul(ny) > Self::MAX_POINTS {
            let (side, all) = (Self::MAX_SIDE, Self::MAX_POINTS);
            return Err(format!("it is {nx} × {ny} points, and the limit is {side} a side and {all} in all"));
        }
        Ok(())
    }

    /// Says what is wrong with a grid that came from outside. No method panics on one that passes.
    pub fn check(&self) -> Result<(), String> {
        if !(self.earth.is_sound() && self.projection.is_sound()) {
            return Err("its projection has impossible parameters".into());
        }
        // From a millimetre to many times around the Earth; further only where a cone's far pole is.
        let (finest, farthest) = if self.projection.is_in_degrees() { (1e-8, 1e4) } else { (1e-3, 1e12) };
        if !(self.x.is_ascending(finest) && self.y.is_ascending(finest)) {
            return Err("its coordinates do not ascend".into());
        }
        let [nx, ny] = self.shape();
        Self::check_shape([nx, ny])?;
        let is_near = |axis: &Axis| {
            [axis.first(), axis.last()].iter().all(|end| end.abs() <= farthest) && axis.mean_step() <= 1e12
        };
        let (width, period) = (self.x.last() - self.x.first(), self.projection.x_period(self.earth));
        if !(is_near(&self.x) && is_near(&self.y)) || period.is_some_and(|period| width > 2.0 * period) {
            return Err("its coordinates lie beyond the Earth".into());
        }
        let is_within = |axis: &Axis, degrees: f64| {
            axis.first().abs().max(axis.last().abs()) < self.earth.radius_m * degrees.to_radians()
        };
        if !(self.projection.is_on_earth() || is_within(&self.x, 180.0) && is_within(&self.y, 90.0)) {
            return Err("its plane is larger than the Earth".into());
        }
        if self.projection.is_in_degrees() && self.y.first().abs().max(self.y.last().abs()) > POLE_DEG {
            return Err("it has latitudes beyond the poles".into());
        }
        if self.wraps && period.is_none_or(|period| width >= period) {
            return Err("it is said to circle the globe, but its coordinates do not".into());
        }
        let fit = |rows: &Vec<usize>| {
            let is_global = self.wraps && self.projection.is_in_degrees();
            is_global && rows.len() == ny && rows.iter().all(|length| (1..=nx).contains(length))
        };
        if !self.row_lengths.as_ref().is_none_or(fit) {
            return Err("its row lengths do not fit it".into());
        }
        let corners = [0, ny - 1].map(|j| [0, self.row_length(j) - 1].map(|i| self.lon_lat([i, j])));
        if !corners.as_flattened().as_flattened().iter().all(|degrees| degrees.is_finite()) {
            return Err("its projection has impossible parameters".into());
        }
        Ok(())
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.x.count(), self.y.count()]
    }

    /// The length of one stored level, padding included.
    pub fn point_count(&self) -> usize {
        self.x.count() * self.y.count()
    }

    pub fn row_length(&self, row: usize) -> usize {
        self.row_lengths.as_ref().map_or(self.x.count(), |lengths| lengths[row])
    }

    /// Where a column stands on the projection's plane.
    pub fn position(&self, [i, j]: Column) -> [f64; 2] {
        let x = match &self.row_lengths {
            Some(lengths) => self.x.first() + 360.0 * i as f64 / lengths[j] as f64,
            None => self.x.at(i),
        };
        [x, self.y.at(j)]
    }

    pub fn lon_lat(&self, column: Column) -> [f64; 2] {
        self.projection.inverse(self.earth, self.position(column))
    }

    /// Fractional indices of a place, also outside the grid. On a grid that wraps, the first is in
    /// `[0, x.count()]`; on a reduced grid it counts along the longest row.
    #[inline]
    pub fn index_at(&self, lon_lat: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.projection.forward(self.earth, lon_lat);
        let (first, last) = (self.x.first(), self.x.last());
        let i = match self.projection.x_period(self.earth) {
            None => self.x.index_of(x),
            Some(period) if self.wraps => {
                let x = first + (x - first).rem_euclid(period);
                if x <= last {
                    self.x.index_of(x)
                } else {
                    (self.x.count() - 1) as f64 + (x - last) / (first + period - last)
                }
            }
            Some(period) => self.x.index_of(x - period * ((x - (first + last) / 2.0) / period).round()),
        };
        [i, self.y.index_of(y)]
    }

    /// The columns around a place, or `None` outside the domain.
    #[inline]
    pub fn stencil(&self, lon_lat: [f64; 2]) -> Option<Stencil> {
        let ([i, j], width) = (self.index_at(lon_lat), self.x.count());
        let [south, north] = neighbours(j, self.y.count(), false)?;
        let along = |length: usize| {
            neighbours(if length == width { i } else { i * length as f64 / width as f64 }, length, self.wraps)
        };
        let [a, b] = along(self.row_length(south.0))?;
        let [c, d] = if self.row_lengths.is_some() { along(self.row_length(north.0))? } else { [a, b] };
        let corner = |x: (usize, f64), y: (usize, f64)| ([x.0, y.0], x.1 * y.1);
        Some([corner(a, south), corner(b, south), corner(c, north), corner(d, north)])
    }

    /// The grid of every `stride`th row and column.
    pub fn thinned(&self, stride: usize) -> Self {
        let thin =
            |lengths: &Vec<usize>| lengths.iter().step_by(stride).map(|n| n.div_ceil(stride)).collect();
        let row_lengths: Option<Vec<usize>> = self.row_lengths.as_ref().map(thin);
        let count = self.x.count().div_ceil(stride);
        let x = match row_lengths {
            Some(_) => Axis::Regular { start: self.x.first(), step: 360.0 / count as f64, count },
            None => self.x.thinned(stride),
        };
        Self { x, y: self.y.thinned(stride), row_lengths, ..*self }
    }

    /// The column whose values `column` of [`Self::thinned`] takes; `None` in a row's padding.
    pub fn thinned_from(&self, stride: usize, [i, j]: Column) -> Option<Column> {
        let length = self.row_length(j * stride);
        let kept = length.div_ceil(stride);
        let source = if self.row_lengths.is_some() { (i * length + kept / 2) / kept } else { i * stride };
        (i < kept).then_some([source, j * stride])
    }
}

/// A fractional index, on the grid line if it is that close.
pub(crate) fn snapped(index: f64) -> f64 {
    if (index - index.round()).abs() < ON_LINE { index.round() } else { index }
}

/// The two points around fractional `index` among `count`, with their weights. It is [`snapped`] without a call.
#[inline]
fn neighbours(index: f64, count: usize, wraps: bool) -> Option<[(usize, f64); 2]> {
    let end = if wraps { count } else { count - 1 };
    (index > -ON_LINE && index < end as f64 + ON_LINE).then(|| {
        let line = (index + ON_LINE) as u32;
        let weight = Some(index - f64::from(line)).filter(|&weight| weight >= ON_LINE).unwrap_or(0.0);
        let around = |point: usize| if point < count { point } else { 0 };
        let below = around(line as usize);
        [(below, 1.0 - weight), (around(below + 1), weight)]
    })
}
