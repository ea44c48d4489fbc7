//! Cuts a grid down to the columns that cover a box of longitudes and latitudes.

use std::{ops::Range, str::FromStr, sync::Arc};

use skybrick_field::{Axis, Grid, Plane};

use super::{Label, Part};

/// In degrees. It runs eastward from `west`, so it may cross 0° or 180°.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingBox {
    west: f64,
    south: f64,
    width: f64,
    north: f64,
}

impl FromStr for BoundingBox {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| part.trim().parse().ok().filter(|degrees: &f64| degrees.abs() <= 720.0);
        let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
        let Some(&[west, south, east, north]) = numbers.as_deref() else {
            return Err("give WEST,SOUTH,EAST,NORTH in degrees, such as -30,35,40,70".into());
        };
        if !(-90.0 <= south && south < north && north <= 90.0) {
            return Err("in WEST,SOUTH,EAST,NORTH the latitudes must ascend, between -90 and 90".into());
        }
        let width = if east - west >= 360.0 { 360.0 } else { (east - west).rem_euclid(360.0) };
        Ok(Self { west, south, width, north })
    }
}

impl BoundingBox {
    fn contains(&self, [lon, lat]: [f64; 2]) -> bool {
        (self.south..=self.north).contains(&lat) && (lon - self.west).rem_euclid(360.0) <= self.width
    }

    /// The columns and rows of `grid` that it keeps. On one that wraps, the columns may run past the end.
    pub(crate) fn cover(self, grid: &Grid) -> Option<[Range<usize>; 2]> {
        Crop::new(grid, self).map(|crop| [crop.columns, crop.rows])
    }

    /// Places all around its edge, which may pass between the columns of a grid.
    fn outline(self) -> impl Iterator<Item = [f64; 2]> {
        const STEPS: u16 = 4096;
        let at =
            move |[x, y]: [f64; 2]| [self.west + x * self.width, self.south + y * (self.north - self.south)];
        let shares = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        shares.flat_map(|share| [[share, 0.0], [share, 1.0], [0.0, share], [1.0, share]]).map(at)
    }
}

/// A rectangle of a grid. On one that wraps, `columns` may run past the end and start again.
#[derive(Clone)]
pub(super) struct Crop {
    columns: Range<usize>,
    rows: Range<usize>,
    grid: Arc<Grid>,
}

impl Crop {
    /// The least rectangle in which every place of the box keeps its value; `None` if there is none.
    pub(super) fn new(grid: &Grid, area: BoundingBox) -> Option<Self> {
        let [nx, ny] = grid.shape();
        let all = (0..ny).flat_map(|j| (0..grid.row_length(j)).map(move |i| [i, j]));
        let inside = all.filter(|&column| area.contains(grid.lon_lat(column)));
        let around = area.outline().filter_map(|place| grid.stencil(place)).flatten();
        let (mut used_columns, mut used_rows) = (vec![false; nx], vec![false; ny]);
        for [i, j] in inside.chain(around.filter(|&(_, weight)| weight > 0.0).map(|(column, _)| column)) {
            (used_columns[i], used_rows[j]) = (true, true);
        }
        let rows = covering(&used_rows, false)?;
        // The rows of a reduced grid stay whole.
        let columns = if grid.row_lengths.is_some() { 0..nx } else { covering(&used_columns, grid.wraps)? };
        let period = grid.projection.x_period(grid.earth).unwrap_or(0.0);
        let cropped = Grid {
            x: cut(&grid.x, columns.clone(), period),
            y: cut(&grid.y, rows.clone(), 0.0),
            wraps: grid.wraps && columns.len() == nx,
            row_lengths: grid.row_lengths.as_ref().map(|lengths| lengths[rows.clone()].to_vec()),
            ..*grid
        };
        Some(Self { columns, rows, grid: Arc::new(cropped) })
    }

    pub(super) fn apply(&self, part: Part) -> Part {
        let (Self { columns, rows, grid }, nx) = (self.clone(), part.label.grid.x.count());
        let planes = part.planes.map(&format!("crop {columns:?} {rows:?}"), move |plane| {
            let kept = plane.values[rows.start * nx..rows.end * nx].chunks_exact(nx);
            let values = kept.flat_map(|row| columns.clone().map(|i| row[i % nx])).collect();
            Plane { values, step: plane.step }
        });
        Part { label: Label { grid, ..part.label }, planes, origin: part.origin }
    }
}

/// The shortest range that holds all `used` indices.
fn covering(used: &[bool], wraps: bool) -> Option<Range<usize>> {
    let indices: Vec<usize> = (0..used.len()).filter(|&index| used[index]).collect();
    let plain = *indices.first()?..indices.last()? + 1;
    let over_the_seam = indices.windows(2).filter(|_| wraps).map(|gap| gap[1]..gap[0] + used.len() + 1);
    [plain].into_iter().chain(over_the_seam).min_by_key(Range::len)
}

fn cut(axis: &Axis, range: Range<usize>, period: f64) -> Axis {
    let count = axis.count();
    match *axis {
        Axis::Regular { step, .. } => Axis::Regular { start: axis.at(range.start), step, count: range.len() },
        Axis::Listed(_) => {
            Axis::through(range.map(|i| axis.at(i % count) + period * (i / count) as f64).collect())
        }
    }
}
