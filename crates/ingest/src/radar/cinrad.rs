//! The China Meteorological Administration's standard format for base data, versions 1 and 2.

use skybrick_field::Plane;

use super::{
    Site, Volume,
    bytes::Bytes,
    cuts::{Coding, Cuts, MAX_MOMENTS, Ray, read_whole, second_volume},
    scan::Gates,
    since_1970,
};
use crate::{Error, Input, Source};

const SITE_AT: usize = 32;
const TASK_AT: usize = 160;
const CUTS_AT: usize = 416;
const CUT_BYTES: usize = 256;
const RADIAL_HEADER: usize = 64;
const MOMENT_HEADER: usize = 32;
const BASE_DATA: u32 = 1;
/// A ray's state.
const END_OF_VOLUME: u32 = 4;
/// A ray's compression, since version 2.
const LZO: u8 = 1;
/// Below the threshold, range folded, not scanned, unknown and reserved.
const FLAGS: &[f32] = &[Plane::NO_ECHO, Plane::RANGE_FOLDED, f32::NAN, f32::NAN, f32::NAN];

pub fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"RSTM")
}

pub fn read(input: &Input) -> Result<Source, Error> {
    let bytes = read_whole(input)?;
    let file = Bytes::little_endian(&bytes);
    let (site, task) = (file.after(SITE_AT), file.after(TASK_AT));
    if bytes.len() > CUTS_AT && file.u32(8) != BASE_DATA {
        return Err(Error::Unsupported(
            "it is a CINRAD product or a phased array's file, and only a dish's base data are read".into(),
        ));
    }
    let cut_count = task.u32(176) as usize;
    if cut_count > 256 {
        return Err(Error::Damaged(format!("it claims {cut_count} sweeps")));
    }
    let (mut rest, mut cuts) = (file.after(CUTS_AT + CUT_BYTES * cut_count), Cuts::default());
    // The format counts sweeps from 1, which not every writer does.
    let first_number = rest.u32(16).min(1) as usize;
    let configuration = |cut: usize| {
        let index = cut.checked_sub(first_number).filter(|&index| index < cut_count)?;
        Some(file.after(CUTS_AT + CUT_BYTES * index))
    };
    loop {
        let (number, at) = (rest.u32(16) as usize, bytes.len() - rest.all.len());
        if rest.u32(40) as usize > MAX_MOMENTS {
            return Err(Error::Damaged(format!("its ray at byte {at} claims {} moments", rest.u32(40))));
        }
        if rest.u8(50) == LZO && file.u16(4) >= 2 {
            return Err(Error::Unsupported("its rays are each compressed (LZO), which is not read".into()));
        }
        let Some((moments, len)) = moments(rest) else {
            cuts.note_cut_off();
            break;
        };
        let unlisted =
            || Error::Damaged(format!("its ray at byte {at} is of sweep {number}, but it has {cut_count}"));
        let cut = configuration(number).ok_or_else(unlisted)?;
        let ray = Ray {
            cut: number,
            azimuth_deg: rest.f32(20),
            elevation_deg: rest.f32(24),
            time: Some(since_1970(rest.u32(28).into())),
            nyquist: cut.f32(80),
            is_bad: false,
        };
        // With the transmitter off, what looks like clear air was not looked at.
        let is_blanked = rest.u32(4) == 1;
        for (header, codes) in moments.into_iter().filter(|_| !is_blanked) {
            let kind = header.u32(0);
            let coding = Coding {
                bytes: header.u16(12).into(),
                flags: FLAGS,
                ..Coding::of_bytes(header.i32(4).into(), header.i32(8).into())
            };
            let name = name(kind).map_or_else(|| format!("moment{kind}"), Into::into);
            cuts.add(ray, &name, gates(cut, matches!(kind, 3 | 4 | 26 | 33 | 34)), coding, codes)?;
        }
        let is_last = rest.u32(0) == END_OF_VOLUME && configuration(number + 1).is_none();
        rest = rest.after(len);
        if recognises(rest.all) {
            return Err(second_volume());
        }
        if is_last || rest.all.iter().all(|&byte| byte == 0) {
            break;
        }
    }
    let (scans, skipped) = cuts.finish(input, Some(site.f32(64)), |cut| Some(configuration(cut)?.f32(24)))?;
    let volume = Volume {
        station: Some(site.word(0, 8).into()),
        site: Site::stated(site.f32(44), site.f32(40), site.i32(48).into()),
        ..Volume::new(since_1970(task.u32(172).into()), scans)
    };
    volume.into_source(skipped)
}

/// A moment's header and its codes.
type Block<'a> = (Bytes<'a>, &'a [u8]);

/// The moments of the ray that `rest` starts with, and its length. `None` if the file ends inside it.
fn moments(rest: Bytes<'_>) -> Option<(Vec<Block<'_>>, usize)> {
    let (mut blocks, mut len) = (Vec::new(), rest.get(0, RADIAL_HEADER)?.len());
    for _ in 0..rest.u32(40) {
        let header = rest.after(len);
        let codes = header.get(MOMENT_HEADER, header.u32(16) as usize)?;
        blocks.push((header, codes));
        len += MOMENT_HEADER + codes.len();
    }
    Some((blocks, len))
}

/// The format does not say which point of a gate the start range is. As other readers do, this
/// centres the first gate one gate beyond it.
fn gates(cut: Bytes, is_doppler: bool) -> Gates {
    let spacing_m = match f64::from(cut.i32(if is_doppler { 48 } else { 44 })) {
        // Gates of a fraction of a metre are in centimetres, with this bit set.
        flagged @ 32_768.0.. => (flagged - 32_768.0) / 100.0,
        metres => metres,
    };
    Gates { first_m: f64::from(cut.i32(60)) + spacing_m, spacing_m }
}

fn name(kind: u32) -> Option<&'static str> {
    const FIRST: [&str; 12] =
        ["dBT", "dBZ", "V", "W", "SQI", "CPA", "ZDR", "LDR", "CC", "PhiDP", "KDP", "CP"];
    Some(match kind as usize {
        kind @ 1..=12 => FIRST[kind - 1],
        kind @ 14..=17 => ["HCL", "CF", "SNRH", "SNRV"][kind - 14],
        kind @ 32..=35 => ["Zc", "Vc", "Wc", "ZDRc"][kind - 32],
        _ => return None,
    })
}
