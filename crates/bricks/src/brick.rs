//! A brick and its codec: differences along the axes, byte planes, deflate.

use crate::{Kind, Stored};

/// Columns, rows and levels. Bricks at an array's far edges are smaller.
pub const BRICK_SHAPE: [usize; 3] = [64, 64, 16];
pub const MISSING_CODE: u16 = u16::MAX;
pub const NO_ECHO_CODE: u16 = MISSING_CODE - 1;
/// The least code that is no value.
pub const RANGE_FOLDED_CODE: u16 = MISSING_CODE - 2;

const MAGIC: [u8; 4] = *b"SKYB";

/// How many bricks an array of `shape` has along each axis.
pub fn brick_counts(shape: [usize; 3]) -> [usize; 3] {
    std::array::from_fn(|axis| shape[axis].div_ceil(BRICK_SHAPE[axis]))
}

/// The shape of the brick that is number `at` along each axis of an array of `shape`.
pub fn brick_shape(shape: [usize; 3], at: [usize; 3]) -> [usize; 3] {
    std::array::from_fn(|axis| BRICK_SHAPE[axis].min(shape[axis] - at[axis] * BRICK_SHAPE[axis]))
}

/// The least and greatest of the codes that are values, if any is.
#[inline]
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

impl Stored for Brick {
    const KIND: Kind = Kind::Brick;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let Some(([nx, ny, nz, axes], body)) = bytes.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk)
        else {
            return Err("it does not start as a brick does".into());
        };
        let shape = [nx, ny, nz].map(|&side| usize::from(side));
        if *axes > 0b111 || shape.iter().zip(BRICK_SHAPE).any(|(side, most)| !(1..=most).contains(side)) {
            return Err("its header is impossible".into());
        }
        let count: usize = shape.iter().product();
        let planes = miniz_oxide::inflate::decompress_to_vec_with_limit(body, 2 * count).unwrap_or_default();
        if planes.len() != 2 * count {
            return Err("it does not unpack to its stated size".into());
        }
        let (low, high) = planes.split_at(count);
        let unfold = |folded: u16| (folded >> 1) ^ (folded & 1).wrapping_neg();
        let mut codes: Vec<u16> =
            low.iter().zip(high).map(|(&low, &high)| unfold(u16::from_le_bytes([low, high]))).collect();
        for (axis, (stride, run)) in strides(shape).into_iter().enumerate() {
            if axes >> axis & 1 == 1 {
                codes.chunks_exact_mut(run).for_each(|run| accumulate(run, stride));
            }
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

#[cfg(feature = "write")]
impl Brick {
    pub fn encode(&self) -> Vec<u8> {
        let axes = self.best_axes();
        let residuals = residuals(&self.codes, self.shape, axes);
        let plane = |shift: u32| residuals.iter().map(|&residual| (fold(residual) >> shift) as u8).collect();
        let [low, high]: [Vec<u8>; 2] = [plane(0), plane(8)];
        let mut bytes = [&MAGIC[..], &self.shape.map(|side| side as u8), &[axes]].concat();
        crate::deflate::deflate(&[&low, &high], &mut bytes);
        bytes
    }

    /// No predictor wins on all fields. The bit lengths of a few rows' residuals rank them as the
    /// whole brick's deflated size would.
    fn best_axes(&self) -> u8 {
        const ROWS_BETWEEN_PAIRS: usize = 32;
        let [nx, ny, nz] = self.shape;
        if ny < 2 {
            return 0b101;
        }
        let pair = |j: usize| {
            let rows = self.codes.chunks_exact(nx * ny).map(|level| &level[j * nx..][..2 * nx]);
            rows.collect::<Vec<_>>().concat()
        };
        let first = (ny - 2).min(ROWS_BETWEEN_PAIRS) / 2;
        let pairs: Vec<Vec<u16>> = (first..ny - 1).step_by(ROWS_BETWEEN_PAIRS).map(pair).collect();
        let bits = |axes: &u8| -> u32 {
            // Plain codes have no sign, so folding adds a bit that costs nothing.
            let unused = u16::from(*axes == 0);
            let of_pair = |pair: &Vec<u16>| -> u32 {
                let residuals = residuals(pair, [nx, 2, nz], *axes);
                let second_rows = residuals.chunks_exact(nx).skip(1).step_by(2);
                second_rows
                    .map(|row| row.iter().map(|&residual| bit_length(fold(residual) >> unused)).sum::<u32>())
                    .sum()
            };
            pairs.iter().map(of_pair).sum()
        };
        [0b000, 0b001, 0b011, 0b101, 0b111].into_iter().min_by_key(bits).expect("five choices")
    }
}

/// Interleaves the signs, so that small residuals of either have an empty high byte.
#[cfg(feature = "write")]
fn fold(residual: u16) -> u16 {
    (residual << 1) ^ (residual >> 15).wrapping_neg()
}

/// The logarithm of `value + 1` to base 2 in sixteenths, roughly: a float's exponent and next bits.
#[cfg(feature = "write")]
fn bit_length(value: u16) -> u32 {
    ((f32::from(value) + 1.0).to_bits() - 1_f32.to_bits()) >> 19
}

#[cfg(feature = "write")]
fn residuals(codes: &[u16], shape: [usize; 3], axes: u8) -> std::borrow::Cow<'_, [u16]> {
    let chosen = strides(shape).into_iter().enumerate().filter(|(axis, _)| axes >> axis & 1 == 1);
    chosen.fold(codes.into(), |codes, (_, (stride, run))| {
        let mut residuals = Vec::with_capacity(codes.len());
        for run in codes.chunks_exact(run) {
            residuals.extend_from_slice(&run[..stride]);
            residuals.extend(run[stride..].iter().zip(run).map(|(code, before)| code.wrapping_sub(*before)));
        }
        residuals.into()
    })
}
