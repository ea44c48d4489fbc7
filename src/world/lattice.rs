//! The regular mesh on the scene's plane onto which a grid is resampled.

use glam::DVec2;
use skybrick_field::{Axis, Grid};

use super::{
    projections::{places_of, poles_in},
    space::{Rect, Space},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub origin: DVec2,
    pub spacing: DVec2,
    pub size: [usize; 2],
    /// It circles the globe, and its last column repeats the first.
    pub wraps: bool,
    /// Its points are the grid's own columns, so filtering across it is exact.
    pub aligned: bool,
}

impl Lattice {
    /// Over a grid's whole domain, as fine as the grid.
    pub fn over(space: &Space, grid: &Grid) -> Self {
        if !space.is_plane_of(grid) {
            return Self::over_foreign(space, grid);
        }
        let first = space.plane_from_projected([grid.x.first(), grid.y.first()]);
        let second = space
            .plane_from_projected([grid.x.first() + grid.x.mean_step(), grid.y.first() + grid.y.mean_step()]);
        let (mut origin, mut spacing, mut size) = (first, second - first, grid.shape());
        let is_regular = |axis: &Axis| matches!(axis, Axis::Regular { .. });
        let mut aligned = is_regular(&grid.x) && is_regular(&grid.y) && grid.row_lengths.is_none();
        match space.turn().filter(|_| grid.wraps) {
            Some(turn) => {
                aligned &= (turn / spacing.x - size[0] as f64).abs() < 1e-6;
                spacing.x = turn / size[0] as f64;
                size[0] += 1;
            }
            None => {
                let half_width = spacing.x * (size[0] - 1) as f64 / 2.0;
                origin.x = space.nearest_x(origin.x + half_width, 0.0) - half_width;
            }
        }
        Self { origin, spacing, size: size.map(|count| count.max(2)), wraps: grid.wraps, aligned }
    }

    /// Covers the part of the scene that the grid reaches, about as finely as the grid does.
    fn over_foreign(space: &Space, grid: &Grid) -> Self {
        let last = DVec2::from(grid.shape().map(|count| (count - 1) as f64));
        let mut reached = Rect::around(places_of(grid).map(|place| space.plane(place)));
        let circles = grid.wraps || poles_in(grid).next().is_some();
        if circles {
            (reached.low.x, reached.high.x) = (space.extent.low.x, space.extent.high.x);
        }
        let rect = if grid.wraps { space.extent } else { reached.intersect(&space.extent) };
        let cells_per_km = |way: DVec2| {
            let index = |point| DVec2::from(grid.index_at(space.lon_lat(point)));
            let steps = rect.grown(-rect.size() / 4.0).mesh(3).map(|at| (index(at + way) - index(at)).abs());
            let mut rates = Vec::from_iter(steps.map(|it| it.min((it - last.x - 1.0).abs()).length()));
            // Not the finest, which at a pole is without bounds.
            *rates.select_nth_unstable_by(6, f64::total_cmp).1
        };
        let cells = rect.size() * DVec2::from(DVec2::AXES.map(cells_per_km));
        let size = cells
            .to_array()
            .map(|cells| (cells.ceil() as usize).clamp(1, 4 * last.max_element() as usize + 1) + 1);
        let spacing = rect.size().max(DVec2::splat(0.01)) / DVec2::from(size.map(|count| (count - 1) as f64));
        Self { origin: rect.low, spacing, size, wraps: circles && space.period.is_some(), aligned: false }
    }

    /// From the lattice over `grid`, the one over every `stride`th row and column of it.
    pub fn thinned(self, space: &Space, grid: &Grid, stride: usize) -> Self {
        if !space.is_plane_of(grid) {
            // Finding the domain again would take a thousand projections.
            let steps = self.size.map(|count| (count - 1).div_ceil(stride));
            let spacing = self.rect().size() / DVec2::from(steps.map(|count| count as f64));
            return Self { spacing, size: steps.map(|count| count + 1), ..self };
        }
        let mut lattice = Self::over(space, &grid.thinned(stride));
        // Thinning may drop the last rows and columns. One more point keeps room for a finer region there.
        for axis in (0..2).filter(|&axis| axis == 1 || !grid.wraps) {
            lattice.size[axis] += usize::from(!(grid.shape()[axis] - 1).is_multiple_of(stride));
        }
        lattice
    }

    pub fn rect(&self) -> Rect {
        Rect { low: self.origin, high: self.point(self.size.map(|count| count - 1)) }
    }

    pub fn point(&self, index: [usize; 2]) -> DVec2 {
        self.at(index.map(|i| i as f64).into())
    }

    /// The point at a fractional index.
    pub fn at(&self, position: DVec2) -> DVec2 {
        self.origin + self.spacing * position
    }

    /// `size` points from `first`, which may lie beyond the seam of a lattice that wraps.
    pub fn part(&self, first: DVec2, size: [usize; 2]) -> Self {
        Self { origin: self.at(first), size, wraps: self.wraps && size[0] == self.size[0], ..*self }
    }
}
