//! From a field's data section to its values, in the file's order.

mod bits;
mod ccsds;
mod complex;
mod jpeg2000;
mod png;

use std::{fmt::Display, ops::Range};

pub use ccsds::Ccsds;
pub use complex::Complex;
use skybrick_field::Plane;

use self::bits::Bits;
use crate::{Error, Input};

/// Where a field's values are, and how they are packed.
pub struct Payload {
    pub packing: Packing,
    pub scale: Scale,
    /// How many values are packed, where the file says so.
    pub count: Option<usize>,
    pub bitmap: Option<Range<u64>>,
    pub data: Range<u64>,
}

pub enum Packing {
    Constant,
    Simple { bits: u32 },
    Complex(Complex),
    Jpeg2000,
    Png,
    Ccsds(Ccsds),
    Float32,
    Float64,
}

/// A packed number `n` stands for `least + n · step`.
#[derive(Clone, Copy)]
pub struct Scale {
    least: f64,
    step: f64,
}

impl Scale {
    pub fn new(reference: f64, binary: i64, decimal: i64) -> Self {
        let divisor = 10f64.powi(decimal as i32);
        Self { least: reference / divisor, step: 2f64.powi(binary as i32) / divisor }
    }

    fn value(self, number: impl Into<f64>) -> f32 {
        (self.least + number.into() * self.step) as f32
    }

    fn values(self, numbers: Vec<u32>) -> Vec<f32> {
        numbers.into_iter().map(|number| self.value(number)).collect()
    }
}

impl Packing {
    pub fn simple(bits: u32) -> Result<Self, Error> {
        if bits > Bits::MAX_WIDTH {
            return Err(unread_packing(&format!("packing in {bits} bits")));
        }
        Ok(Self::Simple { bits })
    }
}

pub fn unread_packing(what: &str) -> Error {
    Error::Unsupported(format!(
        "{what} is not read; `grib_set -r -s packingType=grid_simple,bitsPerValue=24 IN OUT` makes it readable"
    ))
}

pub fn foreign_bitmap() -> Error {
    Error::Unsupported("its bitmap is not in the file".into())
}

fn too_short() -> Error {
    Error::Damaged("its data end before its last value".into())
}

fn check_image_size([width, height]: [u32; 2], count: usize) -> Result<(), Error> {
    if u64::from(width) * u64::from(height) != count as u64 {
        return Err(Error::Damaged(format!("its image is {width} × {height} pixels, for {count} values")));
    }
    Ok(())
}

fn damaged_image(format: &str, why: impl Display) -> Error {
    Error::Damaged(format!("its {format} image cannot be decoded: {why}"))
}

impl Payload {
    /// No value is below this. It is known from the header alone, but not for floats.
    pub fn least(&self) -> Option<f64> {
        (!matches!(self.packing, Packing::Float32 | Packing::Float64)).then_some(self.scale.least)
    }

    /// Whether its length suits `point_count`, which GRIB1 does not state. Sections have even lengths.
    pub fn suits(&self, point_count: usize) -> bool {
        let (bytes, bits) = match (&self.bitmap, &self.packing) {
            (Some(bitmap), _) => (bitmap, 1),
            (None, Packing::Simple { bits }) => (&self.data, u64::from(*bits)),
            _ => return true,
        };
        let needed = (point_count as u64 * bits).div_ceil(8);
        (needed..=needed + 1).contains(&(bytes.end - bytes.start))
    }

    /// One value for each of `point_count` points, NaN where there is none.
    pub fn read(&self, input: &Input, point_count: usize) -> Result<Plane, Error> {
        let bytes = |range: &Range<u64>| input.read_at(range.start, (range.end - range.start) as usize);
        let bitmap = self.bitmap.as_ref().map(bytes).transpose()?;
        if bitmap.as_ref().is_some_and(|bitmap| bitmap.len() < point_count.div_ceil(8)) {
            return Err(Error::Damaged("its bitmap is shorter than its grid".into()));
        }
        let present =
            bitmap.as_ref().map(|bitmap| (0..point_count).map(|at| bitmap[at / 8] & (0x80 >> (at % 8)) != 0));
        let count = present.clone().map_or(point_count, |present| present.filter(|&is| is).count());
        if let Some(stated) =
            self.count.filter(|&stated| stated != count && !matches!(self.packing, Packing::Constant))
        {
            return Err(Error::Damaged(format!("it has {stated} values for {count} points")));
        }
        let mut values = if count == 0 { Vec::new() } else { self.unpack(&bytes(&self.data)?, count)? };
        if let Some(present) = present {
            let mut packed = values.into_iter();
            values =
                present.map(|is| if is { packed.next().unwrap_or(f32::NAN) } else { f32::NAN }).collect();
        }
        let is_stepped = !matches!(self.packing, Packing::Constant | Packing::Float32 | Packing::Float64);
        Ok(Plane { values, step: is_stepped.then_some(self.scale.step) })
    }

    fn unpack(&self, data: &[u8], count: usize) -> Result<Vec<f32>, Error> {
        let scale = self.scale;
        if self.least().is_some_and(|least| !least.is_finite() || !scale.step.is_normal()) {
            return Err(Error::Damaged("its scale factors are impossible".into()));
        }
        let values: Vec<f32> = match &self.packing {
            Packing::Constant => vec![scale.value(0); count],
            Packing::Simple { bits } => scale.values(Bits::new(data).list(*bits, count)?),
            Packing::Complex(complex) => complex.unpack(data, count, scale)?,
            Packing::Jpeg2000 => scale.values(jpeg2000::unpack(data, count)?),
            Packing::Png => scale.values(png::unpack(data, count)?),
            Packing::Ccsds(ccsds) => scale.values(ccsds.unpack(data, count)?),
            Packing::Float32 => {
                data.as_chunks().0.iter().take(count).map(|&x| f32::from_be_bytes(x)).collect()
            }
            Packing::Float64 => {
                data.as_chunks().0.iter().take(count).map(|&x| f64::from_be_bytes(x) as f32).collect()
            }
        };
        if values.len() == count { Ok(values) } else { Err(too_short()) }
    }
}
