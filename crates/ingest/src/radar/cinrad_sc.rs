//! The own format of CINRAD SC and CD: a header of 1024 bytes, then rays whose four moments are interleaved.

use jiff::civil::DateTime;
use skybrick_field::Plane;

use super::{
    Clock, Site, Volume,
    bytes::Bytes,
    cuts::{Coding, Cuts, Ray, read_whole, second_volume},
    legacy::DEGREES_PER_CODE,
    scan::{Gates, midway_deg},
};
use crate::{Error, Input, Source};

const HEADER: usize = 1024;
const RAY_BYTES: usize = 4000;
const RAY_HEADER: usize = 8;
const LAYERS_AT: usize = 217;
const LAYER_BYTES: usize = 21;
const MAX_LAYERS: usize = 30;

pub fn recognises(head: &[u8]) -> bool {
    matches!(Bytes::little_endian(head).get(100, 9), Some(b"CINRAD/SC" | b"CINRAD/CD"))
}

pub fn read(input: &Input) -> Result<Source, Error> {
    let bytes = read_whole(input)?;
    let file = Bytes::little_endian(&bytes);
    let layer_count = match usize::from(file.u8(201)) {
        10 => 1,
        // A volume is 100 plus the number of its sweeps.
        kind @ 101.. => (kind - 100).min(MAX_LAYERS),
        _ => return Err(Error::Unsupported("it is a vertical slice (RHI), and no volume".into())),
    };
    let layer = |cut: usize| file.after(LAYERS_AT + LAYER_BYTES * cut);
    let (mut records, mut cuts) = (file.after(HEADER).all.chunks_exact(RAY_BYTES), Cuts::default());
    for cut in 0..layer_count {
        let (layer, ray_count) = (layer(cut), usize::from(layer(cut).u16(17)));
        if records.len() < ray_count {
            cuts.note_cut_off();
        }
        let (nyquist, spacing_m) = (f64::from(layer.u16(9)) / 100.0, f64::from(layer.u16(13)) / 10.0);
        let gates = Gates { first_m: spacing_m, spacing_m };
        let codings = [
            ("dBZ", 2.0, 64.0),
            ("V", 128.0 / nyquist, 128.0),
            ("dBT", 2.0, 64.0),
            ("W", 256.0 / nyquist, 0.0),
        ];
        for record in records.by_ref().take(ray_count).map(Bytes::little_endian) {
            let [start, end] = [0, 4].map(|at| f64::from(record.u16(at)) * DEGREES_PER_CODE);
            let ray = Ray {
                cut,
                azimuth_deg: midway_deg(start, end),
                elevation_deg: f64::from(layer.i16(19)) / 100.0,
                time: None,
                nyquist,
                is_bad: false,
            };
            for (at, (name, scale, offset)) in
                codings.into_iter().enumerate().filter(|(_, own)| own.1.is_finite())
            {
                let codes: Vec<u8> = record.all[RAY_HEADER + at..]
                    .iter()
                    .copied()
                    .step_by(4)
                    .take(layer.u16(15).into())
                    .collect();
                cuts.add(
                    ray,
                    name,
                    gates,
                    Coding { flags: &[Plane::NO_ECHO], ..Coding::of_bytes(scale, offset) },
                    &codes,
                )?;
            }
        }
    }
    if records.next().is_some_and(recognises) {
        return Err(second_volume());
    }
    let beam_width_deg = f64::from(file.u16(174)) / 100.0;
    let (scans, skipped) =
        cuts.finish(input, Some(beam_width_deg), |cut| Some(f64::from(layer(cut).i16(19)) / 100.0))?;
    let [month, day, hour, minute, second] = [204, 205, 206, 207, 208].map(|at| file.u8(at).cast_signed());
    // The format asks for two digits, and radars write four.
    let year = file.i16(202) + if file.i16(202) < 100 { 2000 } else { 0 };
    let start = DateTime::new(year, month, day, hour, minute, second, 0)
        .map_err(|cause| Error::Damaged(format!("its time does not exist: {cause}")))?;
    let [lon, lat] = [152, 156].map(|at| f64::from(file.i32(at)) / 100.0);
    let site = Site::stated(lon, lat, f64::from(file.i32(160)) / 1000.0);
    Volume {
        station: Some(file.word(90, 10).into()),
        site,
        clock: Clock::ProbablyBeijing,
        ..Volume::new(start, scans)
    }
    .into_source(skipped)
}
