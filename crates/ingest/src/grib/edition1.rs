//! The sections of a GRIB1 message, after NCEP's Office Note 388 and ECMWF's local definitions.

use std::ops::Range;

use super::{
    level::{Surface, Vertical},
    octets::Octets,
    parameter::{ECMWF, Keys, NCEP},
    record::{self, GridSection, NEGATIVE_MEMBERS, Product, Record},
    scan::Scanner,
    unpack::{self, Packing, Payload, Scale},
};
use crate::Error;

/// In a length, this bit may mean that the rest counts units of [`LONG_UNIT`].
const LONG: u64 = 1 << 23;
const LONG_UNIT: u64 = 120;

/// The field of the message at `start`, and its end.
pub fn read_message(scanner: &mut Scanner, start: u64) -> Result<(Record, u64), Error> {
    let stated_len = Octets(scanner.bytes(start..start + 8)?).unsigned(5..=7);
    if stated_len & LONG == 0 {
        scanner.check_reach(start + stated_len)?;
    }
    let mut at = start + 8;
    let mut next_section = |scanner: &mut Scanner| -> Result<Range<u64>, Error> {
        let len = Octets(scanner.bytes(at..at + 3)?).unsigned(1..=3);
        at += len;
        Ok(at - len..at)
    };
    let range = next_section(scanner)?;
    let definition = scanner.bytes(range)?.to_vec();
    let definition = Octets(&definition).require(28, "product section")?;
    let present = |flag: u8| definition.byte(8) & flag != 0;
    let range = present(0x80).then(|| next_section(scanner)).transpose()?;
    let grid = range.map(|range| scanner.bytes(range).map(<[u8]>::to_vec)).transpose()?.unwrap_or_default();
    let bitmap = present(0x40).then(|| next_section(scanner)).transpose()?;
    let own_bitmap = match &bitmap {
        Some(range) => Octets(scanner.bytes(range.start..range.start + 6)?).unsigned(5..=6) == 0,
        None => true,
    };
    let mut data = next_section(scanner)?;
    let mut end = start + stated_len;
    // ECMWF's way past 8 MB: the data section's length says by how much the message was rounded up.
    if stated_len & LONG != 0 && data.end - data.start < LONG_UNIT {
        end = (start + (stated_len ^ LONG) * LONG_UNIT + 4).saturating_sub(data.end - data.start);
        data.end = end.saturating_sub(4);
    }
    if data.end < data.start + 11
        || data.end + 4 > end
        || bitmap.as_ref().is_some_and(|b| b.end < b.start + 6)
    {
        return Err(Error::Damaged("the lengths of its sections do not add up".into()));
    }
    let packed = packing(definition, Octets(scanner.bytes(data.start..data.start + 11)?));
    scanner.check_end(end)?;

    let payload = packed.and_then(|(packing, scale)| {
        if !own_bitmap {
            return Err(unpack::foreign_bitmap());
        }
        let bitmap = bitmap.map(|range| range.start + 6..range.end);
        Ok(Payload { packing, scale, count: None, bitmap, data: data.start + 11..data.end })
    });
    let (grid, coefficients) = split_grid_section(&grid)?;
    let level = Surface {
        kind: definition.byte(10),
        factor: None,
        scaled: Some(definition.unsigned(11..=12) as i64),
    };
    let keys = Keys {
        edition: 1,
        centre: definition.byte(5).into(),
        is_from_ecmwf: [5, 26].into_iter().any(|octet| u16::from(definition.byte(octet)) == ECMWF),
        code: [definition.byte(4), definition.byte(9), 0],
        surfaces: [level, Surface::default()],
        ..Keys::default()
    };
    Ok((Record { keys, grid, product: product(definition, &coefficients), payload }, end))
}

/// Parts the grid from the hybrid coefficients, which share its section.
fn split_grid_section(section: &[u8]) -> Result<(GridSection, Vec<f64>), Error> {
    let octets = Octets(section);
    let row_count = if octets.given(7..=8).is_none() { octets.unsigned(9..=10) as usize } else { 0 };
    let (count, before) = match octets.byte(5) {
        0 | 255 => (0, 32),
        first => (usize::from(octets.byte(4)), usize::from(first) - 1),
    };
    if count + row_count == 0 {
        return Ok((GridSection::Edition1(section.into(), Vec::new()), Vec::new()));
    }
    let lists = octets.skip(before);
    lists.require(4 * count + 2 * row_count, "list of coefficients and row lengths")?;
    let rows = lists.skip(4 * count);
    let row_lengths = (0..row_count).map(|row| rows.unsigned(2 * row + 1..=2 * row + 2) as usize).collect();
    let grid = GridSection::Edition1(section[..before].into(), row_lengths);
    Ok((grid, (0..count).map(|index| lists.ibm(1 + 4 * index)).collect()))
}

