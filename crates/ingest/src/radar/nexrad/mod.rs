//! NEXRAD Level II, after the Radar Operations Center's interface control documents 2620010
//! (Archive II) and 2620002 (the messages).

pub mod chunks;

use std::{fmt, io::Read};

use bzip2::bufread::BzDecoder;
use jiff::civil::DateTime;
use rayon::prelude::*;
use skybrick_field::Plane;

use self::chunks::Chunk;
use super::{
    Site, Volume,
    bytes::Bytes,
    cuts::{CLEAR_AND_FOLDED, Coding, Cuts, Ray, check_length, read_whole, second_volume},
    legacy::{self, BAD_DATA, DEGREES_PER_CODE, HEADERS},
    ray_time,
    scan::Gates,
};
use crate::{Error, Input, Remark, Source};

const VOLUME_HEADER: usize = 24;
/// What the link to the radar puts before each message.
const FRAME_HEADER: usize = 12;
/// The length of all messages but those that state their own.
const FRAME: usize = 2432;
/// A record holds 120 rays, which are under 2 MB.
const MAX_RECORD: u64 = 32 << 20;
/// A real volume has about a hundred, or one for each ray.
const MAX_RECORDS: usize = 1 << 16;
const RECORDS_AT_ONCE: usize = 8;
/// In a ray's spot blanking status: the transmitter was off, so what looks like clear air was not looked at.
const BLANKED: u16 = 1;
/// Twice that of any WSR-88D.
const HIGHEST_TOWER_M: f64 = 70.0;
/// A ray's status.
const END_OF_SWEEP: u8 = 2;
const END_OF_VOLUME: u8 = 4;
/// The clutter filter's power has reasons for which it was not applied in its first codes.
const NOT_FILTERED: &[f32] = &[Plane::NO_ECHO; 8];

pub fn recognises(head: &[u8]) -> bool {
    starts_with_volume(head) || starts_with_record(head)
}

fn starts_with_volume(bytes: &[u8]) -> bool {
    bytes.starts_with(b"AR2V") || bytes.starts_with(b"ARCHIVE2")
}

fn starts_with_record(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, b'B', b'Z', b'h', b'1'..=b'9', ..])
}

pub fn read(input: &Input) -> Result<Source, Error> {
    let bytes = read_whole(input)?;
    if starts_with_record(&bytes) {
        let reason = "a NEXRAD chunk that is cut off or has no rays".into();
        let lost =
            || Source { skipped: vec![Remark { name: "some rays".into(), reason }], ..Source::default() };
        return Ok(Chunk::of_rays(input, &bytes)?.unwrap_or_else(lost));
    }
    let (header, mut reader) = (Bytes::big_endian(&bytes), Reader::default());
    let body = header.after(VOLUME_HEADER).all;
    let is_whole = if starts_with_record(body) {
        let (records, is_whole) = split_records(&bytes, VOLUME_HEADER)?;
        let is_whole = reader.records(&records)? && is_whole;
        if is_whole && reader.start.is_none() {
            return Ok(Chunk::of_header(input, header));
        }
        is_whole
    } else {
        reader.messages(body)? == body.len()
    };
    if !is_whole || body.is_empty() {
        reader.cuts.note_cut_off();
    }
    reader.finish(input, header.word(20, 4))
}

/// The bzip2 records from `start` on, each of which follows its length, and whether `bytes` end with one.
fn split_records(bytes: &[u8], start: usize) -> Result<(Vec<&[u8]>, bool), Error> {
    let (mut rest, mut records) = (Bytes::big_endian(bytes).after(start), Vec::new());
    // The last record's length is negative.
    while let Some(record) =
        rest.get(4, rest.i32(0).unsigned_abs() as usize).filter(|record| !record.is_empty())
    {
        if records.len() == MAX_RECORDS {
            return Err(Error::Unsupported(format!("it has over {MAX_RECORDS} records, which is the limit")));
        }
        records.push(record);
        rest = rest.after(4 + record.len());
    }
    if starts_with_volume(rest.all) {
        return Err(second_volume());
    }
    let is_whole = rest.all.iter().all(|&byte| byte == 0);
    if !is_whole && rest.all.len() >= 8 && !starts_with_record(rest.all) {
        let at = bytes.len() - rest.all.len();
        return Err(Error::Damaged(format!("what it has at byte {at} is no bzip2 record")));
    }
    Ok((records, is_whole))
}

