//! Turns a mosaic, which is read level by level, into bands of rows that have all levels.
//!
//! MRMS has 800 million values, of which few are echoes. So the runs between the echoes are packed, and the
//! levels wait on a shelf.

use std::ops::Range;

use skybrick_field::{Column, Columns, Grid, Missing, Plane};

use crate::{
    Error, LazyPlane,
    assemble::Planes,
    memory::{Shelf, Shelved, in_batches, levels_at_once},
};

/// Of a band, unless one row has more.
const BAND_VALUES: usize = 1 << 19;

pub struct Bands {
    /// Of each band but the last.
    pub rows: usize,
    width: usize,
    levels: Vec<Packed>,
}

struct Packed {
    /// The bits of each value. Those of a missing one are followed by the length of its run.
    words: Shelved<u32>,
    /// Where each band starts in them, and where the last ends.
    starts: Vec<usize>,
    step: Option<f64>,
}

pub struct Band {
    first_row: usize,
    width: usize,
    levels: Vec<Vec<f32>>,
    /// For each point, whether any level differs from the point before.
    changes: Vec<bool>,
}

impl Bands {
    pub fn read(values: &Planes, grid: &Grid) -> Result<Self, Error> {
        let (width, shelf) = (grid.shape()[0], Shelf::default());
        let rows = (BAND_VALUES / values.count() / width).max(1);
        let pack = |plane: LazyPlane| {
            let (plane, mut words, mut starts) = (plane.get()?, Vec::new(), vec![0]);
            for mut rest in plane.values.chunks(rows * width) {
                while let Some(first) = rest.first() {
                    let length = if first.is_nan() { run_length(rest) } else { 1 };
                    words.push(first.to_bits());
                    words.extend(first.is_nan().then_some(length as u32));
                    rest = &rest[length..];
                }
                starts.push(words.len());
            }
            words.shrink_to_fit();
            Ok(Packed { words: shelf.put(words)?, starts, step: plane.step })
        };
        let mut levels = Vec::new();
        for slab in values.slabs() {
            levels.extend(in_batches(values.lazily(slab)?, levels_at_once(grid.point_count()), pack)?);
        }
        Ok(Self { rows, width, levels })
    }

    pub fn steps(&self) -> impl Iterator<Item = Option<f64>> {
        self.levels.iter().map(|level| level.step)
    }

    /// `rows` are those of one band.
    pub fn unpack(&self, rows: Range<usize>) -> Result<Band, Error> {
        let (band, points) = (rows.start / self.rows, rows.len() * self.width);
        let (mut levels, mut changes) = (Vec::new(), vec![false; points]);
        for Packed { words, starts, .. } in &self.levels {
            let (words, mut values) =
                (words.get(starts[band]..starts[band + 1])?, Vec::with_capacity(points));
            let mut words = words.iter();
            while let Some(value) = words.next().map(|&bits| f32::from_bits(bits)) {
                let length =
                    if value.is_nan() { words.next().map_or(0, |&length| length as usize) } else { 1 };
                changes[values.len()] = true;
                values.resize(values.len() + length, value);
            }
            levels.push(values);
        }
        Ok(Band { first_row: rows.start, width: self.width, levels, changes })
    }
}

/// How many of `values` have the bits of the first.
fn run_length(values: &[f32]) -> usize {
    let differs = |value: &f32| value.to_bits() != values[0].to_bits();
    // Whole blocks are compared at once.
    let blocks = values.as_chunks::<16>().0.iter();
    let skipped =
        16 * blocks.take_while(|block| !block.iter().fold(false, |any, value| any | differs(value))).count();
    values[skipped..].iter().position(differs).map_or(values.len(), |more| skipped + more)
}

impl Band {
    pub fn is_as_before(&self, point: usize) -> bool {
        !self.changes[point]
    }

    fn at(&self, [x, y]: Column, level: usize) -> f32 {
        self.levels[level][(y - self.first_row) * self.width + x]
    }
}

impl Columns for Band {
    fn value(&self, column: Column, level: usize) -> f64 {
        self.at(column, level).into()
    }

    fn coordinate(&self, _: Column, _: usize) -> f64 {
        f64::NAN
    }

    fn point(&self, column: Column, level: usize) -> Result<f64, Missing> {
        Plane::point_of(self.at(column, level))
    }
}
