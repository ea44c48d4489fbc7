//! NEXRAD Level II, after the Radar Operations Center's interface control documents 2620010
//! (Archive II) and 2620002 (the messages).

use std::io::Read;

use bzip2::bufread::BzDecoder;
use jiff::civil::DateTime;
use rayon::prelude::*;
use skybrick_field::Plane;

use super::{
    Site, Volume,
    bytes::Bytes,
    cuts::{CLEAR_AND_FOLDED, Coding, Cuts, Ray, check_length, read_whole, second_volume},
    legacy::{self, DEGREES_PER_CODE, HEADERS},
    ray_time,
    scan::Gates,
};
use crate::{Error, Input, Source};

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

fn lone_chunk() -> Error {
    Error::Unsupported(
        "it is a piece of a NEXRAD volume, such as a real-time chunk; join all of them in order with `cat`"
            .into(),
    )
}

pub fn read(input: &Input) -> Result<Source, Error> {
    let bytes = read_whole(input)?;
    if starts_with_record(&bytes) {
        return Err(lone_chunk());
    }
    let (header, mut reader) = (Bytes::big_endian(&bytes), Reader::default());
    let body = header.after(VOLUME_HEADER).all;
    let is_whole =
        if starts_with_record(body) { reader.records(body)? } else { reader.messages(body)? == body.len() };
    if !is_whole || body.is_empty() {
        reader.cuts.note_cut_off();
    }
    let station = header.word(20, 4);
    // The airports' radars write this format too, and have a narrower beam.
    let beam_width_deg = if station.starts_with('T') && station != "TJUA" { 0.55 } else { 0.95 };
    let target_deg = |cut: usize| reader.targets_deg.get(cut.checked_sub(1)?).copied();
    let (scans, skipped) = reader.cuts.finish(input, Some(beam_width_deg), target_deg)?;
    let volume = Volume::new(reader.start.ok_or_else(lone_chunk)?, scans);
    Volume { station: Some(station.into()), site: reader.site, ..volume }.into_source(skipped)
}

#[derive(Default)]
struct Reader {
    cuts: Cuts,
    start: Option<DateTime>,
    site: Option<Site>,
    targets_deg: Vec<f64>,
}

impl Reader {
    /// Reads bzip2 records, each after its length. False if the file ends inside one.
    fn records(&mut self, body: &[u8]) -> Result<bool, Error> {
        let (mut rest, mut records) = (Bytes::big_endian(body), Vec::new());
        // The last record's length is negative.
        while let Some(record) =
            rest.get(4, rest.i32(0).unsigned_abs() as usize).filter(|record| !record.is_empty())
        {
            if records.len() == MAX_RECORDS {
                return Err(Error::Unsupported(format!(
                    "it has over {MAX_RECORDS} records, which is the limit"
                )));
            }
            records.push(record);
            rest = rest.after(4 + record.len());
        }
        if starts_with_volume(rest.all) {
            return Err(second_volume());
        }
        let is_whole = rest.all.iter().all(|&byte| byte == 0);
        if !is_whole && rest.all.len() >= 8 && !starts_with_record(rest.all) {
            let at = VOLUME_HEADER + body.len() - rest.all.len();
            return Err(Error::Damaged(format!("what it has at byte {at} is no bzip2 record")));
        }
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
        Ok(is_whole && pending.is_empty())
    }

    /// Reads the whole messages that `bytes` start with, and gives their length.
    fn messages(&mut self, bytes: &[u8]) -> Result<usize, Error> {
        let mut rest = Bytes::big_endian(bytes);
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
                return Ok(bytes.len() - rest.all.len());
            };
            let body = Bytes::big_endian(message).after(HEADERS);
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
            rest = rest.after(message.len());
        }
    }

    /// Message 31: a header, and pointers to blocks of constants and of moments.
    fn radial(&mut self, radial: Bytes) -> Result<(), Error> {
        let damaged = |what: &str| {
            Error::Damaged(format!("in ray {} of its sweep {}, {what}", radial.u16(10), radial.u8(22)))
        };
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
        self.start.get_or_insert(ray_time(radial.u16(8), radial.u32(4)));
        self.site = self.site.or_else(|| site(constants(b"RVOL")?));
        let ray = Ray {
            cut: radial.u8(22).into(),
            azimuth_deg: radial.f32(12),
            elevation_deg: radial.f32(24),
            nyquist: constants(b"RRAD").map_or(0.0, |block| f64::from(block.i16(16)) / 100.0),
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

fn site(constants: Bytes) -> Option<Site> {
    let (lat, lon) = (constants.f32(8), constants.f32(12));
    // The airports' radars give thousandths of a degree.
    let per_degree = if lat.abs() > 90.0 { 1000.0 } else { 1.0 };
    Site::stated(
        lon / per_degree,
        lat / per_degree,
        f64::from(constants.i16(16)) + f64::from(constants.u16(18)),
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