fn product(definition: Octets, coefficients: &[f64]) -> Result<Product, Error> {
    let octet = |number| definition.byte(number);
    let year = (i64::from(octet(25)) - 1) * 100 + i64::from(octet(13));
    let start = record::date(year, [octet(14), octet(15), octet(16), octet(17), 0])?;
    // Table 5 with NCEP's additions, and the statistic as in GRIB2's code table 4.10.
    let (steps, statistic) = match octet(21) {
        1 => (0, None),
        10 => (definition.unsigned(19..=20) as i64, None),
        2 => (octet(20).into(), Some(255)),
        3 | 7 => (octet(20).into(), Some(0)),
        6 => (-i64::from(octet(20)), Some(0)),
        4 => (octet(20).into(), Some(1)),
        5 => (octet(20).into(), Some(4)),
        51 | 113 | 115 | 117 | 123 | 128..=133 | 137..=140 => (octet(19).into(), Some(0)),
        114 | 116 | 124 => (octet(19).into(), Some(1)),
        118 => (octet(19).into(), Some(7)),
        119 | 125 | 135 | 136 => (octet(19).into(), Some(6)),
        _ => (octet(19).into(), None),
    };
    let (member, variant) = ensemble(definition);
    Ok(Product {
        vertical: Vertical::of_edition1(octet(10), [octet(11), octet(12)], coefficients),
        run: record::label(start),
        time: record::after(start, steps, 1, octet(18))?,
        member,
        statistic,
        variants: variant.into_iter().map(Into::into).collect(),
    })
}

/// The member, and what sets the field apart from the plain parameter, from the centre's own octets.
fn ensemble(definition: Octets) -> (Option<u32>, Option<&'static str>) {
    let octet = |number| definition.byte(number);
    let centres = [octet(5), octet(26)].map(u16::from);
    if centres.contains(&ECMWF) {
        let (kind, stream) = (octet(43), definition.unsigned(44..=45));
        // The types are those of MARS.
        let variant = match kind {
            12 | 13 => Some("error"),
            18 | 44 | 46 => Some("spread"),
            33 => Some("increment"),
            _ => None,
        };
        let (number, size) = match octet(41) {
            1 | 18 | 26..=28 | 30 | 31 | 36 | 37 | 49 => (octet(50).into(), octet(51).into()),
            15 => (definition.unsigned(50..=51), definition.unsigned(56..=57)),
            12 | 16 => (definition.unsigned(50..=51), definition.unsigned(63..=64)),
            23 => (definition.unsigned(50..=51), definition.unsigned(81..=82)),
            _ => return (None, variant),
        };
        // 10 and 11 are control and perturbed forecasts, and 17 and 43 means.
        // The streams are those of the ensembles of analyses, whose size is often left out.
        let is_member = number > 0 || size > 1 || matches!(kind, 10 | 11) || matches!(stream, 1030 | 1249);
        let is_of_all = variant == Some("spread") || matches!(kind, 17 | 43);
        ((is_member && !is_of_all).then_some(number as u32), variant)
    } else if centres == [NCEP, 2] && octet(41) == 1 {
        let member = match (octet(42), u32::from(octet(43))) {
            (1, 2) => Some(0),
            (2, number) => Some(NEGATIVE_MEMBERS + number),
            (3, number) => Some(number),
            _ => None,
        };
        (member, matches!(octet(44), 11 | 12).then_some("spread"))
    } else {
        (None, None)
    }
}

fn packing(definition: Octets, section: Octets) -> Result<(Packing, Scale), Error> {
    if section.byte(4) & 0xd0 != 0 {
        return Err(unpack::unread_packing("second-order or matrix packing"));
    }
    let (reference, decimal) = (section.ibm(7), definition.signed(27..=28));
    Ok(match section.byte(11) {
        // NCEP scales a constant like any value; ecCodes writes it as it is.
        0 if u16::from(definition.byte(5)) == NCEP => (Packing::Constant, Scale::new(reference, 0, decimal)),
        0 => (Packing::Constant, Scale::new(reference, 0, 0)),
        bits => (Packing::simple(bits.into())?, Scale::new(reference, section.signed(5..=6), decimal)),
    })
}
