//! A region in the making: what the rounds so far have found out about it.

use std::{cell::Cell, mem::take, ops::RangeInclusive};

use glam::DVec2;
use skybrick_bricks::{BRICK_SHAPE, Region};
use skybrick_field::Grid;

use super::{DataCache, Field, Plan, ResidentRegion, culling::BrickCuller, polar, region::CulledBricks};
use crate::{
    error::Wait,
    world::space::{Rect, Space},
};

pub struct RegionBuilder {
    pub plan: Plan,
    /// The values that it must be able to show.
    pub shown: Vec<[f64; 2]>,
    /// The bricks that might be left out, how many of them have been looked at, and which of those will be.
    candidates: Option<Vec<usize>>,
    examined: usize,
    needless: Vec<usize>,
    surroundings: Vec<Cell<[f64; 2]>>,
    grid_indices: Vec<[f32; 2]>,
}

impl RegionBuilder {
    /// It gets all bricks of `earlier`, a region of the same plan, so that going back to a threshold costs nothing.
    pub fn new(plan: Plan, shown: &[[f64; 2]], earlier: Option<&ResidentRegion>) -> Self {
        let candidates = earlier.map(|region| region.culled().to_vec());
        let (examined, needless, surroundings, grid_indices) = Default::default();
        Self { plan, shown: shown.to_vec(), candidates, examined, needless, surroundings, grid_indices }
    }

    /// Goes on from where the last call had to wait. With `only_fetch`, it stops once the bricks have come.
    pub fn advance(
        &mut self,
        cache: &mut DataCache,
        space: &Space,
        field: &Field,
        only_fetch: bool,
    ) -> Result<ResidentRegion, Wait> {
        let grid = field.index.grid.thinned(1 << self.plan.tier);
        let region = region_under(space, &grid, &self.plan);
        let culler = match self.shown.contains(&super::ALL_VALUES) {
            true => None,
            false => BrickCuller::new(cache, space, field, &grid, &self.plan)?,
        };
        let loaded = match &culler {
            None => field.load(cache, region)?,
            Some(culler) => {
                self.cull(cache, field, &region, culler)?;
                field.load_without(cache, region, &self.needless)?
            }
        };
        if only_fetch {
            return Err(Wait::Pending);
        }
        self.project(cache, space, &polar::square(&field.index).unwrap_or(grid))?;
        let (places, surroundings) = (take(&mut self.needless), take(&mut self.surroundings));
        let culled =
            culler.filter(|_| !places.is_empty()).map(|culler| CulledBricks { culler, places, surroundings });
        Ok(ResidentRegion::new(self.plan.clone(), field, loaded, culled, take(&mut self.grid_indices)))
    }

    /// Finds the bricks to leave out.
    fn cull(
        &mut self,
        cache: &mut DataCache,
        field: &Field,
        region: &Region,
        culler: &BrickCuller,
    ) -> Result<(), Wait> {
        let clear = self.candidates.get_or_insert_with(|| culler.places(region));
        clear.retain(|&place| culler.is_clear(place, &self.shown));
        if self.examined < clear.len() {
            let loaded = field.load_without(cache, region.clone(), clear)?;
            for &place in &clear[self.examined..] {
                cache.scheduler.budget.spend()?;
                if let Some(range) = culler.surroundings(place, &self.shown, &loaded) {
                    self.needless.push(place);
                    self.surroundings.push(Cell::new(range));
                }
                self.examined += 1;
            }
        }
        Ok(())
    }

    /// Finds the grid's fractional indices at the lattice's first point; unless aligned, at all its points.
    fn project(&mut self, cache: &mut DataCache, space: &Space, grid: &Grid) -> Result<(), Wait> {
        let lattice = &self.plan.lattice;
        let [nx, ny] = if lattice.aligned { [1, 1] } else { lattice.size };
        let exact = |index: f64| if lattice.aligned { index.round() } else { index.clamp(-1e6, 1e6) };
        for j in self.grid_indices.len() / nx..ny {
            cache.scheduler.budget.spend()?;
            let index = |i| grid.index_at(space.lon_lat(lattice.point([i, j])));
            self.grid_indices.extend((0..nx).map(|i| index(i).map(|index| exact(index) as f32)));
        }
        Ok(())
    }
}

/// The bricks that a plan's lattice needs of its tier's grid.
fn region_under(space: &Space, grid: &Grid, plan: &Plan) -> Region {
    let [nx, ny] = grid.shape().map(|count| count as i64);
    let [along_x, along_y] = if plan.is_whole {
        [0..=nx - 1, 0..=ny - 1]
    } else {
        let rect = plan.lattice.rect();
        let index_at = |point| DVec2::from(grid.index_at(space.lon_lat(point)));
        let (middle, period) = (index_at(rect.centre()).x, nx as f64);
        let unwrap = |index: DVec2| match grid.wraps {
            true => index.with_x(index.x - period * ((index.x - middle) / period).round()),
            false => index,
        };
        let margin = DVec2::splat(if plan.lattice.aligned { -0.01 } else { 2.0 });
        let poles =
            [-90.0, 90.0].map(|lat| space.plane([0.0, lat])).into_iter().filter(|&pole| rect.contains(pole));
        let Rect { low, high } =
            Rect::around(rect.mesh(17).chain(poles).map(index_at).map(unwrap)).grown(margin);
        let within = |axis: usize, count: i64| {
            (low[axis].floor() as i64).clamp(0, count - 1)..=(high[axis].ceil() as i64).clamp(0, count - 1)
        };
        // It may run past a seam.
        let along_x = match grid.wraps {
            true if grid.row_lengths.is_some() || high.x - low.x > 0.85 * period => 0..=nx - 1,
            true => low.x.floor() as i64..=high.x.ceil() as i64,
            false => within(0, nx),
        };
        [along_x, within(1, ny)]
    };
    // The first column and row, and those that begin a brick.
    let starts = |along: RangeInclusive<i64>, count: i64, side: usize| -> Vec<usize> {
        let indices = along.map(|index| index.rem_euclid(count) as usize).enumerate();
        indices.filter(|(n, index)| *n == 0 || index % side == 0).map(|(_, index)| index).collect()
    };
    let (columns, rows) = (starts(along_x, nx, BRICK_SHAPE[0]), starts(along_y, ny, BRICK_SHAPE[1]));
    let corners = rows.iter().flat_map(|&j| columns.iter().map(move |&i| [i, j]));
    Region::around(plan.tier, corners, plan.levels.clone())
}
