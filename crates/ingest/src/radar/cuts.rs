//! Collects the rays of the formats that store one after another, each with all its moments.
//!
//! A scan's codes are put aside deflated, so that a day of volumes need not fit in memory, and so
//! that no file's slow bzip2 is unpacked twice.

use std::{
    io::{Read, Write},
    sync::Arc,
};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use jiff::civil::DateTime;
use rayon::prelude::*;
use skybrick_field::Plane;

use super::{
    bytes::Bytes,
    moment::Moment,
    rays::Rays,
    scan::{Gates, Scan, check_count, check_size, positive},
};
use crate::{Error, Input, Remark, grib::time_label};

/// The largest real volumes unpack to a fifth of this.
const MAX_FILE_BYTES: u64 = 512 << 20;
/// Of one sweep. No format defines half as many.
pub const MAX_MOMENTS: usize = 64;

/// The meanings of the first codes in NEXRAD's and CINRAD's formats.
pub const CLEAR_AND_FOLDED: &[f32] = &[Plane::NO_ECHO, Plane::RANGE_FOLDED];

/// A code stands for `(code - offset) / scale`.
#[derive(Clone, Copy)]
pub struct Coding {
    /// Of one code: 1 or 2.
    pub bytes: usize,
    pub is_big_endian: bool,
    /// The bits that are in use.
    pub mask: u16,
    pub scale: f64,
    pub offset: f64,
    /// What the first codes stand for instead.
    pub flags: &'static [f32],
}

impl Coding {
    pub fn of_bytes(scale: f64, offset: f64) -> Self {
        Self { bytes: 1, is_big_endian: false, mask: u16::MAX, scale, offset, flags: CLEAR_AND_FOLDED }
    }

    fn value(&self, code: u16) -> f32 {
        let code = code & self.mask;
        self.flags
            .get(usize::from(code))
            .copied()
            .unwrap_or(((f64::from(code) - self.offset) / self.scale) as f32)
    }
}

#[derive(Clone, Copy)]
pub struct Ray {
    /// The sweep's number in the file.
    pub cut: usize,
    pub azimuth_deg: f64,
    pub elevation_deg: f64,
    pub time: Option<DateTime>,
    /// In m/s; 0 where there is none.
    pub nyquist: f64,
    /// The radar says that its values are not to be used.
    pub is_bad: bool,
}

/// One moment on one sweep, so far.
struct Cut {
    number: usize,
    name: String,
    gates: Gates,
    coding: Coding,
    rays: Vec<(Ray, Vec<u8>)>,
}

#[derive(Default)]
pub struct Cuts {
    cuts: Vec<Cut>,
    /// The number of the sweep under way, and where its cuts start.
    current: Option<(usize, usize)>,
    bytes: u64,
    is_cut_off: bool,
}

