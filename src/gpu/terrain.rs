//! The map on the ground. It is drawn among the slices, with depth, so that rays stop at it.

use std::rc::Rc;

use super::{
    device::{Device, Prepared, Texture, Vertices},
    ground::Ground,
    lines::{Lines, Sheet},
    program::Program,
    view::ViewUniform,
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
            (ground.map.clone(), ground.style, Lines::upload(device, &draped))
        });
        terrain
    }

    pub fn bytes(&self) -> usize {
        self.strip.bytes()
    }

    pub fn draw(
        &self,
        device: &Device,
        pass: &mut wgpu::RenderPass,
        sheet: &Sheet,
        (ground, shown): (&Ground, Rect),
        shadows: Option<&Texture>,
    ) {
        let top = self.relief.top;
        self.draw_mesh(device, pass, shown, |shift| {
            ground.prepare(
                device,
                Program::Terrain { pick: false },
                &sheet.view,
                (shown, [shift, top]),
                shadows,
            )
        });
        for lines in self.draped.iter().flat_map(|draped| &draped.2) {
            lines.draw(device, pass, sheet, ground.pen(lines, shown));
        }
    }

    /// Blanks what it hides from a pick.
    pub fn hide(
        &self,
        device: &Device,
        pass: &mut wgpu::RenderPass,
        view: &ViewUniform,
        (ground, shown): (&Ground, Rect),
    ) {
        self.draw_mesh(device, pass, shown, |shift| {
            ground.prepare(device, Program::Terrain { pick: true }, view, (shown, [shift, 0.0]), None)
        });
    }

    fn draw_mesh(
        &self,
        device: &Device,
        pass: &mut wgpu::RenderPass,
        shown: Rect,
        shifted: impl Fn(f64) -> Prepared,
    ) {
        for (shift, vertices) in self.relief.copies_in(shown) {
            shifted(shift).set(pass);
            self.strip.set(pass);
            pass.draw(vertices, 0..1);
        }
        shifted(0.0).draw(device, pass, &self.relief.skirts(shown));
    }
}
