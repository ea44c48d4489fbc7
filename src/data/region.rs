//! A part of a field whose bricks have all arrived, with the lattice that it is drawn on.

use std::cell::{Cell, OnceCell};

use glam::DVec2;
use skybrick_bricks::LoadedField;
use skybrick_field::{Blend, union};

use super::{
    Field, Plan, Polar,
    bends::Bends,
    culling::{BrickCuller, gap_around},
    wraps,
};
use crate::world::lattice::Lattice;

/// The bricks that a region does without, because they cannot show. They read as missing.
pub struct CulledBricks {
    pub culler: BrickCuller,
    pub places: Vec<usize>,
    /// For each, a range of the values within its reach. It is narrowed when a threshold comes to lie in it.
    pub surroundings: Vec<Cell<[f64; 2]>>,
}

pub struct ResidentRegion {
    pub plan: Plan,
    pub field: LoadedField,
    /// The grid's fractional indices at the lattice's first point; unless aligned, at all its points.
    pub grid_indices: Vec<[f32; 2]>,
    pub polar: Option<Polar>,
    /// The GPU holds `(value - centre) / half_range`, since a half float has only 11 bits.
    centre: f64,
    half_range: f64,
    bends: OnceCell<Bends>,
    culled: Option<CulledBricks>,
}

impl PartialEq for ResidentRegion {
    fn eq(&self, other: &Self) -> bool {
        self.plan == other.plan && self.culled() == other.culled()
    }
}

impl ResidentRegion {
    pub fn new(
        plan: Plan,
        source: &Field,
        field: LoadedField,
        culled: Option<CulledBricks>,
        grid_indices: Vec<[f32; 2]>,
    ) -> Self {
        let ranges = field.values.scales[plan.levels.clone()].iter().flatten().map(|scale| scale.range());
        // Radar's blends reach beyond its gates: to 0 dBZ, and to the folds.
        let folds = wraps(&field.levels).map(|it| [-0.5, 0.5].map(|side| it.centre + side * it.period));
        let reached =
            ranges.clone().chain(folds).chain((field.index.blend == Blend::Echo).then_some([0.0; 2]));
        let [low, high] = reached.reduce(union).unwrap_or([0.0; 2]);
        // A float is most precise near zero, which is where whole levels of humidity and cloud lie.
        let has_tiny_level = ranges.map(|[low, high]| high.max(-low)).any(|size| size < 0.02 * (high - low));
        let centre = if has_tiny_level { 0.0 } else { (low + high) / 2.0 };
        let half_range = Some((high - centre).max(centre - low)).filter(|&half| half > 0.0).unwrap_or(1.0);
        let polar = field.levels.sweeps().and_then(|_| Polar::of(source, &field, &plan));
        Self { plan, field, grid_indices, polar, centre, half_range, bends: OnceCell::new(), culled }
    }

    /// The places, in the tier's list, of the bricks that it does without.
    pub fn culled(&self) -> &[usize] {
        self.culled.as_ref().map_or(&[], |culled| &culled.places)
    }

    /// Whether it has all bricks that a picture of the values `shown` needs.
    pub fn can_show(&self, shown: &[[f64; 2]]) -> bool {
        let Some(CulledBricks { culler, places, surroundings }) = &self.culled else { return true };
        let is_needless = |(&place, known): (&usize, &Cell<[f64; 2]>)| {
            gap_around(known.get(), shown).is_some()
                || culler.surroundings(place, shown, &self.field).map(|found| known.set(found)).is_some()
        };
        places.iter().all(|&place| culler.is_clear(place, shown))
            && places.iter().zip(surroundings).all(is_needless)
    }

    /// At a place in a brick that it does without: a value on the same side of all that shows.
    pub fn stand_in(&self, lon_lat: [f64; 2], position: f64) -> Option<f64> {
        let CulledBricks { culler, places, .. } = self.culled.as_ref()?;
        culler.stand_in(places, &self.field, lon_lat, position)
    }

    pub fn scaled(&self, value: f64) -> f64 {
        (value - self.centre) / self.half_range
    }

    pub fn scaled_difference(&self, difference: f64) -> f64 {
        difference / self.half_range
    }

    /// The offset and step of a level's codes, scaled.
    pub fn level_scale(&self, level: usize) -> [f64; 2] {
        let scale = self.field.values.scales[level];
        scale.map_or([0.0; 2], |scale| [self.scaled(scale.offset), self.scaled_difference(scale.step)])
    }

    pub fn unscaled(&self, scaled: f64) -> f64 {
        scaled * self.half_range + self.centre
    }

    pub fn bends(&self) -> &Bends {
        let levels = (self.plan.depth - 1) as f64 / self.native()[2];
        self.bends.get_or_init(|| Bends::measure(&self.field, self.plan.upward, levels))
    }

    /// Lattice points along x, y and z.
    pub fn shape(&self) -> [usize; 3] {
        [self.plan.lattice.size[0], self.plan.lattice.size[1], self.plan.depth]
    }

    /// The texels of its display volume, if it has one.
    pub fn display_shape(&self) -> Option<[usize; 3]> {
        let [nx, ny] = self.plan.lattice.size;
        let Some(polar) = &self.polar else { return Some([nx, ny, self.plan.display_depth()]) };
        polar.texels.as_ref().map(|texels| [texels.counts[0], texels.counts[1], self.plan.levels.len()])
    }

    /// Lattice steps in one native cell along x and y, and from one level to the next on average.
    /// Few levels count as 24, so that steps along a ray stay short.
    pub fn native(&self) -> [f64; 3] {
        let steps = (self.plan.depth - 1) as f64;
        let Some(Polar { cell_km, heights_km, .. }) = &self.polar else {
            return [1.0, 1.0, steps / self.plan.levels.len().max(24) as f64];
        };
        let across = cell_km / self.plan.lattice.spacing.min_element();
        [across, across, steps * cell_km / (heights_km[heights_km.len() - 1] - heights_km[0])]
    }

    /// The grid's fractional indices at a lattice point, or at the nearest one.
    pub fn grid_index(&self, at: [usize; 2]) -> DVec2 {
        let Lattice { size, aligned, .. } = self.plan.lattice;
        let [i, j] = [0, 1].map(|axis| at[axis].min(size[axis] - 1));
        let (entry, offset) = if aligned { (0, [i as f64, j as f64]) } else { (j * size[0] + i, [0.0; 2]) };
        DVec2::from(self.grid_indices[entry].map(f64::from)) + DVec2::from(offset)
    }
}
