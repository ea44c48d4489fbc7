//! One level of an array, cut up for its bricks while it is in the processor's cache.

use std::{borrow::Cow, io, ops::Range};

use skybrick_field::{Grid, Plane};

use crate::{BRICK_SHAPE, MISSING_CODE, Precision, Scale, tier_count, vectorised};

/// The codes of a level in all tiers. Those that belong to one brick lie together.
pub struct Tiles<C = Vec<u16>> {
    pub(crate) scale: Option<Scale>,
    /// Tiles follow each other as bricks do in their lists, tier after tier.
    pub(crate) codes: C,
}

/// Where a level's codes wait for the rest of their slab, which may be too large for memory.
pub trait Codes: Sync {
    fn get(&self, range: Range<usize>) -> io::Result<Cow<'_, [u16]>>;
}

impl Codes for Vec<u16> {
    fn get(&self, range: Range<usize>) -> io::Result<Cow<'_, [u16]>> {
        Ok(self[range].into())
    }
}

/// The codes of the brick whose tiles have `len` codes from `start`.
pub(crate) fn stacked(slab: &[Tiles<impl Codes>], start: usize, len: usize) -> io::Result<Vec<u16>> {
    let mut codes = Vec::with_capacity(len * slab.len());
    for level in slab {
        codes.extend_from_slice(&level.codes.get(start..start + len)?);
    }
    Ok(codes)
}

pub(crate) fn tier_shape(grid: &Grid, tier: usize) -> [usize; 2] {
    grid.shape().map(|points| points.div_ceil(1 << tier))
}

impl Tiles {
    pub fn new(plane: Plane, grid: &Grid, precision: Precision) -> Self {
        assert_eq!(plane.values.len(), grid.point_count(), "a plane does not fit its grid");
        let scale = Scale::fit(&plane, precision);
        let full =
            scale.map_or_else(|| vec![MISSING_CODE; grid.point_count()], |scale| scale.encode(&plane.values));
        drop(plane);
        let shapes = (0..tier_count(grid)).map(|tier| tier_shape(grid, tier));
        let mut codes = Vec::with_capacity(shapes.clone().map(|[nx, ny]| nx * ny).sum());
        let (mut thinned, mut width) = (None::<Vec<u16>>, 0);
        for (tier, [nx, ny]) in shapes.enumerate() {
            if tier > 0 && grid.row_lengths.is_some() {
                let code = |column| {
                    grid.thinned_from(1 << tier, column)
                        .map_or(MISSING_CODE, |[i, j]| full[j * grid.x.count() + i])
                };
                thinned = Some((0..ny).flat_map(|j| (0..nx).map(move |i| [i, j])).map(code).collect());
            } else if tier > 0 {
                thinned = Some(halved(thinned.as_ref().unwrap_or(&full), width));
            }
            width = nx;
            for band in thinned.as_ref().unwrap_or(&full).chunks(nx * BRICK_SHAPE[1]) {
                for x in (0..nx).step_by(BRICK_SHAPE[0]) {
                    for row in band.chunks_exact(nx) {
                        // A copy of a constant length is no call.
                        match row[x..].first_chunk::<{ BRICK_SHAPE[0] }>() {
                            Some(whole) => codes.extend_from_slice(whole),
                            None => codes.extend_from_slice(&row[x..]),
                        }
                    }
                }
            }
        }
        Self { scale, codes }
    }

    /// With its codes where `put` puts them.
    pub fn moved<C>(self, put: impl FnOnce(Vec<u16>) -> io::Result<C>) -> io::Result<Tiles<C>> {
        Ok(Tiles { scale: self.scale, codes: put(self.codes)? })
    }
}

/// Every other row and column.
fn halved(codes: &[u16], width: usize) -> Vec<u16> {
    let mut kept = Vec::with_capacity(codes.len().div_ceil(2 * width) * width.div_ceil(2));
    vectorised(
        #[inline(always)]
        || {
            for row in codes.chunks_exact(width).step_by(2) {
                let (pairs, last) = row.as_chunks::<2>();
                kept.extend(pairs.iter().map(|pair| pair[0]));
                kept.extend_from_slice(last);
            }
        },
    );
    kept
}