pub fn check_length(bytes: u64) -> Result<(), Error> {
    if bytes > MAX_FILE_BYTES {
        return Err(Error::Unsupported(format!(
            "it is over {} MiB unpacked, the limit for one volume",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(())
}

pub fn second_volume() -> Error {
    Error::Unsupported("its sweeps start again; a file must hold one volume, with its pieces in order".into())
}

pub fn read_whole(input: &Input) -> Result<Vec<u8>, Error> {
    check_length(input.len())?;
    input.read_at(0, input.len() as usize)
}

impl Cuts {
    /// Adds one moment of one ray.
    pub fn add(
        &mut self,
        ray: Ray,
        name: &str,
        gates: Gates,
        coding: Coding,
        codes: &[u8],
    ) -> Result<(), Error> {
        if codes.is_empty() {
            return Ok(());
        }
        if !(1..=2).contains(&coding.bytes) || !coding.scale.is_normal() || !coding.offset.is_finite() {
            return Err(Error::Damaged(format!("its {name} has an impossible scale or word size")));
        }
        self.bytes += (codes.len() + size_of::<(Ray, Vec<u8>)>()) as u64;
        check_length(self.bytes)?;
        let is_new_sweep = self.current.take_if(|(number, _)| *number != ray.cut).is_some();
        // Writers count sweeps from 0 or from 1.
        if is_new_sweep && ray.cut <= 1 && self.cuts.iter().any(|cut| cut.number == ray.cut) {
            return Err(second_volume());
        }
        let (_, start) = *self.current.get_or_insert((ray.cut, self.cuts.len()));
        let key = |coding: Coding| (coding.bytes, coding.scale, coding.offset);
        let fits = |cut: &&mut Cut| cut.name == name && cut.gates == gates && key(cut.coding) == key(coding);
        let rays = (ray, codes.to_vec());
        if let Some(cut) = self.cuts[start..].iter_mut().find(fits) {
            check_size([1, cut.rays.len() + 1])?;
            cut.rays.push(rays);
        } else if self.cuts.len() - start < MAX_MOMENTS {
            check_count(self.cuts.len() + 1)?;
            self.cuts.push(Cut { number: ray.cut, name: name.into(), gates, coding, rays: vec![rays] });
        } else {
            return Err(Error::Damaged("its rays do not make sweeps".into()));
        }
        Ok(())
    }

    /// The file ends inside a ray, as it does while it is being written.
    pub fn note_cut_off(&mut self) {
        self.is_cut_off = true;
    }

    /// `target_deg` gives the elevation that the strategy asks of a sweep, by its number.
    pub fn finish(
        self,
        input: &Input,
        beam_width_deg: Option<f64>,
        target_deg: impl Fn(usize) -> Option<f64> + Sync,
    ) -> Result<(Vec<Scan>, Vec<Remark>), Error> {
        let of_cut = |cut: Cut| {
            let angles: Vec<_> =
                cut.rays.iter().map(|(ray, _)| [ray.azimuth_deg, ray.elevation_deg]).collect();
            let sweeps = Rays::arrange(&angles, target_deg(cut.number));
            sweeps.iter().map(|rays| cut.scan(rays, input, beam_width_deg)).collect()
        };
        let mut skipped = Vec::from_iter(self.cuts.iter().filter_map(Cut::bad_rays));
        let scans: Vec<Vec<Scan>> = self.cuts.into_par_iter().map(of_cut).collect::<Result<_, Error>>()?;
        let scans = scans.concat();
        let last =
            scans.last().map(|scan| format!("what follows the sweep at {:.1}°", scan.sweep.elevation_deg));
        let name = match (self.is_cut_off, last) {
            (false, _) => return Ok((scans, skipped)),
            (true, Some(name)) => name,
            (true, None) => {
                return Err(Error::Damaged(format!(
                    "it is cut off: it ends at byte {}, before its first sweep",
                    input.len()
                )));
            }
        };
        skipped.push(Remark { name, reason: "a file is cut off, and is shown as far as it goes".into() });
        Ok((scans, skipped))
    }
}

impl Cut {
    fn bad_rays(&self) -> Option<Remark> {
        self.rays.iter().any(|(ray, _)| ray.is_bad).then(|| Remark {
            name: format!("rays of sweep {}", self.number),
            reason: "the radar marks them as bad, so they have no data".into(),
        })
    }

    fn scan(&self, rays: &Rays, input: &Input, beam_width_deg: Option<f64>) -> Result<Scan, Error> {
        let (coding, rows) = (self.coding, rays.order.iter().map(|&at| &self.rays[at]));
        let gates = rows.clone().map(|(_, row)| row.len() / coding.bytes).max().unwrap_or(0);
        let start = rows.clone().filter_map(|(ray, _)| ray.time).min();
        let sweep = rays.sweep(self.gates, gates, beam_width_deg, start.map(time_label))?;

        // Rays may differ in length, so each starts with its own.
        let mut all = Vec::new();
        for (ray, row) in rows.clone() {
            let row = if ray.is_bad { &[][..] } else { row };
            all.extend((row.len() as u32).to_le_bytes());
            all.extend(row);
        }
        let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(&all)?;
        let (packed, points) =
            (input.store_alike(&mut packer.finish()?.as_slice())?, gates * rays.order.len());
        Ok(Scan {
            moment: Arc::new(Moment::named(&self.name)),
            target_deg: rays.target_deg,
            sweep,
            nyquist: positive(rows.map(|(ray, _)| ray.nyquist).fold(0.0, f64::max)),
            is_raw: true,
            read: Arc::new(move || unpack(&packed, coding, gates, points)),
        })
    }
}

fn unpack(packed: &Input, coding: Coding, gates: usize, points: usize) -> Result<Plane, Error> {
    let mut all = Vec::new();
    DeflateDecoder::new(read_whole(packed)?.as_slice()).read_to_end(&mut all)?;
    let of_byte: [f32; 256] = std::array::from_fn(|code| coding.value(code as u16));
    let word = if coding.is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let (mut rest, mut values) = (Bytes::little_endian(&all), vec![f32::NAN; points]);
    for row in values.chunks_exact_mut(gates) {
        let codes = rest.get(4, rest.u32(0) as usize).unwrap_or_default();
        if coding.bytes == 1 {
            row.iter_mut().zip(codes).for_each(|(value, &code)| *value = of_byte[usize::from(code)]);
        } else {
            row.iter_mut()
                .zip(codes.as_chunks().0)
                .for_each(|(value, &code)| *value = coding.value(word(code)));
        }
        rest = rest.after(4 + codes.len());
    }
    Ok(Plane { values, step: Some(1.0 / coding.scale.abs()) })
}
