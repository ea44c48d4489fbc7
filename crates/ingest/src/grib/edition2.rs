//! The sections of a GRIB2 message, after the WMO's Manual on Codes, FM 92.

use std::{ops::Range, sync::Arc};

use super::{
    level::{Surface, Vertical},
    octets::Octets,
    parameter::{ECMWF, JMA, Keys, NCEP},
    record::{self, GridSection, NEGATIVE_MEMBERS, Product, Record},
    scan::Scanner,
    unpack::{self, Ccsds, Complex, Packing, Payload, Scale},
};
use crate::Error;

/// Sections 1 to 5 hold a few kilobytes at most.
const MAX_HEADER: u64 = 1 << 20;

/// Hands each field of the message at `start` to `add`, and gives its end.
pub fn read_message(
    scanner: &mut Scanner,
    start: u64,
    mut add: impl FnMut(Record) -> Result<(), Error>,
) -> Result<u64, Error> {
    let indicator = Octets(scanner.bytes(start..start + 16)?);
    let (discipline, end) = (indicator.byte(7), start.saturating_add(indicator.unsigned(9..=16).max(20)));
    scanner.check_reach(end)?;
    // Sections 2 to 7 may repeat; each field takes the latest of the others.
    let mut latest: [Arc<[u8]>; 6] = Default::default();
    let (mut bitmap, mut last_bitmap) = (Ok(None), None);
    let (mut at, mut before) = (start + 16, 0);
    while at < end - 4 {
        let head = Octets(scanner.bytes(at..at + 6)?);
        let (len, number, bitmap_kind) = (head.unsigned(1..=4), head.byte(5), head.byte(6));
        let least = if number == 6 { 6 } else { 5 };
        if len < least || at + len > end - 4 || (number != 2 && number < 6 && len > MAX_HEADER) {
            return Err(Error::Damaged(format!(
                "its section {number} at byte {at} has an impossible length"
            )));
        }
        if !matches!((before, number), (1, 3) | (7, 2..=4)) && (number != before + 1 || number > 7) {
            return Err(Error::Damaged(format!(
                "its section {before} is followed by a section {number}, at byte {at}"
            )));
        }
        match number {
            1 | 3..=5 => {
                latest[usize::from(number)] = scanner.bytes(at..at + len)?.into();
            }
            6 => {
                if bitmap_kind == 0 {
                    last_bitmap = Some(at + 6..at + len);
                }
                bitmap = match bitmap_kind {
                    255 => Ok(None),
                    0 | 254 if last_bitmap.is_some() => Ok(last_bitmap.clone()),
                    _ => Err(()),
                };
            }
            7 => add(field(discipline, &latest, bitmap.clone(), at + 5..at + len)?)?,
            _ => {}
        }
        (at, before) = (at + len, number);
    }
    scanner.check_end(end)?;
    if before != 7 {
        return Err(Error::Damaged(format!("it ends after its section {before}, without any values")));
    }
    Ok(end)
}

fn field(
    discipline: u8,
    sections: &[Arc<[u8]>; 6],
    bitmap: Result<Option<Range<u64>>, ()>,
    data: Range<u64>,
) -> Result<Record, Error> {
    let identification = Octets(&sections[1]).require(21, "identification section")?;
    let definition = Octets(&sections[4]).require(11, "product section")?;
    let mut keys = Keys {
        edition: 2,
        centre: identification.unsigned(6..=7) as u16,
        is_from_ecmwf: [6..=7, 8..=9]
            .into_iter()
            .any(|centre| identification.unsigned(centre) == u64::from(ECMWF)),
        code: [discipline, definition.byte(10), definition.byte(11)],
        local_tables: identification.byte(11),
        ..Keys::default()
    };
    let product = product(identification, definition, &mut keys);
    let representation = Octets(&sections[5]).require(11, "data representation section")?;
    let payload = packing(representation).and_then(|(packing, scale)| {
        let bitmap = bitmap.map_err(|()| unpack::foreign_bitmap())?;
        Ok(Payload { packing, scale, count: Some(representation.unsigned(6..=9) as usize), bitmap, data })
    });
    Ok(Record { keys, grid: GridSection::Edition2(sections[3].clone()), product, payload })
}

/// How a product template extends template 4.0.
struct Template {
    /// The octets that come before the generating process, and so shift all the rest.
    inserted: usize,
    kind: Kind,
    /// Where the end of a statistic's period is, not counting inserted octets.
    period_end: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Member,
    /// A mean, a spread or the like, of all members.
    OfEnsemble,
    Percentile,
    /// A mean, a maximum or the like, over the area of a point.
    OverArea,
}

impl Template {
    fn new(number: u64, definition: Octets) -> Result<Self, Error> {
        use Kind::*;
        let (kind, period_end) = match number {
            0 | 40 | 48 | 50 | 57 | 70 => (Plain, None),
            15 => (OverArea, None),
            1 | 41 | 45 | 49 | 58 | 60 | 71 => (Member, None),
            2 => (OfEnsemble, None),
            6 => (Percentile, None),
            8 | 42 | 46 | 72 => (Plain, Some(35)),
            10 => (Percentile, Some(36)),
            11 | 43 | 47 | 73 => (Member, Some(38)),
            12 => (OfEnsemble, Some(37)),
            61 => (Member, Some(45)),
            5 | 9 => return Err(Error::Unsupported("probabilities are not read".into())),
            _ => return Err(Error::Unsupported(format!("product template 4.{number} is not read"))),
        };
        let inserted = match number {
            40..=43 => 2,
            45..=47 | 50 => 13,
            48 | 49 => 24,
            57 | 58 => 9 + 5 * usize::from(definition.byte(20)),
            70..=73 => 5,
            _ => 0,
        };
        Ok(Self { inserted, kind, period_end })
    }
}

