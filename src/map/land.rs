//! Which parts of the map are land. Crossing a coast swaps land and sea, so no polygons are needed,
//! which projections would cut open.

use glam::DVec2;

use super::Segment;
use crate::space::Rect;

const TEXELS: f64 = 2e6;

pub struct Land {
    pub size: [usize; 2],
    /// 255 on land, from the rectangle's low corner.
    pub texels: Vec<u8>,
}

impl Land {
    pub fn new(rect: Rect, coasts: &[Segment], is_land: impl Fn(DVec2) -> bool) -> Self {
        let texels = if coasts.is_empty() { 1.0 } else { TEXELS };
        let sides = (rect.size() * (texels / rect.size().element_product()).sqrt())
            .ceil()
            .clamp(DVec2::splat(2.0), DVec2::splat(2048.0));
        let size @ [nx, ny] = sides.to_array().map(|side| side as usize);
        let step = rect.size() / sides;
        let mut texels = vec![0u8; nx * ny];

        // First mark the swaps: up each column, and along the first row.
        for [a, b] in coasts.iter().map(|ends| ends.map(|end| (end - rect.low) / step - 0.5)) {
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
        texels[0] = if is_land(rect.low + step / 2.0) { u8::MAX } else { 0 };
        for n in 1..nx * ny {
            texels[n] ^= texels[if n < nx { n - 1 } else { n - nx }];
        }
        Self { size, texels }
    }
}
