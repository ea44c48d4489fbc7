//! A brick and its codec: differences along the axes, byte planes, deflate.

use crate::{Kind, Stored};

/// Columns, rows and levels. Bricks at an array's far edges are smaller.
pub const BRICK_SHAPE: [usize; 3] = [64, 64, 16];
pub const MISSING_CODE: u16 = u16::MAX;

const MAGIC: [u8; 4] = *b"SKYB";

/// How many bricks an array of `shape` has along each axis.
pub fn brick_counts(shape: [usize; 3]) -> [usize; 3] {
    std::array::from_fn(|axis| shape[axis].div_ceil(BRICK_SHAPE[axis]))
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
    let (mut previous, rest) = run.split_at_mut(stride);
    for next in rest.chunks_exact_mut(stride) {
        next.iter_mut().zip(&*previous).for_each(|(code, before)| *code = code.wrapping_add(*before));
        previous = next;
    }
}

#[cfg(feature = "write")]
impl Brick {
    pub fn encode(&self) -> Vec<u8> {
        let [along_x, along_y, along_z] = strides(self.shape);
        let x = differences(&self.codes, along_x);
        let xy = differences(&x, along_y);
        let (xz, xyz) = (differences(&x, along_z), differences(&xy, along_z));
        let fold = |residual: u16| (residual << 1) ^ (residual >> 15).wrapping_neg();
        // No predictor wins on all fields. The residuals' bit lengths rank them as deflate would.
        let bits = |residuals: &[u16]| {
            residuals.iter().step_by(7).map(|&r| 16 - fold(r).leading_zeros()).sum::<u32>()
        };
        let choices = [(0b000, &self.codes), (0b001, &x), (0b011, &xy), (0b101, &xz), (0b111, &xyz)];
        let (axes, residuals) =
            choices.into_iter().min_by_key(|(_, residuals)| bits(residuals)).expect("five choices");

        let plane = |shift: u32| residuals.iter().map(move |&residual| (fold(residual) >> shift) as u8);
        let planes: Vec<u8> = plane(0).chain(plane(8)).collect();
        let body = miniz_oxide::deflate::compress_to_vec(&planes, 1);
        [&MAGIC[..], &self.shape.map(|side| side as u8), &[axes], &body].concat()
    }
}

#[cfg(feature = "write")]
fn differences(codes: &[u16], (stride, run): (usize, usize)) -> Vec<u16> {
    let mut residuals = Vec::with_capacity(codes.len());
    for run in codes.chunks_exact(run) {
        residuals.extend_from_slice(&run[..stride]);
        residuals.extend(run[stride..].iter().zip(run).map(|(code, before)| code.wrapping_sub(*before)));
    }
    residuals
}
