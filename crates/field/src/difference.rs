//! Derivatives from the parabola through three points: centred inside, one-sided at an edge.

use crate::{Axis, Column, Grid};

/// The points that give the derivative at `index` of `count`. Of only two, the first is repeated.
pub fn three_around(index: usize, count: usize) -> [usize; 3] {
    if count < 3 {
        return [0, 0, count - 1];
    }
    let middle = index.clamp(1, count - 2);
    [middle - 1, middle, middle + 1]
}

/// They apply to differences from the middle point, which keep their digits in single precision.
#[derive(Clone, Copy)]
pub(crate) struct Weights([f32; 2]);

impl Weights {
    /// For the derivative at `at`, of values at `positions`.
    #[inline]
    pub(crate) fn new([first, middle, last]: [f64; 3], at: f64) -> Self {
        let [before, after, at] = [first, last, at].map(|position| (position - middle) as f32);
        if before == 0.0 {
            return Self([0.0, 1.0 / after]);
        }
        Self([
            (2.0 * at - after) / (before * (before - after)),
            (2.0 * at - before) / (after * (after - before)),
        ])
    }

    #[inline]
    pub(crate) fn apply(self, [first, middle, last]: [f32; 3]) -> f32 {
        self.0[0] * (first - middle) + self.0[1] * (last - middle)
    }
}

type Taps = ([usize; 3], Weights);

/// Derivatives of a level along its grid's axes, by the unit of the grid's coordinates.
pub(crate) struct Differences {
    x: Vec<Taps>,
    y: Vec<Taps>,
    /// For a reduced grid: each row's length, and the weight of a difference across two of its cells.
    rows: Option<Vec<(usize, f32)>>,
}

impl Differences {
    pub(crate) fn new(grid: &Grid) -> Self {
        let period = grid.projection.x_period(grid.earth).filter(|_| grid.wraps);
        // The chord, not the arc: then a steady flow across a pole, where rows are short, comes out exact.
        let row = |&length: &usize| {
            (length, (1.0 / (2.0 * (std::f64::consts::TAU / length as f64).sin().to_degrees())) as f32)
        };
        let rows = grid.row_lengths.as_ref().map(|lengths| lengths.iter().map(row).collect());
        Self { x: taps(&grid.x, period), y: taps(&grid.y, None), rows }
    }

    /// Along x (0) or y (1).
    #[inline(always)]
    pub(crate) fn along(&self, axis: usize, values: &[f32], column: Column) -> f32 {
        if axis == 0 { self.along_x(values, column) } else { self.along_y(values, column) }
    }

    #[inline]
    fn along_x(&self, values: &[f32], [i, j]: Column) -> f32 {
        let row = &values[j * self.x.len()..];
        match &self.rows {
            None => self.x[i].1.apply(self.x[i].0.map(|i| row[i])),
            Some(rows) => {
                let (length, weight) = rows[j];
                Weights([-weight, weight]).apply([i + length - 1, i, i + 1].map(|i| row[i % length]))
            }
        }
    }

    #[inline]
    fn along_y(&self, values: &[f32], [i, j]: Column) -> f32 {
        let ((taps, weights), width) = (self.y[j], self.x.len());
        weights.apply(match &self.rows {
            None => taps.map(|row| values[row * width + i]),
            Some(rows) => taps.map(|row| around_row(&values[row * width..][..rows[row].0], i, rows[j].0)),
        })
    }
}

fn taps(axis: &Axis, period: Option<f64>) -> Vec<Taps> {
    let count = axis.count();
    let at_index = |index: usize| {
        let (taps, shifts) = match period {
            Some(period) if index == 0 => ([count - 1, 0, 1 % count], [-period, 0.0, 0.0]),
            Some(period) if index == count - 1 => ([index - 1, index, 0], [0.0, 0.0, period]),
            _ => (three_around(index, count), [0.0; 3]),
        };
        (taps, Weights::new([0, 1, 2].map(|tap| axis.at(taps[tap]) + shifts[tap]), axis.at(index)))
    };
    (0..count).map(at_index).collect()
}

/// A circular row's value at the share `index / count` of the way round. It is cubic, since the
/// error of a linear one is as large as the differences between rows.
fn around_row(row: &[f32], index: usize, count: usize) -> f32 {
    let (below, rest) = (index * row.len() / count, index * row.len() % count);
    if rest == 0 {
        return row[below];
    }
    let t = rest as f32 / count as f32;
    let [a, b, c, d] = [row.len() - 1, 0, 1, 2].map(|step| row[(below + step) % row.len()]);
    b + t * (c - b) + t * (t - 1.0) / 6.0 * ((2.0 - t) * (a - b + (c - b)) + (1.0 + t) * (b - c + (d - c)))
}
