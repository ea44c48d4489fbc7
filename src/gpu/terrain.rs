//! The map on the ground. It is drawn among the slices, with depth, so that rays stop at it.

use std::rc::Rc;

use super::{
    device::{Device, Vertices},
    ground::Ground,
    lines::{DrawContext, Lines},
    program::{PICK_FORMAT, Program},
};
use crate::{
    data::relief::Relief,
    world::{
        map::{Map, Style},
        space::Rect,
    },
};

pub struct Terrain {
    relief: Rc<Relief>,
    strip: Vertices,
    /// The map's lines on the relief, with what they were made from.
    draped: Option<(Rc<Map>, Style, Vec<Lines>)>,
}

impl Terrain {
    /// Keeps what it can of `earlier`.
    pub fn of(earlier: Option<Self>, device: &Device, relief: &Rc<Relief>, ground: &Ground) -> Self {
        let mut terrain = earlier.filter(|kept| kept.relief == *relief).unwrap_or_else(|| {
            let strip = device.vertices(bytemuck::cast_slice(&relief.strip()));
            Self { relief: relief.clone(), strip, draped: None }
        });
        terrain.draped.take_if(|(map, style, _)| !Rc::ptr_eq(map, &ground.map) || *style != ground.style);
        terrain.draped.get_or_insert_with(|| {
            let strokes = ground.map.strokes(ground.style);
            let draped: Vec<_> = strokes.iter().map(|stroke| terrain.relief.drape(stroke)).collect();
            (ground.map.clone(), ground.style, Lines::upload(device, &ground.map.space, &draped))
        });
        terrain
    }

    pub fn bytes(&self) -> usize {
        self.strip.bytes()
    }

    /// In a pick, it blanks what it hides.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, ground: &Ground, shown: Rect) {
        let pick = context.format == PICK_FORMAT;
        let shifted = |x| {
            ground.prepare(
                Program::Terrain { pick, globe: context.view.is_on_globe() },
                context,
                shown,
                [x, self.relief.top],
            )
        };
        for (shift, vertices) in self.relief.copies_in(shown) {
            shifted(shift).set(pass);
            self.strip.set(pass);
            pass.draw(vertices, 0..1);
        }
        shifted(0.0).draw(context.device, pass, &self.relief.skirts(shown));
        for lines in self.draped.iter().filter(|_| !pick).flat_map(|draped| &draped.2) {
            lines.draw(pass, context, ground.pen(lines, shown));
        }
    }
}
