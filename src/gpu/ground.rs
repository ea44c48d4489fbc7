//! The map under the layers: land, sea, outlines and shadows.

use std::rc::Rc;

use super::{
    device::{Bind, Device, Prepared, Texture},
    lines::{Depth, DrawContext, Lines, Pen},
    program::Program,
};
use crate::world::{
    map::{Map, Style, Theme},
    space::Rect,
};

uniform! {
    /// `Ground` in `ground.wgsl`, which explains its members.
    pub struct GroundUniform {
        drawn: [f32; 4],
        covered: [f32; 4],
        sea: [f32; 4],
        land: [f32; 4],
        shadow: [f32; 4],
        shift: f32,
        top: f32,
        padding: [f32; 2],
    }
}

pub struct Ground {
    pub map: Rc<Map>,
    pub style: Style,
    land: Texture,
    /// The graticule comes first.
    lines: Vec<Lines>,
}

impl Ground {
    /// Keeps `earlier` if it shows the same.
    pub fn of(earlier: Option<Self>, device: &Device, map: &Rc<Map>, style: Style) -> Self {
        let land = match earlier {
            Some(ground) if Rc::ptr_eq(&ground.map, map) && ground.style == style => return ground,
            Some(ground) if Rc::ptr_eq(&ground.map.atlas, &map.atlas) => ground.land,
            _ => device.table(wgpu::TextureFormat::R8Unorm, map.atlas.land.size, map.atlas.land.texels()),
        };
        Self { map: map.clone(), style, land, lines: Lines::upload(device, &map.strokes(style)) }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, drawn: Rect) {
        self.prepare(Program::Ground(context.format), context, drawn, [0.0; 2]).set(pass);
        pass.draw(0..4, 0..1);
        for lines in &self.lines {
            lines.draw(pass, context, self.pen(lines, drawn));
        }
    }

    /// For a program that has the map's colours. `place` is the uniform's `shift` and `top`.
    pub fn prepare(&self, program: Program, context: &DrawContext, drawn: Rect, place: [f64; 2]) -> Prepared {
        let DrawContext { device, ref view, shadows, .. } = *context;
        let [sea, land, mut shadow] = self.style.theme.ground_colors();
        shadow[3] *= f32::from(shadows.is_some());
        let (drawn, covered, [shift, top]) =
            (drawn.to_f32(), self.map.rect.to_f32(), place.map(|km| km as f32));
        let uniform = GroundUniform { drawn, covered, sea, land, shadow, shift, top, padding: [0.0; 2] };
        let bindings = [
            Bind::View.uniform(view),
            Bind::Options.uniform(&uniform),
            Bind::Land.texture(&self.land),
            Bind::Shadows.texture(shadows.unwrap_or(&self.land)),
            Bind::Sampler.sampler(self.map.period.is_some()),
        ];
        device.prepare(program, &bindings)
    }

    /// Repeats the coasts and borders on a level slice, which hides those on the ground. They are
    /// dark on a light halo, to show on any palette.
    pub fn draw_on_slice(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, level: (Rect, f64, f32)) {
        let (rect, z, opacity) = level;
        for lines in &self.lines[self.lines.len().min(1)..] {
            let pen = Pen { lift: z as f32, ..self.pen(lines, rect) };
            let alpha = pen.color[3];
            let halo = Pen { color: [1.0, 1.0, 1.0, 0.3 * alpha], width: pen.width + 1.4, ..pen };
            lines.draw(pass, context, halo);
            // Only the host's own lines are opaque, and their colours mean something.
            let color = if alpha < 1.0 { Theme::Light.ink(alpha) } else { pen.color };
            // A translucent slice is drawn later, and leaves only what has a depth.
            let depth = if opacity < 1.0 { Depth::Write } else { context.depth };
            lines.draw(pass, &DrawContext { depth, ..*context }, Pen { color, ..pen });
        }
    }

    pub fn pen(&self, lines: &Lines, within: Rect) -> Pen {
        Pen { within: within.to_f32(), period: self.map.period.unwrap_or(0.0) as f32, ..lines.pen }
    }
}
