//! How far two pictures are apart, to the eye.

use std::{fs, io::Cursor, path::Path};

/// The side of a patch, in pixels.
const PATCH: usize = 6;

pub struct Picture {
    size: [usize; 2],
    pixels: Vec<[u8; 3]>,
}

/// In 8-bit levels. A pixel's error is that of its worst channel.
#[derive(Debug)]
pub struct Difference {
    pub mean: f64,
    /// The greatest mean over a patch, wherever it lies. A thin line has little weight in `mean`.
    pub worst_patch: f64,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let bytes = fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(frame.color_type, png::ColorType::Rgb);
        Self { size: [frame.width as usize, frame.height as usize], pixels: bytes.as_chunks().0.into() }
    }

    pub fn write(&self, path: &Path) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let [width, height] = self.size.map(|side| side as u32);
        let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
    }

    fn errors(&self, other: &Self) -> Vec<u8> {
        assert_eq!(self.size, other.size);
        let error = |(a, b): (&[u8; 3], &[u8; 3])| (0..3).map(|n| a[n].abs_diff(b[n])).max().unwrap();
        self.pixels.iter().zip(&other.pixels).map(error).collect()
    }

    pub fn difference(&self, other: &Self) -> Difference {
        let (errors, [width, height]) = (self.errors(other), self.size);
        let sum = |errors: &[u8]| errors.iter().map(|&error| u32::from(error)).sum::<u32>();
        let patch = |x, y| (y..y + PATCH).map(|row| sum(&errors[row * width + x..][..PATCH])).sum::<u32>();
        let patches = (0..=height - PATCH).flat_map(|y| (0..=width - PATCH).map(move |x| patch(x, y)));
        Difference {
            mean: f64::from(sum(&errors)) / errors.len() as f64,
            worst_patch: f64::from(patches.max().unwrap()) / PATCH.pow(2) as f64,
        }
    }

    /// Black where they agree, and white where they are 64 levels apart.
    pub fn difference_picture(&self, other: &Self) -> Self {
        let pixels = self.errors(other).into_iter().map(|error| [error.saturating_mul(4); 3]);
        Self { size: self.size, pixels: pixels.collect() }
    }
}
