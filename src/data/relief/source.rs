//! Takes a [`Relief`] from the regions of a field that has the ground.

use glam::{DVec2, DVec3};
use skybrick_bricks::{BRICK_SHAPE, LoadedField};
use skybrick_field::{Column, Levels};

use super::Relief;
use crate::{
    data::{Plan, ResidentRegion, ResidentRegions, derived::columns_of, weighted},
    work::pause,
    world::{
        lattice::Lattice,
        space::{Height, Space},
    },
};

/// The mesh has at most about this many lines along x and y together.
const MOST_LINES: f64 = 720.0;
/// Lines to a cell of a grid that lies askew on the plane, whose edge would be a coarse saw.
const LINES_ASKEW: usize = 4;

pub struct Source {
    regions: ResidentRegions,
    height: Height,
}

impl Source {
    /// Of the first of `layers` that has the ground. A slice of a 2-D field lies on the
    /// flat map, which it therefore keeps flat.
    pub fn of(layers: &[&ResidentRegions], height: Height) -> Option<Self> {
        if layers.iter().any(|regions| matches!(regions.whole.field.index.levels, Levels::Surface)) {
            return None;
        }
        let has_ground = |field: &LoadedField| {
            field.ground.as_ref().or(field.coordinate.as_ref()).is_some()
                && field.index.levels.axis() == height.axis
        };
        let regions = *layers.iter().find(|regions| has_ground(&regions.whole.field))?;
        Some(Self { regions: regions.clone(), height })
    }

    /// All that decides the relief.
    pub fn key(&self) -> (Vec<Plan>, Height) {
        (self.regions.iter().map(|region| region.plan.clone()).collect(), self.height)
    }

    pub async fn relief(&self, space: &Space) -> Relief {
        let whole = &self.regions.whole;
        let lattice = Lattice::over(space, &whole.field.grid);
        let lines_per_cell = if space.is_plane_of(&whole.field.grid) { 1 } else { LINES_ASKEW };
        let mut relief = Relief {
            lines: self.lines(space, lattice, 1.0 / lines_per_cell as f64),
            heights: Vec::new(),
            normals: Vec::new(),
            period: space.period,
            wraps: lattice.wraps && space.period.is_some(),
            top: self.height.top_z(),
        };
        let ([nx, ny], top) = (relief.shape(), relief.top);
        for n in 0..nx * ny {
            let lon_lat = space.lon_lat(relief.crossing([n / ny, n % ny]));
            let z_in = |region: &ResidentRegion| {
                let share = |(column, weight): (Column, f64)| Some(weight * self.z(region, column)?);
                weighted(&region.field.grid, lon_lat).map(share).reduce(|a, b| Some(a? + b?))?
            };
            let z = self.regions.detail.as_deref().and_then(z_in).or_else(|| z_in(whole));
            // Where the ground is not known, the mesh dips under the map.
            relief.heights.push(z.map_or(-1e-3 * top, |z| z.min(top)));
            if n % ny == 0 {
                pause().await;
            }
        }
        // The shading keeps the true slopes, whatever is carved.
        for i in 0..nx {
            let normals: Vec<_> = (0..ny).map(|j| relief.normal([i, j], lines_per_cell)).collect();
            relief.normals.extend(normals);
            pause().await;
        }
        for region in self.regions.iter() {
            self.carve(&mut relief, space, region).await;
        }
        for j in (0..ny).filter(|_| relief.wraps) {
            let lower = relief.heights[j].min(relief.heights[(nx - 1) * ny + j]);
            (relief.heights[j], relief.heights[(nx - 1) * ny + j]) = (lower, lower);
        }
        relief
    }

    /// The surface pressure of hybrid levels and the lowest auxiliary level are both the first
    /// level of the coordinate array.
    fn z(&self, region: &ResidentRegion, column: Column) -> Option<f64> {
        let position = region.field.ground.as_ref().or(region.field.coordinate.as_ref())?.at(column, 0);
        Some(self.height.z_from_upward(self.height.axis.upward(position))).filter(|z| z.is_finite())
    }

