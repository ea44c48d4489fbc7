//! Loops of pictures as GIF. A frame holds only what has changed, so the map and the legends do not flicker.

use std::collections::HashMap;

pub use gif::EncodingError as Error;
use gif::{Encoder, Frame, Repeat};

/// The index after the last of a frame's colours.
const UNCHANGED: u8 = 255;

type Rgb = [u8; 3];

pub struct Gif {
    encoder: Encoder<Vec<u8>>,
    size: [u16; 2],
    last: Vec<[u8; 4]>,
}

/// A palette, and each colour's index in it. Common quantisers go by area, and would drop a hail core of a few
/// pixels. This one keeps adding the colour that is served worst, and weighs its area only lightly.
fn palette_of(counts: HashMap<Rgb, u32>) -> (Vec<Rgb>, HashMap<Rgb, u8>) {
    struct Served {
        color: Rgb,
        weight: f32,
        index: u8,
        error: f32,
    }
    let unserved = |(color, count)| Served { color, weight: (count as f32).sqrt(), index: 0, error: 1e6 };
    let (mut colors, mut palette) = (Vec::from_iter(counts.into_iter().map(unserved)), Vec::new());
    colors.sort_by_key(|it| it.color);
    for index in 0..UNCHANGED {
        let worst = colors.iter().max_by(|a, b| (a.error * a.weight).total_cmp(&(b.error * b.weight)));
        let Some(added) = worst.filter(|it| it.error > 0.0).map(|it| it.color) else { break };
        palette.push(added);
        for served in &mut colors {
            let error = (0..3).map(|n| f32::from(served.color[n].abs_diff(added[n])).powi(2)).sum();
            if error < served.error {
                (served.index, served.error) = (index, error);
            }
        }
    }
    (palette, colors.into_iter().map(|it| (it.color, it.index)).collect())
}

impl Gif {
    pub fn new(size @ [width, height]: [u16; 2]) -> Result<Self, Error> {
        let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, size, last: Vec::new() })
    }

    /// `pixels` are opaque RGBA, in rows from the top.
    pub fn add(&mut self, pixels: &[[u8; 4]], milliseconds: u16) -> Result<(), Error> {
        let changes = || {
            let numbered = pixels.iter().enumerate();
            numbered.map(|(n, pixel @ &[r, g, b, _])| (self.last.get(n) != Some(pixel)).then_some([r, g, b]))
        };
        let mut counts = HashMap::new();
        changes().flatten().for_each(|color| *counts.entry(color).or_default() += 1);
        let (mut palette, indices) = palette_of(counts);
        palette.resize(256, Rgb::default());
        self.encoder.write_frame(&Frame {
            width: self.size[0],
            height: self.size[1],
            delay: milliseconds / 10,
            transparent: Some(UNCHANGED),
            palette: Some(palette.concat()),
            buffer: changes().map(|color| color.map_or(UNCHANGED, |color| indices[&color])).collect(),
            ..Frame::default()
        })?;
        self.last = pixels.into();
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>, Error> {
        self.encoder.into_inner()
    }
}
