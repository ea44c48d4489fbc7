//! Splits a brick's residuals into their low bits, which are noise and are stored as they are, and
//! small quotients, up to four to a byte. Deflate takes its time by the byte, and sees only those.

use crate::{
    deflate::deflate,
    encode::bit_length,
    join::{GROUP, QUOTIENT_BITS},
    vectorised,
};

type Group = [u16; GROUP];

/// Appends all that follows a brick's header.
pub fn write_groups(groups: &[Group], output: &mut Vec<u8>) {
    let Parts { kinds, quotients: [twos, fours, eights], escapes: [low, high], raw } = vectorised(
        #[inline(always)]
        || Parts::of(groups),
    );
    for part in [kinds, twos, fours, eights, low, high] {
        let stream = if part.is_empty() { part } else { deflate(&part) };
        output.extend((stream.len() as u32).to_le_bytes());
        output.extend(stream);
    }
    output.extend(raw);
}

#[derive(Default)]
struct Parts {
    kinds: Vec<u8>,
    /// For each of [`QUOTIENT_BITS`].
    quotients: [Vec<u8>; 3],
    /// The low and the high bytes of the quotients that do not fit.
    escapes: [Vec<u8>; 2],
    raw: Vec<u8>,
}

impl Parts {
    #[inline(always)]
    fn of(groups: &[Group]) -> Self {
        let is_noisy = low_bits_are_noise(groups);
        let mut parts = Self::default();
        for group in groups {
            if is_zero(group) {
                parts.kinds.push(0);
                continue;
            }
            let noise = if is_noisy { noise_bits(group) } else { None };
            let bits = noise.unwrap_or(0);
            // The narrowest quotients that mostly fit. Even noise loses little by two more raw bits.
            let is_added = (noise.is_some() && parts.push::<0>(group, bits + 2, GROUP / 16))
                || parts.push::<1>(group, bits, GROUP * 3 / 8);
            if !is_added {
                parts.push::<2>(group, bits, GROUP);
            }
        }
        parts
    }

    /// Adds the group with `QUOTIENT_BITS[WIDTH]`, and says so, unless too many quotients would not fit.
    #[inline(always)]
    fn push<const WIDTH: usize>(&mut self, group: &Group, raw_bits: u8, most_escapes: usize) -> bool {
        let bits = QUOTIENT_BITS[WIDTH];
        let escape = u8::MAX >> (8 - bits);
        let quotients = bytes_of(group, |number| (number >> raw_bits).min(escape.into()) as u8);
        let flags = bytes_of(&quotients, |quotient| u8::from(quotient == escape));
        if usize::from(flags.iter().sum::<u8>()) > most_escapes {
            return false;
        }
        self.kinds.push(bits << 4 | raw_bits);
        push_bits(&mut self.quotients[WIDTH], &quotients, bits);
        if raw_bits > 0 {
            let mask = u8::MAX >> (8 - raw_bits);
            push_bits(&mut self.raw, &bytes_of(group, |number| number as u8 & mask), raw_bits);
        }
        // A bit for each, since a branch for each would be mispredicted. The product gathers eight.
        let mut escaped = 0_u128;
        for (at, &eight) in flags.as_chunks().0.iter().enumerate() {
            escaped |=
                u128::from(u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * at);
        }
        while escaped != 0 {
            let bytes = (group[escaped.trailing_zeros() as usize] >> raw_bits).to_le_bytes();
            self.escapes.iter_mut().zip(bytes).for_each(|(plane, byte)| plane.push(byte));
            escaped &= escaped - 1;
        }
        true
    }
}

#[inline(always)]
fn bytes_of<T: Copy>(group: &[T; GROUP], change: impl Fn(T) -> u8) -> [u8; GROUP] {
    let mut bytes = [0; GROUP];
    bytes.iter_mut().zip(group).for_each(|(byte, &number)| *byte = change(number));
    bytes
}

/// Closes the gaps between 8 fields of `bits` at a time: within pairs, then fours, then all.
#[inline(always)]
fn push_bits(output: &mut Vec<u8>, fields: &[u8; GROUP], bits: u8) {
    const LOWER_HALVES: [u64; 3] = [0x00ff_00ff_00ff_00ff, 0x0000_ffff_0000_ffff, 0xffff_ffff];
    let (mut words, gap) = ([0; GROUP / 8], 8 - bits);
    for (word, &bytes) in words.iter_mut().zip(fields.as_chunks().0) {
        *word = u64::from_le_bytes(bytes);
        for (step, lower) in LOWER_HALVES.into_iter().enumerate() {
            *word = (*word & lower) | ((*word & !lower) >> (gap << step));
        }
    }
    // Copies of constant lengths are no calls.
    let (start, bits) = (output.len(), usize::from(bits));
    output.extend_from_slice(&[0; GROUP]);
    for (at, word) in words.into_iter().enumerate() {
        output[start + at * bits..][..8].copy_from_slice(&word.to_le_bytes());
    }
    output.truncate(start + words.len() * bits);
}

#[inline(always)]
fn is_zero(group: &Group) -> bool {
    group.iter().fold(0, |any, number| any | number) == 0
}

/// The most low bits, up to 6, that leave few quotients zero; `None` if many numbers are zero
/// themselves. Unlike a mean, this is not misled by the jumps at the edge of an echo or a hole.
#[inline(always)]
fn noise_bits(group: &Group) -> Option<u8> {
    const MOST_ZEROS: u8 = GROUP as u8 / 4;
    let (bytes, mut choices) = (bytes_of(group, |number| number.min(255) as u8), 0);
    // A bisection for how many of the counts from 0 up will do.
    for step in [4, 2, 1] {
        let limit = 1 << (choices + step - 1);
        let zeros: u8 = bytes.iter().map(|&byte| u8::from(byte < limit)).sum();
        choices += step * u8::from(zeros <= MOST_ZEROS);
    }
    choices.checked_sub(1)
}

/// They are not where a source was rounded to a step that it does not state: only some residuals
/// occur then, which deflate finds in whole bytes. This compares a sample's low bytes both ways.
#[inline(always)]
fn low_bits_are_noise(groups: &[Group]) -> bool {
    const SAMPLED_GROUPS: usize = 16;
    /// Costs are in sixteenths of a bit. A small sample flatters whole bytes, and they take longer.
    const LEAST_GAIN_A_NUMBER: u32 = 14;
    let (mut whole, mut quotients, mut raw_cost) = ([0; 256], [0; 256], 0);
    // An odd step does not meet the same row of every level.
    for group in groups.iter().step_by((groups.len() / SAMPLED_GROUPS) | 1).filter(|group| !is_zero(group)) {
        let bits = noise_bits(group).unwrap_or(0);
        for number in group {
            whole[usize::from(number & 255)] += 1;
            quotients[usize::from((number & 255) >> bits)] += 1;
        }
        raw_cost += GROUP as u32 * 16 * u32::from(bits);
    }
    let count: u16 = whole.iter().sum();
    let cost = |counts: [u16; 256]| -> u32 {
        let log = |count: u16| bit_length(count.saturating_sub(1));
        counts.iter().map(|&alike| u32::from(alike) * (log(count) - log(alike))).sum()
    };
    raw_cost + cost(quotients) <= cost(whole) + LEAST_GAIN_A_NUMBER * u32::from(count)
}