struct Message<'a> {
    kind: u8,
    body: Bytes<'a>,
}

/// The whole messages that `bytes` start with, and their length.
fn messages(bytes: &[u8]) -> Result<(Vec<Message<'_>>, usize), Error> {
    let (mut rest, mut messages) = (Bytes::big_endian(bytes), Vec::new());
    loop {
        let (halfwords, kind) = (rest.u16(12), rest.u8(15));
        let len = match (kind, halfwords) {
            (_, u16::MAX) => FRAME_HEADER.saturating_add(rest.u32(24) as usize),
            (29 | 31, _) => FRAME_HEADER + 2 * usize::from(halfwords),
            _ => FRAME,
        };
        if starts_with_volume(rest.all) {
            return Err(second_volume());
        }
        if len as u64 > MAX_RECORD {
            return Err(Error::Damaged(format!("one of its messages claims to be {len} bytes long")));
        }
        let Some(message) = rest.get(0, len.max(HEADERS)) else {
            return Ok((messages, bytes.len() - rest.all.len()));
        };
        messages.push(Message { kind, body: Bytes::big_endian(message).after(HEADERS) });
        rest = rest.after(message.len());
    }
}

/// The numbers of a message 31's sweep, and of its ray in that. Both count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    cut: u8,
    ray: u16,
}

impl Place {
    fn of(radial: Bytes) -> Self {
        Self { cut: radial.u8(22), ray: radial.u16(10) }
    }

    /// What follows a ray that has this `status`.
    fn next(self, status: u8) -> Self {
        match status {
            END_OF_SWEEP => Self { cut: self.cut.saturating_add(1), ray: 1 },
            _ => Self { ray: self.ray.saturating_add(1), ..self },
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ray {} of sweep {}", self.ray, self.cut)
    }
}

#[derive(Default)]
struct Reader {
    cuts: Cuts,
    /// Each message 31, with its status.
    rays: Vec<(Place, u8)>,
    start: Option<DateTime>,
    site: Option<Site>,
    targets_deg: Vec<f64>,
}

impl Reader {
    fn finish(self, input: &Input, station: &str) -> Result<Source, Error> {
        let beam_width_deg = if is_tdwr(station) { 0.55 } else { 0.95 };
        let target_deg = |cut: usize| self.targets_deg.get(cut.checked_sub(1)?).copied();
        let (scans, skipped) = self.cuts.finish(input, Some(beam_width_deg), target_deg)?;
        let volume = Volume::new(self.start.unwrap_or_default(), scans);
        Volume { station: Some(station.into()), site: self.site, ..volume }.into_source(skipped)
    }

    /// False if they end inside a message.
    fn records(&mut self, records: &[&[u8]]) -> Result<bool, Error> {
        let (mut pending, mut total) = (Vec::new(), 0);
        for batch in records.chunks(RECORDS_AT_ONCE) {
            for unpacked in batch.par_iter().map(|record| unpack(record)).collect::<Result<Vec<_>, _>>()? {
                total += unpacked.len() as u64;
                check_length(total)?;
                pending.extend(unpacked);
                let used = self.messages(&pending)?;
                pending.drain(..used);
            }
        }
        Ok(pending.is_empty())
    }

    /// Reads the whole messages that `bytes` start with, and gives their length.
    fn messages(&mut self, bytes: &[u8]) -> Result<usize, Error> {
        let (messages, len) = messages(bytes)?;
        for Message { kind, body } in messages {
            match kind {
                1 => {
                    self.start.get_or_insert(legacy::time(body));
                    if body.u16(66) & BLANKED == 0 {
                        legacy::add(&mut self.cuts, body, ["REF", "VEL", "SW"])?;
                    }
                }
                5 => {
                    let target_deg = |cut| f64::from(body.i16(22 + 46 * cut)) * DEGREES_PER_CODE;
                    self.targets_deg = (0..usize::from(body.u16(6)).min(64)).map(target_deg).collect();
                }
                31 => self.radial(body)?,
                _ => {}
            }
        }
        Ok(len)
    }

