//! The WSR-88D's first radial format, message 1 (ICD 2620002, table III). CINRAD SA, SB, CA and CB,
//! and some SC, write the same in little-endian records of a fixed length, with no file header.

use jiff::civil::DateTime;

use super::{
    Clock, Volume,
    bytes::Bytes,
    cuts::{Coding, Cuts, Ray, read_whole},
    ray_time,
    scan::Gates,
};
use crate::{Error, Input, Source};

/// The frame and message headers that come before a radial.
pub const HEADERS: usize = 28;
/// A radial's own header.
const RADIAL_HEADER: usize = 100;
pub const DEGREES_PER_CODE: f64 = 360.0 / 65_536.0;
/// In a ray's status.
pub const BAD_DATA: u8 = 0x80;
/// Only CINRAD SC has records of this length, and it keeps Beijing time.
const SC_RECORD: usize = 3132;

pub fn time(radial: Bytes) -> DateTime {
    ray_time(radial.u16(4), radial.u32(0))
}

/// `names` are those of reflectivity, velocity and spectrum width.
pub fn add(cuts: &mut Cuts, radial: Bytes, names: [&str; 3]) -> Result<(), Error> {
    let ray = Ray {
        cut: radial.u16(16).into(),
        azimuth_deg: f64::from(radial.u16(8)) * DEGREES_PER_CODE,
        elevation_deg: f64::from(radial.i16(14)) * DEGREES_PER_CODE,
        time: Some(time(radial)),
        nyquist: f64::from(radial.i16(60)) / 100.0,
        is_bad: radial.u16(12) & u16::from(BAD_DATA) != 0,
    };
    let velocity_scale = if radial.u16(42) == 4 { 1.0 } else { 2.0 };
    let codings = [(2.0, 66.0), (velocity_scale, 129.0), (2.0, 129.0)];
    let starts = starts(radial);
    for (moment, (name, (scale, offset))) in names.into_iter().zip(codings).enumerate() {
        // Velocity and width share their gates.
        let geometry = radial.after(2 * moment.min(1));
        let (start, count) = (starts[moment], usize::from(geometry.u16(26)));
        if start > 0 && count > 0 {
            let codes = radial
                .get(start, count)
                .ok_or_else(|| Error::Damaged(format!("a ray's {name} lies outside its record")))?;
            let gates = Gates { first_m: geometry.i16(18).into(), spacing_m: geometry.u16(22).into() };
            cuts.add(ray, name, gates, Coding::of_bytes(scale, offset), codes)?;
        }
    }
    Ok(())
}

/// Where each moment's codes are. Without pointers, they follow the header and each other.
fn starts(radial: Bytes) -> [usize; 3] {
    let [first, second] = [26, 28].map(|at| usize::from(radial.u16(at)));
    match [36, 38, 40].map(|at| usize::from(radial.u16(at))) {
        [0, 0, 0] => [0, first, first + second].map(|start| RADIAL_HEADER + start),
        pointers => pointers,
    }
}

/// The length of the records, if `head` starts with two of CINRAD's. Writers count sweeps and
/// rays from 0 or from 1.
pub fn cinrad_record_bytes(head: &[u8]) -> Option<usize> {
    let head = Bytes::little_endian(head);
    let is_record = |record: Bytes| {
        let radial = record.after(HEADERS);
        let has_gates = |geometry: Bytes| (1..=4000).contains(&geometry.u16(22)) && geometry.u16(26) > 0;
        record.u16(14) == 1
            && radial.u32(0) <= 86_400_000
            && radial.u16(4).abs_diff(head.u16(HEADERS + 4)) <= 1
            && radial.u16(44) == head.u16(HEADERS + 44)
            && radial.u16(16) < 256
            && (has_gates(radial) || has_gates(radial.after(2)))
    };
    is_record(head)
        .then(|| (HEADERS + RADIAL_HEADER..head.all.len()).find(|&len| is_record(head.after(len))))?
}

pub fn read_cinrad(input: &Input, record_bytes: usize) -> Result<Source, Error> {
    let (bytes, mut cuts) = (read_whole(input)?, Cuts::default());
    let records = bytes.chunks_exact(record_bytes);
    if !records.remainder().is_empty() {
        cuts.note_cut_off();
    }
    for record in records.map(Bytes::little_endian).filter(|record| record.u16(14) == 1) {
        add(&mut cuts, record.after(HEADERS), ["dBZ", "V", "W"])?;
    }
    let (scans, skipped) = cuts.finish(input, None, |_| None)?;
    let clock = if record_bytes == SC_RECORD { Clock::ProbablyBeijing } else { Clock::ProbablyUtc };
    Volume { clock, ..Volume::new(time(Bytes::little_endian(&bytes).after(HEADERS)), scans) }
        .into_source(skipped)
}
