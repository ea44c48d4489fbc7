//! Smooth lines.

use glam::Vec3;

use super::{
    device::{Bind, Device, Texture, Vertices},
    program::Program,
    view::ViewUniform,
};
use crate::world::{globe::LONGEST_PIECE, map::Stroke, space::Space};

uniform! {
    /// `Pen` in `lines.wgsl`, which explains its members.
    pub struct Pen {
        pub color: [f32; 4],
        pub within: [f32; 4],
        pub fills: [f32; 4],
        /// In CSS pixels until it is drawn with, as is `dash`.
        pub width: f32,
        pub period: f32,
        pub lift: f32,
        pub fill_z: f32,
        pub dash: f32,
        pub padding: [f32; 3],
    }
}

/// A stroke on the GPU.
pub struct Lines {
    segments: Vertices,
    count: u32,
    pub pen: Pen,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Ignore,
    /// Slices hide the lines behind them.
    Test,
    /// The lines hide what is behind them too.
    Write,
}

/// What the lines and the ground of one pass share.
#[derive(Clone, Copy)]
pub struct DrawContext<'a> {
    pub device: &'a Device,
    pub view: ViewUniform,
    pub format: wgpu::TextureFormat,
    pub pixel_ratio: f32,
    pub depth: Depth,
    /// They cover the map's own rectangle.
    pub shadows: Option<&'a Texture>,
}

/// Short enough to follow the globe.
fn pieces_of(ends: &[[f32; 3]; 2]) -> impl Iterator<Item = [[f32; 3]; 2]> + use<> {
    let [a, b] = ends.map(Vec3::from);
    let count = ((b - a).truncate().length() / LONGEST_PIECE as f32).ceil().clamp(1.0, 512.0);
    (0..count as u16).map(move |n| [n, n + 1].map(|end| a.lerp(b, f32::from(end) / count).into()))
}

impl Lines {
    /// `None` if there are no segments.
    pub fn new(
        device: &Device,
        space: &Space,
        segments: &[[[f32; 3]; 2]],
        color: [f32; 4],
        width: f32,
    ) -> Option<Self> {
        let pieces = space.is_globe().then(|| Vec::from_iter(segments.iter().flat_map(pieces_of)));
        let segments = pieces.as_deref().unwrap_or(segments);
        (!segments.is_empty()).then(|| Self {
            segments: device.vertices(bytemuck::cast_slice(segments)),
            count: segments.len() as u32,
            pen: Pen { color, within: [-1e9, -1e9, 1e9, 1e9], width, ..Pen::default() },
        })
    }

    pub fn upload(device: &Device, space: &Space, strokes: &[Stroke]) -> Vec<Self> {
        strokes.iter().filter_map(|it| Self::new(device, space, &it.segments, it.color, it.width)).collect()
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, context: &DrawContext, pen: Pen) {
        let DrawContext { device, ref view, format, pixel_ratio, depth, .. } = *context;
        let pen = Pen { width: pen.width * pixel_ratio, dash: pen.dash * pixel_ratio, ..pen };
        let bindings = [Bind::View.uniform(view), Bind::Options.uniform(&pen)];
        device.prepare(Program::Lines { format, depth, globe: view.is_on_globe() }, &bindings).set(pass);
        self.segments.set(pass);
        pass.draw(0..4, 0..self.count);
    }
}
