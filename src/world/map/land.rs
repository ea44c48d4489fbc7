//! Which parts of the map are land. Crossing a coast swaps land and sea, so no polygons are needed,
//! which projections would cut open.

use glam::DVec2;

use super::Segment;
use crate::world::space::Rect;

const TEXELS: f64 = 2e6;

pub struct Land {
    pub size: [usize; 2],
    /// Rows are whole words, which are filled eight texels at a time.
    words: Vec<u64>,
    low: DVec2,
    step: DVec2,
}

/// All sea.
impl Default for Land {
    fn default() -> Self {
        Self { size: [8, 1], words: vec![0], low: DVec2::ZERO, step: DVec2::ONE }
    }
}

impl Land {
    /// It is to get all its coasts, and then to be filled.
    pub fn at_sea(rect: Rect) -> Self {
        let sides = rect.size() * (TEXELS / rect.size().element_product()).sqrt();
        let size @ [nx, ny] = sides.to_array().map(|side| (side as usize).clamp(8, 2048).next_multiple_of(8));
        let step = rect.size() / DVec2::new(nx as f64, ny as f64);
        Self { size, words: vec![0; nx * ny / 8], low: rect.low, step }
    }

    /// 255 on land, from the rectangle's low corner.
    pub fn texels(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub fn first_texel(&self) -> DVec2 {
        self.low + self.step / 2.0
    }

    /// Marks the swaps: up each column, and along the first row.
    pub fn add_coasts(&mut self, coasts: &[Segment]) {
        let ([nx, ny], texels) = (self.size, bytemuck::cast_slice_mut::<_, u8>(&mut self.words));
        for &[a, b] in coasts {
            let (a, b) = ((a - self.low) / self.step - 0.5, (b - self.low) / self.step - 0.5);
            for i in a.x.min(b.x).ceil() as usize..(a.x.max(b.x).ceil() as usize).min(nx) {
                let j = (a.y + (b.y - a.y) * (i as f64 - a.x) / (b.x - a.x)).ceil() as usize;
                if (1..ny).contains(&j) {
                    texels[j * nx + i] ^= u8::MAX;
                }
            }
            let i = (a.x + (b.x - a.x) * a.y / (a.y - b.y)).ceil() as usize;
            if (a.y > 0.0) != (b.y > 0.0) && (1..nx).contains(&i) {
                texels[i] ^= u8::MAX;
            }
        }
    }

    pub fn filled(mut self, is_first_land: bool) -> Self {
        let (words, row) = (&mut self.words[..], self.size[0] / 8);
        let mut before = if is_first_land { u8::MAX } else { 0 };
        for texel in bytemuck::cast_slice_mut::<_, u8>(&mut words[..row]) {
            *texel ^= before;
            before = *texel;
        }
        for n in row..words.len() {
            words[n] ^= words[n - row];
        }
        self
    }
}
