//! Numbers of any width in a stream of bits, most significant first.

use super::too_short;
use crate::Error;

/// Reads zeros past the end, so that inner loops need no checks; [`Self::check`] then tells.
pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub const MAX_WIDTH: u32 = 32;
    /// This many bits of a word are valid wherever it starts.
    const WORD: usize = 56;

    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline(always)]
    fn word_at(&self, position: usize) -> u64 {
        let start = position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(|bytes| bytes.try_into().ok()) {
            Some(bytes) => u64::from_be_bytes(bytes),
            None => self.last_word(start),
        };
        word << (position % 8)
    }

    #[cold]
    fn last_word(&self, start: usize) -> u64 {
        u64::from_be_bytes(std::array::from_fn(|index| self.bytes.get(start + index).copied().unwrap_or(0)))
    }

    #[inline(always)]
    pub fn read(&mut self, width: u32) -> u32 {
        let mut number = [0];
        self.append_to_each(width, &mut number);
        number[0]
    }

    /// Shifts each of `numbers` up, and puts the next `width` bits below.
    #[inline(always)]
    pub fn append_to_each(&mut self, width: u32, numbers: &mut [u32]) {
        let mut position = self.position;
        for number in numbers {
            *number = (u64::from(*number) << width | self.word_at(position) >> 32 >> (32 - width)) as u32;
            position += width as usize;
        }
        self.position = position;
    }

    /// `count` numbers, after which reading goes on at a whole byte.
    pub fn list(&mut self, width: u32, count: usize) -> Result<Vec<u32>, Error> {
        if self.position as u64 + u64::from(width) * count as u64 > 8 * self.bytes.len() as u64 {
            return Err(too_short());
        }
        let mut numbers = vec![0; count];
        self.append_to_each(width, &mut numbers);
        self.align();
        Ok(numbers)
    }

    /// Fills `numbers` with the counts of zeros before each of the next ones.
    #[inline(always)]
    pub fn read_unary(&mut self, numbers: &mut [u32]) -> Result<(), Error> {
        // In a reversed word the next one is the lowest, and clearing that takes a single cycle.
        let reversed_at = |start| self.word_at(start).reverse_bits() & ((1 << Self::WORD) - 1);
        let (mut position, mut word_start) = (self.position, self.position);
        let mut word = reversed_at(word_start);
        for number in numbers {
            while word == 0 {
                word_start += Self::WORD;
                if word_start / 8 >= self.bytes.len() {
                    return Err(too_short());
                }
                word = reversed_at(word_start);
            }
            let one = word_start + word.trailing_zeros() as usize;
            (*number, position) = ((one - position) as u32, one + 1);
            word &= word - 1;
        }
        self.position = position;
        Ok(())
    }

    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(8);
    }

    /// Fails if reading has gone past the end.
    pub fn check(&self) -> Result<(), Error> {
        if self.position.div_ceil(8) > self.bytes.len() { Err(too_short()) } else { Ok(()) }
    }
}