    /// Message 31: a header, and pointers to blocks of constants and of moments.
    fn radial(&mut self, radial: Bytes) -> Result<(), Error> {
        let (place, status) = (Place::of(radial), radial.u8(21));
        let damaged = |what: &str| Error::Damaged(format!("in {place}, {what}"));
        self.rays.push((place, status & !BAD_DATA));
        if radial.u8(16) != 0 {
            return Err(Error::Unsupported("its rays are each compressed, which is not read".into()));
        }
        if u16::from(radial.u8(28)) & BLANKED != 0 {
            return Ok(());
        }
        let pointers = radial
            .get(32, 4 * usize::from(radial.u16(30)))
            .ok_or_else(|| damaged("the header is too short"))?;
        let starts = pointers.as_chunks().0.iter().map(|&pointer| u32::from_be_bytes(pointer) as usize);
        let blocks = || starts.clone().filter(|&start| start > 0).map(|start| radial.after(start));
        let constants = |name: &[u8]| blocks().find(|block| block.all.starts_with(name));
        let time = ray_time(radial.u16(8), radial.u32(4));
        self.start.get_or_insert(time);
        self.site = self.site.or_else(|| site(constants(b"RVOL")?, is_tdwr(radial.word(0, 4))));
        let ray = Ray {
            cut: place.cut.into(),
            azimuth_deg: radial.f32(12),
            elevation_deg: radial.f32(24),
            time: Some(time),
            nyquist: constants(b"RRAD").map_or(0.0, |block| f64::from(block.i16(16)) / 100.0),
            is_bad: status & BAD_DATA != 0,
        };
        for block in blocks().filter(|block| block.u8(0) == b'D') {
            let (name, bytes) = (block.word(1, 3), usize::from(block.u8(19) / 8));
            let codes = block.get(28, bytes * usize::from(block.u16(8))).filter(|_| !name.is_empty());
            let coding = Coding {
                bytes,
                is_big_endian: true,
                mask: match name {
                    "PHI" => 0x3ff,
                    "ZDR" => 0x7ff,
                    _ => u16::MAX,
                },
                scale: block.f32(20),
                offset: block.f32(24),
                flags: if name == "CFP" { NOT_FILTERED } else { CLEAR_AND_FOLDED },
            };
            let gates = Gates { first_m: block.i16(10).into(), spacing_m: block.u16(12).into() };
            self.cuts.add(
                ray,
                name,
                gates,
                coding,
                codes.ok_or_else(|| damaged("a moment lies outside the message"))?,
            )?;
        }
        Ok(())
    }
}

/// The airports' radars write this format too. Only one WSR-88D has a code like theirs.
fn is_tdwr(station: &str) -> bool {
    station.starts_with('T') && station != "TJUA"
}

fn site(constants: Bytes, is_tdwr: bool) -> Option<Site> {
    let (lat, lon) = (constants.f32(8), constants.f32(12));
    let (ground_m, feedhorn_m) = (f64::from(constants.i16(16)), f64::from(constants.u16(18)));
    // TDWR gives the antenna's altitude for both heights, and in older files thousandths of a degree.
    let is_repeated = ground_m == feedhorn_m && (is_tdwr || feedhorn_m > HIGHEST_TOWER_M);
    let per_degree = if lat.abs() > 90.0 { 1000.0 } else { 1.0 };
    Site::stated(
        lon / per_degree,
        lat / per_degree,
        if is_repeated { ground_m } else { ground_m + feedhorn_m },
    )
}

fn unpack(record: &[u8]) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    match BzDecoder::new(record).take(MAX_RECORD + 1).read_to_end(&mut bytes) {
        Ok(len) if len as u64 <= MAX_RECORD => Ok(bytes),
        Ok(_) => Err(Error::Damaged(format!("one of its records unpacks to over {} MiB", MAX_RECORD >> 20))),
        Err(cause) => Err(Error::Damaged(format!("one of its bzip2 records is damaged: {cause}"))),
    }
}
