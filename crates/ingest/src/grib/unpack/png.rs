//! Values packed as the pixels of a PNG image (template 5.41).

use std::io::Cursor;

use super::{bits::Bits, check_image_size, damaged_image, too_short};
use crate::Error;

/// A pixel's channels together are one number. The image's own depth counts, since the section
/// that describes it may give a width that PNG does not have.
pub fn unpack(data: &[u8], count: usize) -> Result<Vec<u32>, Error> {
    let damaged = |why| damaged_image("PNG", why);
    // With a bitmap, all values are in one row.
    let limits = png::Limits { bytes: 4 * count + (1 << 20) };
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(data), limits);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    check_image_size(header.size().into(), count)?;
    let bits = header.bits_per_pixel() as u32;
    if bits > Bits::MAX_WIDTH {
        return Err(Error::Damaged(format!("its PNG image has {bits} bits a pixel")));
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut pixels = vec![0; reader.output_buffer_size().ok_or_else(too_short)?];
    // Unlike reading by rows, this undoes interlacing and reaches the last checksum.
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    check_image_size([frame.width, frame.height], count)?;
    let mut numbers = vec![0; count];
    for (row, pixels) in numbers.chunks_mut(frame.width as usize).zip(pixels.chunks(frame.line_size)) {
        Bits::new(pixels).append_to_each(bits, row);
    }
    Ok(numbers)
}
