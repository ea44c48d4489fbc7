//! Puts a brick's residuals together from the parts that follow its header.
//!
//! It works on four 16-bit lanes of a word at a time, because the page's build is not vectorised.

use crate::deflate::inflate;

/// So many residuals in a row are stored alike.
pub const GROUP: usize = 128;
/// The widths that a group's quotients may have.
pub const QUOTIENT_BITS: [u8; 3] = [2, 4, 8];
const MOST_RAW_BITS: u8 = 8;
/// A one in each lane.
const ONES: u64 = 0x0001_0001_0001_0001;

/// The layout of version 1.
pub fn read_planes(body: &[u8], count: usize) -> Option<Vec<u16>> {
    let planes = inflate(body, 2 * count).filter(|planes| planes.len() == 2 * count)?;
    let (low, high) = planes.split_at(count);
    Some(
        low.iter()
            .zip(high)
            .map(|(&low, &high)| unfold(u16::from_le_bytes([low, high]).into()) as u16)
            .collect(),
    )
}

pub fn read_groups(mut body: &[u8], count: usize, is_folded: bool) -> Option<Vec<u16>> {
    let mut part = |most: usize| {
        let (len, rest) = body.split_first_chunk()?;
        let stream;
        (stream, body) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
        if stream.is_empty() { Some(Vec::new()) } else { inflate(stream, most) }
    };
    let groups = count.div_ceil(GROUP);
    let kinds = part(groups).filter(|kinds| kinds.len() == groups)?;
    let stored = GROUP * kinds.iter().filter(|&&kind| kind > 0).count();
    let (twos, fours, eights) = (part(stored / 4)?, part(stored / 2)?, part(stored)?);
    let low = part(stored)?;
    let high = part(low.len()).filter(|high| high.len() == low.len())?;

    let mut quotients = [&twos[..], &fours, &eights];
    let mut escapes = low.iter().zip(&high).map(|(&low, &high)| u16::from_le_bytes([low, high]));
    let mut residuals = vec![0; groups * GROUP];
    for (group, kind) in
        residuals.as_chunks_mut::<GROUP>().0.iter_mut().zip(kinds).filter(|(_, kind)| *kind > 0)
    {
        let (bits, raw_bits) = (kind >> 4, kind & 15);
        let width = QUOTIENT_BITS.iter().position(|&width| width == bits)?;
        let (quotients, raw) = (take_fields(&mut quotients[width], bits)?, take_fields(&mut body, raw_bits)?);
        for ((four, &quotients), &raw) in group.as_chunks_mut().0.iter_mut().zip(&quotients).zip(&raw) {
            let mut word = quotients << raw_bits;
            // Only a quotient of all ones carries.
            let mut escaped = (quotients + ONES) >> bits & ONES;
            while escaped != 0 {
                let lane = escaped.trailing_zeros();
                word = word & !(0xffff << lane) | u64::from(escapes.next()? << raw_bits) << lane;
                escaped &= escaped - 1;
            }
            let word = if is_folded { unfold(word | raw) } else { word | raw };
            *four = [word as u16, (word >> 16) as u16, (word >> 32) as u16, (word >> 48) as u16];
        }
    }
    residuals.truncate(count);
    let is_used_up = quotients.iter().chain([&body]).all(|rest| rest.is_empty()) && escapes.next().is_none();
    is_used_up.then_some(residuals)
}

/// A group's fields of `bits` from the start of `source`, each in a lane.
fn take_fields(source: &mut &[u8], bits: u8) -> Option<[u64; GROUP / 4]> {
    let (bits, mut words) = (usize::from(bits), [0; _]);
    if bits == 0 {
        return Some(words);
    }
    // With room behind them, any eight fields are one load.
    let mut padded = [0; GROUP / 8 * MOST_RAW_BITS as usize];
    padded.get_mut(..GROUP / 8 * bits)?.copy_from_slice(source.split_off(..GROUP / 8 * bits)?);
    let (pair, firsts) = ((1 << (2 * bits)) - 1, ((1 << bits) - 1) * 0x1_0000_0001);
    let spread = |four: u64| {
        let pairs = four & pair | (four >> (2 * bits) & pair) << 32;
        pairs & firsts | (pairs >> bits & firsts) << 16
    };
    for (at, words) in words.as_chunks_mut().0.iter_mut().enumerate() {
        let eight = u64::from_le_bytes(*padded[at * bits..].first_chunk()?);
        *words = [spread(eight), spread(eight >> (4 * bits))];
    }
    Some(words)
}

/// Gives each lane its sign back.
fn unfold(folded: u64) -> u64 {
    ((folded & !ONES) >> 1) ^ ((folded & ONES) * 0xffff)
}
