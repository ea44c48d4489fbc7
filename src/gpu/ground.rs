//! The map under the layers: land, sea, outlines and shadows.

use std::rc::Rc;

use super::{
    device::{Bind, Device, Prepared, Texture, Vertices},
    lines::{Depth, DrawContext, Lines, Pen},
    program::Program,
};
use crate::world::{
    map::{DRAPE_TABLE_SIDE, Drape, Map, Style, Theme},
    space::Rect,
};

uniform! {
    /// `Ground` in `ground.wgsl`, which explains its members.
    pub struct GroundUniform {
        drawn: [f32; 4],
        covered: [f32; 4],
        shaded: [f32; 4],
        draped: [f32; 4],
        sea: [f32; 4],
        land: [f32; 4],
        shadow: [f32; 4],
        shift: f32,
        top: f32,
        period: f32,
        padding: f32,
    }
}

pub struct Ground {
    pub map: Rc<Map>,
    pub style: Style,
    land: Texture,
    /// With its part of the plane, its picture and its table.
    drape: Option<(Rc<Drape>, Rect, [Texture; 2])>,
    /// The graticule comes first.
    lines: Vec<Lines>,
    /// A host's fills: the corners of their triangles, their number, and their colour.
    areas: Vec<(Vertices, u32, [f32; 4])>,
}

impl Ground {
    /// Keeps `earlier` if it shows the same.
    pub fn of(earlier: Option<Self>, device: &Device, map: &Rc<Map>, style: Style) -> Self {
        let (land, drape) = match earlier {
            Some(ground) if Rc::ptr_eq(&ground.map, map) && ground.style == style => return ground,
            Some(ground) if Rc::ptr_eq(&ground.map.atlas, &map.atlas) => (ground.land, ground.drape),
            _ => (
                device.table(wgpu::TextureFormat::R8Unorm, map.atlas.land.size, map.atlas.land.texels()),
                None,
            ),
        };
        let fills =
            map.drawings.iter().map(|drawing| drawing.fill(style)).filter(|(corners, _)| !corners.is_empty());
        Self {
            areas: fills
                .map(|(corners, color)| {
                    (device.vertices(bytemuck::cast_slice(&corners)), corners.len() as u32, color)
                })
                .collect(),
            map: map.clone(),
            style,
            land,
            drape,
            lines: Lines::upload(device, &map.space, &map.strokes(style)),
        }
    }

    /// Lays a host's picture on it, or takes that away.
    pub fn drape(&mut self, device: &Device, wanted: Option<&Rc<Drape>>) {
        let kept = self.drape.take().filter(|(own, ..)| wanted.is_some_and(|wanted| Rc::ptr_eq(own, wanted)));
        self.drape = kept.or_else(|| {
            let (drape, space) = (wanted?, &self.map.space);
            let rect = Some(drape.rect(space)).filter(Rect::has_area)?;
            let table = drape.table(space, rect);
            let textures = [
                device.table(wgpu::TextureFormat::Rgba8Unorm, drape.size, &drape.pixels),
                device.table(
                    wgpu::TextureFormat::Rgba32Float,
                    [DRAPE_TABLE_SIDE; 2],
                    bytemuck::cast_slice::<_, u8>(&table),
                ),
            ];
            Some((drape.clone(), rect, textures))
        });
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, drawn: Rect) {
        self.prepare(
            Program::Ground { format: context.format, globe: context.view.is_on_globe() },
            context,
            drawn,
            [0.0; 2],
        )
        .set(pass);
        pass.draw(0..4, 0..1);
        for (corners, count, color) in &self.areas {
            let pen = Pen { color: *color, within: drawn.to_f32(), ..Pen::default() };
            let program = Program::Areas { format: context.format, globe: context.view.is_on_globe() };
            corners.set(pass);
            context
                .device
                .prepare(program, &[Bind::View.uniform(&context.view), Bind::Options.uniform(&pen)])
                .draw_range(pass, 0..*count);
        }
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
        let shaded = self.map.space.padded_extent().to_f32();
        let (draped, [picture, table]) = self
            .drape
            .as_ref()
            .map_or(([0.0; 4], [&self.land; 2]), |(_, rect, both)| (rect.to_f32(), both.each_ref()));
        let period = self.map.period.unwrap_or(0.0) as f32;
        let uniform = GroundUniform {
            drawn,
            covered,
            shaded,
            draped,
            sea,
            land,
            shadow,
            shift,
            top,
            period,
            padding: 0.0,
        };
        let bindings = [
            Bind::View.uniform(view),
            Bind::Options.uniform(&uniform),
            Bind::Land.texture(&self.land),
            Bind::Input.texture(picture),
            Bind::Tables.texture(table),
            Bind::Shadows.texture(shadows.unwrap_or(&self.land)),
            Bind::Sampler.sampler(self.map.period.is_some()),
        ];
        device.prepare(program, &bindings)
    }

    /// Repeats the coasts and borders on a level slice, which hides those on the ground. They are
    /// dark on a light halo, to show on any palette.
    pub fn draw_on_slice(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, level: (Rect, f64, f32)) {
        let (rect, z, opacity) = level;
        for lines in self.outlines() {
            let pen = Pen { lift: z as f32, ..self.pen(lines, rect) };
            let alpha = pen.color[3];
            let halo = Pen { color: [1.0, 1.0, 1.0, 0.65 * alpha], width: pen.width + 1.5, ..pen };
            lines.draw(pass, context, halo);
            // Only the host's own lines are opaque, and their colours mean something.
            let color = if alpha < 1.0 { Theme::Light.ink(alpha) } else { pen.color };
            // A translucent slice is drawn later, and leaves only what has a depth.
            let depth = if opacity < 1.0 { Depth::Write } else { context.depth };
            lines.draw(pass, &DrawContext { depth, ..*context }, Pen { color, ..pen });
        }
    }

    /// All lines but the graticule.
    pub fn outlines(&self) -> &[Lines] {
        &self.lines[self.lines.len().min(1)..]
    }

    pub fn pen(&self, lines: &Lines, within: Rect) -> Pen {
        Pen { within: within.to_f32(), period: self.map.period.unwrap_or(0.0) as f32, ..lines.pen }
    }
}
