//! Adaptive Rice coding, after CCSDS 121.0-B-3, "Lossless Data Compression" (template 5.42).
//!
//! It is written out here because the binding to libaec needs CMake and libclang to build, and the
//! one Rust crate is several times slower, on the packing that most large files have.
//!
//! Samples come in blocks, each coded in the way that suits it. An interval of blocks starts with a
//! plain sample, and each later one is a difference from the one before.

use super::{bits::Bits, unread_packing};
use crate::{Error, grib::octets::Octets};

const SIGNED: u8 = 1;
const DIFFERENCED: u8 = 8;
const RESTRICTED: u8 = 16;
const PADDED: u8 = 32;

/// Runs of zero blocks end with their segment of this many blocks.
const SEGMENT: usize = 64;

pub struct Ccsds {
    bits: u32,
    flags: u8,
    block_len: usize,
    interval_blocks: usize,
}

impl Ccsds {
    pub fn new(section: Octets) -> Result<Self, Error> {
        let (bits, flags) = (u32::from(section.byte(20)), section.byte(22));
        let (block_len, interval_blocks) =
            (usize::from(section.byte(23)), section.unsigned(24..=25) as usize);
        if flags & SIGNED != 0 {
            return Err(unread_packing("CCSDS packing of signed numbers"));
        }
        if bits > Bits::MAX_WIDTH || block_len == 0 || block_len % 2 != 0 || interval_blocks == 0 {
            return Err(Error::Damaged("its CCSDS parameters are impossible".into()));
        }
        Ok(Self { bits, flags, block_len, interval_blocks })
    }

    pub fn unpack(&self, data: &[u8], count: usize) -> Result<Vec<u32>, Error> {
        let (mut stream, mut samples) = (Bits::new(data), vec![0; count.next_multiple_of(self.block_len)]);
        for interval in samples.chunks_mut(self.block_len * self.interval_blocks) {
            let mut block = 0;
            while block * self.block_len < interval.len() {
                block += self.read_block(
                    &mut stream,
                    &mut interval[block * self.block_len..][..self.block_len],
                    block,
                )?;
            }
            stream.check()?;
            if self.flags & DIFFERENCED != 0 {
                undo_differences(interval, u32::MAX >> (32 - self.bits));
            }
            if self.flags & PADDED != 0 {
                stream.align();
            }
        }
        samples.truncate(count);
        Ok(samples)
    }

    fn option_width(&self) -> u32 {
        match (self.bits, self.flags & RESTRICTED != 0) {
            (..=2, true) => 1,
            (..=4, true) => 2,
            (..=8, _) => 3,
            (..=16, _) => 4,
            _ => 5,
        }
    }

    /// Fills the zeroed `block`, which is number `index` of its interval. Gives how many blocks were coded.
    #[inline(always)]
    fn read_block(&self, stream: &mut Bits, block: &mut [u32], index: usize) -> Result<usize, Error> {
        let option = stream.read(self.option_width());
        if option == (1 << self.option_width()) - 1 {
            stream.append_to_each(self.bits, block);
            return Ok(1);
        }
        let in_pairs = option == 0 && stream.read(1) == 1;
        let (plain, coded) = block.split_at_mut(usize::from(index == 0 && self.flags & DIFFERENCED != 0));
        stream.append_to_each(self.bits, plain);
        if option > 0 {
            stream.read_unary(coded)?;
            stream.append_to_each(option - 1, coded);
            return Ok(1);
        }
        let mut code = [0];
        if !in_pairs {
            stream.read_unary(&mut code)?;
            return Ok(match code[0] as usize {
                zeros @ ..4 => zeros + 1,
                4 => SEGMENT - index % SEGMENT,
                zeros @ ..=SEGMENT => zeros,
                _ => return Err(Error::Damaged("its CCSDS stream has an impossible run of zeros".into())),
            });
        }
        // One code counts along the diagonals of the plane of pairs. A plain sample takes the first place.
        for pair in coded.rchunks_mut(2).rev() {
            stream.read_unary(&mut code)?;
            let code = u64::from(code[0]);
            let sum = ((8 * code + 1).isqrt() - 1) / 2;
            let second = code - sum * (sum + 1) / 2;
            pair.copy_from_slice(&[(sum - second) as u32, second as u32][2 - pair.len()..]);
        }
        Ok(1)
    }
}

/// Differences alternate in sign while both signs stay within 0 to `most`, and then go on one way.
fn undo_differences(interval: &mut [u32], most: u32) {
    let Some((&mut mut previous, rest)) = interval.split_first_mut() else { return };
    for sample in rest {
        let (code, headroom) = (*sample, most.wrapping_sub(previous));
        let size = (code >> 1) + (code & 1);
        previous = if size <= previous && size <= headroom {
            previous.wrapping_add((code >> 1) ^ (code & 1).wrapping_neg())
        } else {
            std::hint::cold_path();
            if previous < headroom { code } else { most.wrapping_sub(code) }
        };
        *sample = previous;
    }
}