    /// They are at least `finest` cells apart.
    fn lines(&self, space: &Space, mut whole: Lattice, finest: f64) -> [Vec<f64>; 2] {
        let lines_of = |lattice: &Lattice, axis: usize, share: f64| {
            let stride = ((lattice.size[0] + lattice.size[1]) as f64 / (share * MOST_LINES) / finest).ceil();
            let (rect, step) = (lattice.rect(), lattice.spacing[axis] * stride * finest);
            let count = ((rect.size()[axis] / step - 0.01).ceil() as usize).max(1);
            let lines = (0..count).map(|n| rect.low[axis] + step * n as f64);
            lines.chain([rect.high[axis]]).collect::<Vec<_>>()
        };
        let Some(detail) = self.regions.detail.as_ref().map(|region| &region.plan.lattice) else {
            return [0, 1].map(|axis| lines_of(&whole, axis, 1.0));
        };
        if whole.wraps && space.period.is_some() {
            // The mesh's seam goes to the far side.
            let away = detail.rect().centre().x - whole.rect().centre().x;
            whole.origin.x += whole.spacing.x * (away / whole.spacing.x).round();
        }
        [0, 1].map(|axis| {
            let (mut lines, fine) = (lines_of(&whole, axis, 0.3), lines_of(detail, axis, 0.7));
            let apart = 0.01 * (fine[1] - fine[0]);
            let before = lines.partition_point(|&line| line < fine[0] - apart);
            let after = lines.partition_point(|&line| line <= fine[fine.len() - 1] + apart);
            lines.splice(before..after, fine);
            lines
        })
    }

    /// A mesh that skips columns, or passes between them, would bridge valleys and hide the data
    /// in them. It is lowered, by as little as will do, until no column's ground is under it.
    async fn carve(&self, relief: &mut Relief, space: &Space, region: &ResidentRegion) {
        let grid = &region.field.grid;
        let (rect, is_own) = (relief.rect().grown(DVec2::splat(1e-6)), space.is_plane_of(grid));
        for (_, column) in region.field.region.stacks.iter().flat_map(|&stack| columns_of(grid, stack)) {
            let point = match is_own {
                true => space.plane_from_projected(grid.position(column)),
                false => space.plane(grid.lon_lat(column)),
            };
            let point = space.nearest(point, rect.centre().x);
            if let Some(z) = self.z(region, column).filter(|_| rect.contains(point)) {
                relief.lower_to(point.extend(z));
            }
            if column[0] % BRICK_SHAPE[0] == 0 {
                pause().await;
            }
        }
    }
}

impl Relief {
    fn lower_to(&mut self, point: DVec3) {
        let corners = self.triangle(point.truncate());
        let (mut excess, mut squares) = (-point.z, 0.0);
        for (corner, weight) in corners {
            excess += weight * self.heights[corner];
            squares += weight * weight;
        }
        for (corner, weight) in corners {
            self.heights[corner] -= excess.max(0.0) * weight / squares;
        }
    }

    /// From the points `reach` lines to each side: less than a cell would show the cells as facets.
    fn normal(&self, [i, j]: [usize; 2], reach: usize) -> [f32; 3] {
        let [nx, ny] = self.shape();
        let along_x = match self.wraps && (i == 0 || i == nx - 1) {
            true => self.point([1, j]) - self.point([nx - 2, j]) + DVec3::X * self.rect().size().x,
            false => self.point([(i + reach).min(nx - 1), j]) - self.point([i.saturating_sub(reach), j]),
        };
        let along_y = self.point([i, (j + reach).min(ny - 1)]) - self.point([i, j.saturating_sub(reach)]);
        along_x.cross(along_y).normalize().as_vec3().into()
    }
}