fn product(identification: Octets, definition: Octets, keys: &mut Keys) -> Result<Product, Error> {
    let number = definition.unsigned(8..=9);
    let Template { inserted, kind, period_end } = Template::new(number, definition)?;
    let own_len = match (period_end, kind) {
        (Some(first), _) => first + 12,
        (None, Kind::Plain) => 34,
        (None, Kind::Member) => 36,
        (None, _) => 35,
    };
    let body = definition.require(inserted + own_len, "product section")?.skip(inserted);

    let statistic = period_end.map(|first| body.byte(first + 12));
    keys.surfaces = [23, 29].map(|first| Surface::at(body, first));
    keys.statistic = statistic;
    keys.process = Some(body.byte(12));
    keys.constituent = matches!(number, 40..=58).then(|| definition.unsigned(12..=13) as u16);
    keys.is_aerosol = matches!(number, 45..=50);

    let coefficient_count = definition.unsigned(6..=7) as usize;
    let before = definition.0.len().saturating_sub(4 * coefficient_count);
    let tail =
        definition.require(inserted + own_len + 4 * coefficient_count, "product section")?.skip(before);
    let coefficients: Vec<f64> = (0..coefficient_count).map(|index| tail.ieee(1 + 4 * index)).collect();

    let date_at = |octets: Octets, first: usize| {
        record::date(octets.signed(first..=first + 1), [2, 3, 4, 5, 6].map(|next| octets.byte(first + next)))
    };
    let start = date_at(identification, 13)?;
    let time = match period_end {
        Some(first) => record::label(date_at(body, first)?),
        None => record::after(start, body.signed(19..=22), 2, body.byte(18))?,
    };
    // ECMWF too may call a member negative, but numbers all its members in one row.
    let is_negative = body.byte(35) == 2 && matches!(keys.centre, NCEP | JMA);
    let member = u32::from(body.byte(36)) + if is_negative { NEGATIVE_MEMBERS } else { 0 };
    Ok(Product {
        vertical: Vertical::of_edition2(keys.surfaces, &coefficients),
        run: record::label(start),
        time,
        member: (kind == Kind::Member).then_some(member),
        statistic,
        variants: variants(number, kind, definition, body),
    })
}

/// `body` is the `definition` without the octets that template `number` inserts.
fn variants(number: u64, kind: Kind, definition: Octets, body: Octets) -> Vec<String> {
    // Code tables 4.7 and 4.10.
    let of_kind = match (kind, body.byte(35)) {
        (Kind::Plain | Kind::Member, _) | (Kind::OfEnsemble, 0 | 1) | (Kind::OverArea, 0 | 255) => None,
        (Kind::OfEnsemble, 2 | 4) => Some("spread".into()),
        (Kind::OfEnsemble, code) => Some(format!("ensemble{code}")),
        (Kind::Percentile, percent) => Some(format!("p{percent}")),
        (Kind::OverArea, 2) => Some("areamax".into()),
        (Kind::OverArea, 3) => Some("areamin".into()),
        (Kind::OverArea, code) => Some(format!("area{code}")),
    };
    // Code table 4.3.
    let of_process = match body.byte(12) {
        6 | 7 => Some("error".into()),
        18 => Some("difference".into()),
        20 | 21 => Some("increment".into()),
        _ => None,
    };
    // A kind of interval, and its two ends in metres.
    let micrometres = |name: &str, first: usize| {
        let end = |at: usize| Surface::at(definition, at).value_times_ten_to(6).filter(|&um| um > 0.0);
        let mut ends: Vec<String> =
            [first, first + 5].into_iter().filter_map(end).map(|um| um.to_string()).collect();
        ends.dedup();
        (definition.byte(first) != 255 && !ends.is_empty()).then(|| format!("{name}{}um", ends.join("-")))
    };
    let of_particles = match number {
        45..=47 | 50 => [micrometres("size", 14), None],
        48 | 49 => [micrometres("size", 14), micrometres("at", 25)],
        57 | 58 => [Some(format!("mode{}", definition.unsigned(16..=17))), None],
        _ => [None, None],
    };
    of_particles.into_iter().chain([of_kind, of_process]).flatten().collect()
}

fn packing(section: Octets) -> Result<(Packing, Scale), Error> {
    let template = section.unsigned(10..=11);
    let len = match template {
        4 => 12,
        0 | 40 | 41 => 20,
        42 => 25,
        2 => 47,
        3 => 49,
        _ => return Err(unpack::unread_packing(&format!("packing template 5.{template}"))),
    };
    let section = section.require(len, "data representation section")?;
    let bits = u32::from(section.byte(20));
    let mut scale = Scale::new(section.ieee(12), section.signed(16..=17), section.signed(18..=19));
    let packing = match template {
        4 => match section.byte(12) {
            1 => Packing::Float32,
            2 => Packing::Float64,
            _ => return Err(unpack::unread_packing("packing in 128-bit floats")),
        },
        2 | 3 if section.unsigned(32..=35) > 0 => Packing::Complex(Complex::new(section, template == 3)?),
        // ecCodes and NCEP's library both write a constant without its decimal scale.
        _ if bits == 0 || matches!(template, 2 | 3) => {
            scale = Scale::new(section.ieee(12), 0, 0);
            Packing::Constant
        }
        0 => Packing::simple(bits)?,
        40 => Packing::Jpeg2000,
        41 => Packing::Png,
        _ => Packing::Ccsds(Ccsds::new(section)?),
    };
    Ok((packing, scale))
}
