//! A brick and its decoding: a header, and sums of residuals along the axes.

use crate::{
    Kind, Stored,
    join::{read_groups, read_planes},
};

/// Columns, rows and levels. Bricks at an array's far edges are smaller.
pub const BRICK_SHAPE: [usize; 3] = [64, 64, 16];
pub const MISSING_CODE: u16 = u16::MAX;
pub const NO_ECHO_CODE: u16 = MISSING_CODE - 1;
/// The least code that is no value.
pub const RANGE_FOLDED_CODE: u16 = MISSING_CODE - 2;

pub(crate) const MAGIC: [u8; 4] = *b"SKY2";
const VERSION_1_MAGIC: [u8; 4] = *b"SKYB";

/// How many bricks an array of `shape` has along each axis.
pub fn brick_counts(shape: [usize; 3]) -> [usize; 3] {
    std::array::from_fn(|axis| shape[axis].div_ceil(BRICK_SHAPE[axis]))
}

/// The shape of the brick that is number `at` along each axis of an array of `shape`.
pub fn brick_shape(shape: [usize; 3], at: [usize; 3]) -> [usize; 3] {
    std::array::from_fn(|axis| BRICK_SHAPE[axis].min(shape[axis] - at[axis] * BRICK_SHAPE[axis]))
}

/// The least and greatest of the codes that are values, if any is.
#[inline(always)]
pub fn code_range(codes: &[u16]) -> Option<[u16; 2]> {
    // Adding this wraps the codes that are no value round to the bottom.
    const SHIFT: u16 = RANGE_FOLDED_CODE.wrapping_neg();
    let high = codes.iter().map(|code| code.wrapping_add(SHIFT)).fold(0, u16::max).checked_sub(SHIFT)?;
    Some([codes.iter().copied().fold(MISSING_CODE, u16::min), high])
}

/// Quantised values, x fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Brick {
    pub shape: [usize; 3],
    pub codes: Vec<u16>,
}

/// For each axis: the distance between neighbours, and the length of a run that they stay inside.
fn strides([nx, ny, nz]: [usize; 3]) -> [(usize, usize); 3] {
    [(1, nx), (nx, nx * ny), (nx * ny, nx * ny * nz)]
}

impl Brick {
    /// All of the decoding that can fail. It gives the shape, the predictor's byte and the residuals.
    pub fn unpack(bytes: &[u8]) -> Result<([usize; 3], u8, Vec<u16>), String> {
        let is_version_1 = bytes.starts_with(&VERSION_1_MAGIC);
        let header = bytes.split_first_chunk().filter(|_| is_version_1 || bytes.starts_with(&MAGIC));
        let Some((&[_, _, _, _, nx, ny, nz, predictor], body)) = header else {
            return Err("it does not start as a brick does".into());
        };
        let shape = [nx, ny, nz].map(usize::from);
        let unused_bits = predictor & if is_version_1 { 0b1111_1000 } else { 0b1000 };
        if unused_bits != 0 || shape.iter().zip(BRICK_SHAPE).any(|(side, most)| !(1..=most).contains(side)) {
            return Err("its header is impossible".into());
        }
        let count = shape.iter().product();
        let residuals = if is_version_1 {
            read_planes(body, count)
        } else {
            read_groups(body, count, predictor & 0b111 != 0)
        };
        Ok((shape, predictor, residuals.ok_or("it does not unpack to its stated size")?))
    }
}

impl Stored for Brick {
    const KIND: Kind = Kind::Brick;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let (shape, predictor, mut codes) = Self::unpack(bytes)?;
        for (axis, (stride, run)) in strides(shape).into_iter().enumerate() {
            if predictor >> axis & 1 == 1 {
                codes.chunks_exact_mut(run).for_each(|run| accumulate(run, stride));
            }
        }
        if let rotation @ 1.. = u32::from(predictor >> 4) {
            codes.iter_mut().for_each(|code| *code = code.rotate_left(rotation));
        }
        Ok(Self { shape, codes })
    }

    fn memory(&self) -> usize {
        size_of_val(self.codes.as_slice())
    }
}

fn accumulate(run: &mut [u16], stride: usize) {
    if stride == 1 {
        let mut sum = 0_u16;
        for code in run {
            sum = sum.wrapping_add(*code);
            *code = sum;
        }
        return;
    }
    let (mut previous, rest) = run.split_at_mut(stride);
    for next in rest.chunks_exact_mut(stride) {
        next.iter_mut().zip(&*previous).for_each(|(code, before)| *code = code.wrapping_add(*before));
        previous = next;
    }
}
