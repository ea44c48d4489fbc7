//! Levels that must be read together, but are too large to be in memory together.

use std::ops::Range;

use ndarray::{Array2, ArrayD, ArrayView2, s};

use super::{Planes, chunks};
use crate::{
    Error,
    memory::{Shelf, Shelved},
};

/// What one chunk holds of the levels.
struct Piece {
    /// Along the levels, y and x.
    ranges: [Range<usize>; 3],
    /// In that order.
    values: Shelved<f32>,
}

pub struct Pieces {
    pieces: Vec<Piece>,
    /// Along y and x.
    shape: [usize; 2],
}

impl Pieces {
    /// Decodes each chunk that `ranges` touch once.
    pub fn read(planes: &Planes, chunk_shape: &[usize], ranges: &[Range<usize>]) -> Result<Self, Error> {
        let (shelf, [x, y]) = (Shelf::default(), planes.horizontal);
        // The others have one element.
        let mut order = Vec::from_iter(0..ranges.len());
        order.sort_by_key(|&axis| [y, x].iter().position(|&own| own == axis));
        let piece = |place: Vec<usize>| {
            let own = chunks::overlap(ranges, &place, chunk_shape);
            let values = chunks::values(&planes.variable, chunk_shape, &own, true)?;
            let values = ArrayD::from_shape_vec(Vec::from_iter(own.iter().map(Range::len)), values);
            let mut values = values.map_err(|_| chunks::misfit(&planes.variable))?.permuted_axes(&order[..]);
            if !values.is_standard_layout() {
                values = values.as_standard_layout().into_owned();
            }
            let levels = planes.vertical.map_or(0..1, |axis| own[axis].clone());
            let values = shelf.put(values.into_raw_vec_and_offset().0)?;
            Ok(Piece { ranges: [levels, own[y].clone(), own[x].clone()], values })
        };
        let pieces = chunks::touched(ranges, chunk_shape).map(piece).collect::<Result<_, Error>>()?;
        Ok(Self { pieces, shape: [y, x].map(|axis| ranges[axis].len()) })
    }

    /// With x fastest.
    pub fn level(&self, level: usize) -> Result<Vec<f32>, Error> {
        let mut plane = Array2::zeros(self.shape);
        for Piece { ranges: [levels, rows, columns], values } in &self.pieces {
            if levels.contains(&level) {
                let (at, len) = (level - levels.start, rows.len() * columns.len());
                let values = values.get(at * len..(at + 1) * len)?;
                let values = ArrayView2::from_shape([rows.len(), columns.len()], &values);
                plane
                    .slice_mut(s![rows.clone(), columns.clone()])
                    .assign(&values.expect("it has that length"));
            }
        }
        Ok(plane.into_raw_vec_and_offset().0)
    }
}
