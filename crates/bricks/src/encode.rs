//! The reverse of a [`Brick`]'s decoding.

use crate::{
    BRICK_SHAPE, Brick, RANGE_FOLDED_CODE, brick::MAGIC, join::GROUP, split::write_groups, vectorised,
};

/// No predictor wins on all fields.
const PREDICTORS: [u8; 5] = [0b000, 0b001, 0b011, 0b101, 0b111];

impl Brick {
    pub fn encode(&self) -> Vec<u8> {
        // Buffers of one size, since an allocator sets memory aside for each size that it meets.
        let most: usize = BRICK_SHAPE.iter().product();
        let (mut numbers, mut bytes) = (Vec::with_capacity(most), Vec::with_capacity(2 * most));
        let predictor = vectorised(
            #[inline(always)]
            || {
                let rotation = self.rotation();
                let axes = self.best_axes(rotation);
                let mut residuals = Residuals::new(self, rotation, self.shape[1]);
                for z in 0..self.shape[2] {
                    numbers.extend(residuals.of(axes, 0, z).iter().map(|&residual| fold(axes, residual)));
                }
                rotation << 4 | axes
            },
        );
        numbers.resize(numbers.len().next_multiple_of(GROUP), 0);
        bytes.extend(MAGIC.into_iter().chain(self.shape.map(|side| side as u8)).chain([predictor]));
        write_groups(numbers.as_chunks().0, &mut bytes);
        bytes
    }

    /// How many low bits are zero in nearly all codes, as they are in a rounded coarse tier.
    #[inline(always)]
    fn rotation(&self) -> u8 {
        const CODES_BETWEEN_SAMPLES: usize = 61;
        let sample = self.codes.iter().copied().step_by(CODES_BETWEEN_SAMPLES);
        let sample: Vec<u16> = sample.filter(|code| (1..RANGE_FOLDED_CODE).contains(code)).collect();
        let with_bit_below = |bit: u8| sample.iter().filter(|&code| code << (16 - bit) != 0).count();
        (1..16).take_while(|&bit| 16 * with_bit_below(bit) < sample.len()).count() as u8
    }

    /// The bit lengths of a few rows' residuals rank the predictors as the whole brick's size would.
    #[inline(always)]
    fn best_axes(&self, rotation: u8) -> u8 {
        const ROWS_BETWEEN_PAIRS: usize = 32;
        let [nx, ny, nz] = self.shape;
        if ny < 2 {
            return 0b101;
        }
        let (mut residuals, mut best) = (Residuals::new(self, rotation, 2), (u32::MAX, 0));
        for axes in PREDICTORS {
            let mut bits = 0;
            for row in ((ny - 2).min(ROWS_BETWEEN_PAIRS) / 2..ny - 1).step_by(ROWS_BETWEEN_PAIRS) {
                for z in 0..nz {
                    for &residual in &residuals.of(axes, row, z)[nx..] {
                        bits += bit_length(fold(axes, residual));
                    }
                }
            }
            best = best.min((bits, axes));
        }
        best.1
    }
}

/// Differences a band of rows of one level at a time, which stays in the fastest cache.
struct Residuals<'a> {
    brick: &'a Brick,
    rotation: u32,
    len: usize,
    /// After a row of zeros.
    upward: [u16; BRICK_SHAPE[0] * (BRICK_SHAPE[1] + 1)],
    /// After one zero.
    along_y: [u16; BRICK_SHAPE[0] * BRICK_SHAPE[1] + 1],
    along_x: [u16; BRICK_SHAPE[0] * BRICK_SHAPE[1]],
}

impl<'a> Residuals<'a> {
    #[inline(always)]
    fn new(brick: &'a Brick, rotation: u8, rows: usize) -> Self {
        Self {
            brick,
            rotation: rotation.into(),
            len: rows * brick.shape[0],
            upward: [0; _],
            along_y: [0; _],
            along_x: [0; _],
        }
    }

    /// Of the band that starts at `row` of level `z`, as if no row came before it.
    #[inline(always)]
    fn of(&mut self, axes: u8, row: usize, z: usize) -> &[u16] {
        let ([nx, ny, _], len) = (self.brick.shape, self.len);
        let band = |z: usize| &self.brick.codes[(z * ny + row) * nx..][..len];
        let (upward, along_y) = (&mut self.upward[..nx + len], &mut self.along_y[..=len]);
        let is_upward = axes & 0b100 != 0 && z > 0;
        subtract(&mut upward[nx..], [band(z), band(z.saturating_sub(1))], self.rotation, is_upward);
        subtract(&mut along_y[1..], [&upward[nx..], upward], 0, axes & 0b010 != 0);
        subtract(&mut self.along_x, [&along_y[1..], along_y], 0, axes & 0b001 != 0);
        for first in (0..len).step_by(nx) {
            self.along_x[first] = along_y[1 + first];
        }
        &self.along_x[..len]
    }
}

#[inline(always)]
fn subtract(differences: &mut [u16], [codes, before]: [&[u16]; 2], rotation: u32, is_wanted: bool) {
    let mask = u16::from(is_wanted).wrapping_neg();
    for (difference, (code, before)) in differences.iter_mut().zip(codes.iter().zip(before)) {
        *difference = code.rotate_right(rotation).wrapping_sub((before & mask).rotate_right(rotation));
    }
}

/// Interleaves the signs, so that small residuals of either are small numbers. Plain codes have none.
#[inline(always)]
fn fold(axes: u8, residual: u16) -> u16 {
    if axes == 0 { residual } else { (residual << 1) ^ (residual >> 15).wrapping_neg() }
}

/// The logarithm of `value + 1` to base 2 in sixteenths, roughly: a float's exponent and next bits.
#[inline(always)]
pub fn bit_length(value: u16) -> u32 {
    ((f32::from(value) + 1.0).to_bits() - 1_f32.to_bits()) >> 19
}
