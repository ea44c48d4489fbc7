//! Values packed as the pixels of an image (templates 5.40 and 5.41).

use std::{fmt::Display, io::Cursor};

use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

use super::bits::Bits;
use crate::Error;

pub fn jpeg2000(data: &[u8], count: usize) -> Result<Vec<u32>, Error> {
    let damaged = |why| damaged("JPEG 2000", why);
    let settings = DecodeSettings { strict: true, ..DecodeSettings::default() };
    let image = Image::new(data, &settings).map_err(damaged)?;
    check_size([image.width(), image.height()], count)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(damaged)?;
    let samples = decoded.components().first().map_or(&[][..], |grey| grey.samples());
    Ok(samples.iter().map(|&sample| (sample + 0.5) as u32).collect())
}

/// A pixel's channels together are one number. The image's own depth counts, since the section
/// that describes it may give a width that PNG does not have.
pub fn png(data: &[u8], count: usize) -> Result<Vec<u32>, Error> {
    let damaged = |why| damaged("PNG", why);
    let mut reader = png::Decoder::new(Cursor::new(data)).read_info().map_err(damaged)?;
    let (width, height) = reader.info().size();
    let bits = reader.info().bits_per_pixel() as u32;
    check_size([width, height], count)?;
    if bits > Bits::MAX_WIDTH {
        return Err(Error::Damaged(format!("its PNG image has {bits} bits a pixel")));
    }
    let mut numbers = vec![0; count];
    for row in numbers.chunks_mut(width as usize) {
        let pixels = reader.next_row().map_err(damaged)?.ok_or_else(super::too_short)?;
        Bits::new(pixels.data()).append_to_each(bits, row);
    }
    Ok(numbers)
}

fn check_size([width, height]: [u32; 2], count: usize) -> Result<(), Error> {
    if u64::from(width) * u64::from(height) != count as u64 {
        return Err(Error::Damaged(format!("its image is {width} × {height} pixels, for {count} values")));
    }
    Ok(())
}

fn damaged(format: &str, why: impl Display) -> Error {
    Error::Damaged(format!("its {format} image cannot be decoded: {why}"))
}
