//! Complex packing (templates 5.2 and 5.3): groups of values, each with its own least value and width.

use super::{Scale, bits::Bits, too_short};
use crate::{Error, grib::octets::Octets};

pub struct Complex {
    reference_bits: u32,
    /// How many of the highest numbers of each width mean "missing".
    missing_codes: u32,
    group_count: usize,
    least_width: u32,
    width_bits: u32,
    least_length: u64,
    length_step: u64,
    last_length: u64,
    length_bits: u32,
    /// How often the values were differenced before packing.
    order: usize,
    /// The octets of each number that the differences start from.
    start_octets: usize,
}

impl Complex {
    pub fn new(section: Octets, differenced: bool) -> Result<Self, Error> {
        let octet = |number| u32::from(section.byte(number));
        let complex = Self {
            reference_bits: octet(20),
            missing_codes: octet(23),
            group_count: section.unsigned(32..=35) as usize,
            least_width: octet(36),
            width_bits: octet(37),
            least_length: section.unsigned(38..=41),
            length_step: octet(42).into(),
            last_length: section.unsigned(43..=46),
            length_bits: octet(47),
            order: if differenced { octet(48) as usize } else { 0 },
            start_octets: if differenced { octet(49) as usize } else { 0 },
        };
        let widest = complex.reference_bits.max(complex.width_bits).max(complex.length_bits);
        if widest > Bits::MAX_WIDTH
            || complex.missing_codes > 2
            || complex.order > 2
            || complex.start_octets > 8
        {
            return Err(impossible());
        }
        Ok(complex)
    }

    pub fn unpack(&self, data: &[u8], count: usize, scale: Scale) -> Result<Vec<f32>, Error> {
        if self.group_count > count {
            return Err(impossible());
        }
        let (mut sums, groups) = Sums::new(self.order, self.start_octets, data)?;
        let mut stream = Bits::new(groups);
        let references = stream.list(self.reference_bits, self.group_count)?;
        let widths = stream.list(self.width_bits, self.group_count)?;
        let lengths = stream.list(self.length_bits, self.group_count)?;

        let is_missing =
            |number: u32, width: u32| (1 << width) - 1 - u64::from(number) < self.missing_codes.into();
        let mut values = Vec::with_capacity(count);
        for (group, &reference) in references.iter().enumerate() {
            let width = widths[group].saturating_add(self.least_width);
            let length = if group + 1 == self.group_count {
                self.last_length
            } else {
                self.least_length + self.length_step * u64::from(lengths[group])
            };
            if width > Bits::MAX_WIDTH || length > (count - values.len()) as u64 {
                return Err(impossible());
            }
            let all_missing = width == 0 && is_missing(reference, self.reference_bits);
            values.extend((0..length).map(|_| {
                let number = stream.read(width);
                if all_missing || (width > 0 && is_missing(number, width)) {
                    f32::NAN
                } else {
                    scale.value(sums.next(i64::from(reference) + i64::from(number)) as f64)
                }
            }));
        }
        stream.check()?;
        Ok(values)
    }
}

fn impossible() -> Error {
    Error::Damaged("its groups of packed values are impossible".into())
}

/// Undoes spatial differencing, which passes over missing values.
struct Sums {
    order: usize,
    /// The first values are given whole.
    starts: std::vec::IntoIter<i64>,
    least_difference: i64,
    last: [i64; 2],
}

impl Sums {
    /// Also gives the data that follow its own.
    fn new(order: usize, octets: usize, data: &[u8]) -> Result<(Self, &[u8]), Error> {
        let (own, rest) =
            data.split_at_checked(if order == 0 { 0 } else { (order + 1) * octets }).ok_or_else(too_short)?;
        let number = |index: usize| index * octets + 1..=(index + 1) * octets;
        let starts: Vec<i64> = (0..order).map(|index| Octets(own).unsigned(number(index)) as i64).collect();
        let least_difference = if own.is_empty() { 0 } else { Octets(own).signed(number(order)) };
        Ok((Self { order, starts: starts.into_iter(), least_difference, last: [0; 2] }, rest))
    }

    #[inline(always)]
    fn next(&mut self, packed: i64) -> i64 {
        let [before, last] = self.last;
        let predicted = match self.order {
            0 => 0,
            1 => last,
            _ => last.wrapping_add(last.wrapping_sub(before)),
        };
        let value =
            self.starts.next().unwrap_or(predicted.wrapping_add(packed.wrapping_add(self.least_difference)));
        self.last = [last, value];
        value
    }
}
