//! The JSON objects that lead from a field to its bricks.

use serde::{Deserialize, Serialize};
use skybrick_field::{Blend, Grid, Levels};

use crate::{
    BRICK_SHAPE, Kind, Reference, Scale, Stored, brick_counts, from_json,
    untrusted::{check_count, check_size},
};

/// A field takes several times its file's size in memory.
const MAX_FIELD_BYTES: usize = 8 << 20;
/// In one tier of an array.
const MAX_BRICKS: usize = 1 << 19;

/// One variable at one time, for one member. It has its own geometry, because nests move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldIndex {
    pub grid: Grid,
    pub levels: Levels,
    #[serde(default, skip_serializing_if = "Blend::is_linear")]
    pub blend: Blend,
    pub values: Array,
    /// The coordinate array, where the levels need one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coordinate: Option<Array>,
    /// For levels that run through mountains: the ground's pressure in Pa, or its height in m.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ground: Option<Array>,
}

/// Numbers on a field's grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Array {
    /// One for each level; `None` where the whole level is missing.
    pub scales: Vec<Option<Scale>>,
    /// A [`BrickList`] for each tier. Tier `n` keeps every `2^n`th row and column.
    pub tiers: Vec<Reference>,
}

/// The bricks of one tier of an array: along x first, then y, then upward.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BrickList {
    pub bricks: Vec<BrickEntry>,
}

/// A brick, and the least and greatest full-resolution value in its place, if there is any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BrickEntry(pub Reference, pub Option<[f32; 2]>);

/// Tiers halve a grid until one brick covers it.
pub fn tier_count(grid: &Grid) -> usize {
    let bricks = grid.shape().into_iter().zip(BRICK_SHAPE).map(|(points, side)| points.div_ceil(side)).max();
    bricks.unwrap_or(1).next_power_of_two().ilog2() as usize + 1
}

/// Fails if an array of `levels` on `grid` is past the limit.
pub(crate) fn check_brick_count(grid: &Grid, levels: usize) -> Result<(), String> {
    let [nx, ny] = grid.shape();
    check_count(
        brick_counts([nx, ny, levels]).iter().map(|&count| count as u64).product(),
        "bricks",
        MAX_BRICKS,
    )
}

impl FieldIndex {
    /// The least and greatest pressure in Pa, or height in m, at which `level` lies. A surface has none.
    pub fn level_extent(&self, level: usize) -> Option<[f64; 2]> {
        match &self.levels {
            Levels::Sweeps(volume) => return Some(volume.extent_m(level)),
            Levels::Surface => return None,
            _ => {}
        }
        let [a, b] = self.levels.coefficients(level);
        let coordinate = match self.levels.coordinate_level(level) {
            Some(own) => self.coordinate.as_ref()?.scales[own]?.range(),
            None => [0.0; 2],
        };
        Some(coordinate.map(|c| a + b * c))
    }

    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        [&self.values].into_iter().chain(&self.coordinate).chain(&self.ground)
    }

    /// Whether the two can be combined point by point.
    pub fn has_points_of(&self, other: &Self) -> bool {
        (&self.grid, &self.levels, &self.coordinate) == (&other.grid, &other.levels, &other.coordinate)
    }

    /// A grid that covers where the field has data: its own, unless that only counts gates and rays.
    pub fn footprint(&self) -> Grid {
        self.levels.sweeps().map_or_else(|| self.grid.clone(), |volume| volume.footprint(&self.grid))
    }

    fn check(&self) -> Result<(), String> {
        self.grid.check().map_err(|cause| format!("the grid is unusable: {cause}"))?;
        self.levels.check().map_err(|cause| format!("the levels are unusable: {cause}"))?;
        let fits = |array: Option<&Array>, levels: usize| {
            array.map_or(levels == 0, |array| {
                array.scales.len() == levels && array.tiers.len() == tier_count(&self.grid)
            })
        };
        let all_fit = fits(Some(&self.values), self.levels.count())
            && fits(self.coordinate.as_ref(), self.levels.coordinate_levels())
            && fits(self.ground.as_ref(), self.ground.iter().len())
            && self.levels.sweeps().is_none_or(|volume| volume.shape() == self.grid.shape());
        if !all_fit {
            return Err("its arrays do not fit its grid and levels".into());
        }
        check_brick_count(&self.grid, self.levels.count())?;
        if !self.arrays().flat_map(|array| &array.scales).flatten().all(Scale::is_sound) {
            return Err("a level has an impossible scale".into());
        }
        Ok(())
    }
}

/// Equal arrays may lie in different packs.
impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        self.scales == other.scales
            && self.tiers.iter().map(|list| list.id).eq(other.tiers.iter().map(|list| list.id))
    }
}

/// Only a writer's own records hold one alone.
impl Stored for Array {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        from_json(bytes)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        self.tiers.iter_mut().collect()
    }
}

impl Stored for FieldIndex {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        check_size(bytes, MAX_FIELD_BYTES)?;
        let field: Self = from_json(bytes)?;
        field.check().map(|()| field)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        let arrays = [&mut self.values].into_iter().chain(&mut self.coordinate).chain(&mut self.ground);
        arrays.flat_map(|array| &mut array.tiers).collect()
    }
}

impl Stored for BrickList {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let list: Self = from_json(bytes)?;
        check_count(list.bricks.len() as u64, "bricks", MAX_BRICKS)?;
        if list.bricks.iter().filter_map(|entry| entry.1).any(|[low, high]| low > high) {
            return Err("a brick has impossible bounds".into());
        }
        Ok(list)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        self.bricks.iter_mut().map(|entry| &mut entry.0).collect()
    }
}
