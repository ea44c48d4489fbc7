//! The numbers in a section, addressed as the WMO's manual does: by octets counted from 1.

use std::ops::RangeInclusive;

use crate::Error;

/// Octets past the end read as absent, so callers first state how many they need.
#[derive(Clone, Copy)]
pub struct Octets<'a>(pub &'a [u8]);

impl<'a> Octets<'a> {
    pub fn require(self, len: usize, what: &str) -> Result<Self, Error> {
        if self.0.len() < len {
            return Err(Error::Damaged(format!("its {what} has {} octets, and needs {len}", self.0.len())));
        }
        Ok(self)
    }

    /// The same, but with octet `count + 1` first.
    pub fn skip(self, count: usize) -> Self {
        Self(self.0.get(count..).unwrap_or_default())
    }

    pub fn byte(self, octet: usize) -> u8 {
        self.unsigned(octet..=octet) as u8
    }

    pub fn unsigned(self, octets: RangeInclusive<usize>) -> u64 {
        let bytes = self.0.get(octets.start() - 1..*octets.end()).unwrap_or_default();
        bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    /// GRIB keeps a sign and a magnitude, not a complement.
    pub fn signed(self, octets: RangeInclusive<usize>) -> i64 {
        let sign = 1 << (8 * octets.clone().count() - 1);
        let number = self.unsigned(octets);
        if number & sign == 0 { number as i64 } else { -((number ^ sign) as i64) }
    }

    /// `None` where all bits are set, which means "missing".
    pub fn given(self, octets: RangeInclusive<usize>) -> Option<u64> {
        let missing = u64::MAX >> (64 - 8 * octets.clone().count());
        Some(self.unsigned(octets)).filter(|&number| number != missing)
    }

    pub fn ieee(self, first: usize) -> f64 {
        f32::from_bits(self.unsigned(first..=first + 3) as u32).into()
    }

    /// An IBM hexadecimal float, as in GRIB1.
    pub fn ibm(self, first: usize) -> f64 {
        let (head, fraction) = (self.byte(first), self.unsigned(first + 1..=first + 3) as f64);
        let magnitude = fraction * 16f64.powi(i32::from(head & 0x7f) - 70);
        if head & 0x80 == 0 { magnitude } else { -magnitude }
    }
}
