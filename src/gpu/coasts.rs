//! The map's lines as a texture, which opaque surfaces carry because they hide the map.
//!
//! It covers what is in view at about the screen's resolution, and both change in steps.

use std::rc::Rc;

use super::{
    device::{Device, Texture},
    ground::Ground,
    lines::{Depth, DrawContext, Pen},
    pass::{CLEAR, Pass},
    program::MASK_FORMAT,
    view::ViewUniform,
};
use crate::world::{
    camera::Camera,
    map::{Map, Style},
    space::Rect,
};

const MOST_TEXELS: f64 = 2048.0;
/// Its sides move in steps of so many texels.
const STEP: f64 = 256.0;

pub struct Coasts {
    pub texture: Texture,
    pub rect: Rect,
    drawn_from: (Rc<Map>, Style),
}

impl Coasts {
    /// The `kept` ones if they still hold. `camera` is sized in CSS pixels.
    pub fn of(
        kept: Option<Self>,
        device: &Device,
        ground: &Ground,
        camera: &Camera,
        shown: Rect,
    ) -> Option<Self> {
        let texel = ((2.0 * camera.pixel_km().log2()).floor() / 2.0).exp2();
        let rect = camera.footprint(2.0 * camera.distance).snapped(STEP * texel).intersect(&shown);
        let holds = |Self { rect: own, drawn_from: (map, style), .. }: &Self| {
            own.intersect(&rect) == rect && Rc::ptr_eq(map, &ground.map) && *style == ground.style
        };
        if kept.as_ref().is_some_and(holds) || !rect.has_area() {
            return kept.filter(holds);
        }
        let size = (rect.size() / texel).to_array().map(|side| side.clamp(1.0, MOST_TEXELS) as usize);
        let (texture, view) = (device.target(MASK_FORMAT, size), ViewUniform::from_above(rect, 1.0, size));
        let context = DrawContext {
            device,
            view,
            format: MASK_FORMAT,
            pixel_ratio: 1.0,
            depth: Depth::Ignore,
            shadows: None,
        };
        device.submit(|encoder| {
            let mut pass = Pass { colors: &[&texture.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
            for lines in ground.outlines() {
                lines.draw(
                    &mut pass,
                    &context,
                    Pen { color: [1.0, 1.0, 1.0, lines.pen.color[3]], ..ground.pen(lines, rect) },
                );
            }
        });
        Some(Self { texture, rect, drawn_from: (ground.map.clone(), ground.style) })
    }
}
