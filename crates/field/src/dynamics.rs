//! Vorticity, one level at a time. Winds are in m/s along the grid's own axes.

use crate::{Column, Metric, difference::Weights, thermodynamics::GRAVITY};

/// One level of a field, with the three levels that [`crate::three_around`] names for it.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub own: &'a [f32],
    pub around: [&'a [f32]; 3],
}

impl Layer<'_> {
    /// The weights of a derivative by this field, up through the stored point `at`.
    #[inline]
    fn as_coordinate(&self, at: usize) -> Weights {
        Weights::new(self.column(at).map(f64::from), self.own[at].into())
    }

    #[inline]
    fn column(&self, at: usize) -> [f32; 3] {
        self.around.map(|level| level[at])
    }
}

impl Metric {
    /// A level's change in a metre along x (0) or y (1).
    pub(crate) fn slopes(&self, axis: usize, values: &[f32]) -> Vec<f32> {
        // Each axis gets a loop of its own.
        match axis {
            0 => self.at_each_point(|at, column| self.slope(0, values, at, column)),
            _ => self.at_each_point(|at, column| self.slope(1, values, at, column)),
        }
    }

    /// In 1/s, along the level itself.
    pub fn vorticity(&self, u: &[f32], v: &[f32]) -> Vec<f32> {
        self.at_each_point(|at, column| self.curl(u, v, at, column))
    }

    /// In 1/s, along the surfaces on which `coordinate`, a pressure or a height, is constant.
    pub fn vorticity_across_levels(&self, [u, v, coordinate]: [Layer; 3]) -> Vec<f32> {
        self.at_each_point(|at, column| {
            let upward = coordinate.as_coordinate(at);
            self.curl(u.own, v.own, at, column) - self.tilting([u, v], upward, coordinate.own, at, column)
        })
    }

    /// Ertel's, in hydrostatic form and in PVU, from u, v, potential temperature and pressure.
    ///
    /// Horizontal derivatives are along the level: the terms that would turn them into derivatives
    /// at constant pressure cancel.
    pub fn potential_vorticity(&self, [u, v, theta, pressure]: [Layer; 4]) -> Vec<f32> {
        self.at_each_point(|at, column| {
            let upward = pressure.as_coordinate(at);
            let absolute = self.curl(u.own, v.own, at, column) + self.point(at, column).coriolis;
            let stretching = absolute * upward.apply(theta.column(at));
            -1e6 * GRAVITY as f32 * (stretching - self.tilting([u, v], upward, theta.own, at, column))
        })
    }

    #[inline(always)]
    fn curl(&self, u: &[f32], v: &[f32], at: usize, column: Column) -> f32 {
        let curvature = self.point(at, column).curvature;
        (self.slope(0, v, at, column) + v[at] * curvature[0])
            - (self.slope(1, u, at, column) + u[at] * curvature[1])
    }

    /// v′ ∂s/∂x − u′ ∂s/∂y, where ′ is the derivative that `upward` takes and s is `scalar`.
    #[inline(always)]
    fn tilting(&self, [u, v]: [Layer; 2], upward: Weights, scalar: &[f32], at: usize, column: Column) -> f32 {
        upward.apply(v.column(at)) * self.slope(0, scalar, at, column)
            - upward.apply(u.column(at)) * self.slope(1, scalar, at, column)
    }

    /// A row at a pole is one point without an x axis. It gets the mean of the ring around it.
    #[inline(always)]
    fn at_each_point(&self, value: impl Fn(usize, Column) -> f32) -> Vec<f32> {
        /// Files round their coordinates.
        const POLE_DEG: f64 = 89.998;
        let (grid, [nx, ny]) = (&self.grid, self.grid.shape());
        let mut values = Vec::with_capacity(nx * ny);
        for j in 0..ny {
            values.extend((0..grid.row_length(j)).map(|i| value(j * nx + i, [i, j])));
            values.resize((j + 1) * nx, f32::NAN);
        }
        for (pole, ring) in [(0, 1.min(ny - 1)), (ny - 1, ny.saturating_sub(2))] {
            if grid.projection.is_in_degrees() && grid.y.at(pole).abs() > POLE_DEG {
                let ring = &values[ring * nx..][..grid.row_length(ring)];
                let mean = ring.iter().map(|&value| f64::from(value)).sum::<f64>() / ring.len() as f64;
                values[pole * nx..][..grid.row_length(pole)].fill(if grid.wraps {
                    mean as f32
                } else {
                    f32::NAN
                });
            }
        }
        values
    }
}
