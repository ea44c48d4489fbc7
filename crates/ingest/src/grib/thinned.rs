//! Reduced grids that do not circle the globe, such as the octants of the World Area Forecast
//! System. Their rows are interpolated to the points of the longest.

/// Longitudes that are this close, in steps, are one.
const SAME: f64 = 1e-6;

pub struct Thinned {
    /// In the file's order.
    rows: Vec<Row>,
    /// The longitudes of the longest row.
    pub columns: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    first: f64,
    step: f64,
    count: usize,
}

impl Thinned {
    /// Rows that all run from the first of `columns` to the last, or on around the globe.
    pub fn spanning(row_lengths: &[usize], columns: Vec<f64>, wraps: bool) -> Self {
        let (first, span) = (columns[0], columns[columns.len() - 1] - columns[0]);
        let row = |&count: &usize| {
            let step = if wraps { 360.0 / count as f64 } else { span / (count as f64 - 1.0) };
            Row { first, step, count }
        };
        Self { rows: row_lengths.iter().map(row).collect(), columns }
    }

    /// The points from `west` to `east` of whole circles, which start at 0° and have `row_lengths`.
    pub fn cut_from_circles(row_lengths: &[usize], [west, east]: [f64; 2]) -> Self {
        let row = |&length: &usize| {
            let step = 360.0 / length as f64;
            let (first, last) = ((west / step - SAME).ceil(), (east / step + SAME).floor());
            Row { first: first * step, step, count: length.min((last - first + 1.0) as usize) }
        };
        let rows: Vec<Row> = row_lengths.iter().map(row).collect();
        let longest = rows.iter().copied().max_by_key(|row| row.count).unwrap_or_default();
        let columns = (0..longest.count).map(|at| longest.first + longest.step * at as f64).collect();
        Self { rows, columns }
    }

    pub fn point_count(&self) -> usize {
        self.rows.iter().map(|row| row.count).sum()
    }

    /// The file's `values`, with each row at `columns`.
    pub fn filled(&self, mut values: &[f32]) -> Vec<f32> {
        let mut plane = Vec::with_capacity(self.columns.len() * self.rows.len());
        for row in &self.rows {
            let own = values.split_off(..row.count).unwrap_or_default();
            plane.extend(self.columns.iter().map(|&lon| row.at(own, lon).unwrap_or(f32::NAN)));
        }
        plane
    }
}

impl Row {
    /// Linear between the row's `values`; `None` beyond its ends.
    fn at(&self, values: &[f32], lon: f64) -> Option<f32> {
        let position = (lon - self.first) / self.step + SAME;
        let (index, share) = (position as usize, position.fract() - SAME);
        let before = *values.get(index).filter(|_| position >= 0.0)?;
        // A missing neighbour must not spoil a point of the row's own.
        if share < SAME {
            return Some(before);
        }
        let closes = (self.step * self.count as f64 - 360.0).abs() < SAME;
        let after = values.get(index + 1).or(values.first().filter(|_| closes))?;
        Some(before + share as f32 * (after - before))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_circle_the_globe_close_and_empty_ones_are_missing() {
        let thinned = Thinned::spanning(&[2, 0, 1, 4], vec![0.0, 90.0, 180.0, 270.0], true);
        let plane = thinned.filled(&[0.0, 8.0, 5.0, f32::NAN, 1.0, 2.0, 3.0]);
        let plane = Vec::from_iter(plane.into_iter().map(|value| if value.is_nan() { -1.0 } else { value }));
        assert_eq!(plane, [[0.0, 4.0, 8.0, 4.0], [-1.0; 4], [5.0; 4], [-1.0, 1.0, 2.0, 3.0]].concat());
    }
}
