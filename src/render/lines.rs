//! Smooth lines.

use bytemuck::{Pod, Zeroable};

use super::{
    device::{Binding, Device},
    program::Program,
    view::ViewUniform,
};
use crate::map::Stroke;

/// `Pen` in `lines.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PenUniform {
    color: [f32; 4],
    width: f32,
    period: f32,
    centre: f32,
    padding: f32,
}

/// A stroke on the GPU.
pub struct Lines {
    segments: wgpu::Buffer,
    count: u32,
    color: [f32; 4],
    width: f32,
}

/// What all lines of a frame share.
pub struct Sheet {
    pub view: ViewUniform,
    pub format: wgpu::TextureFormat,
    pub pixel_ratio: f32,
}

impl Lines {
    pub fn upload(device: &Device, strokes: &[Stroke]) -> Vec<Self> {
        let upload = |Stroke { segments, color, width }: &Stroke| Self {
            segments: device.vertices(bytemuck::cast_slice(segments)),
            count: segments.len() as u32,
            color: *color,
            width: *width,
        };
        strokes.iter().filter(|stroke| !stroke.segments.is_empty()).map(upload).collect()
    }

    /// With a `period`, segments are moved by whole periods along x to lie nearest to `centre`.
    pub fn draw(
        &self,
        device: &Device,
        pass: &mut wgpu::RenderPass,
        sheet: &Sheet,
        [period, centre]: [f32; 2],
    ) {
        let pen = PenUniform {
            color: self.color,
            width: self.width * sheet.pixel_ratio,
            period,
            centre,
            padding: 0.0,
        };
        let bindings = [
            (0, Binding::Uniform(bytemuck::bytes_of(&sheet.view))),
            (1, Binding::Uniform(bytemuck::bytes_of(&pen))),
        ];
        device.prepare(Program::Lines(sheet.format), &bindings).set(pass);
        pass.set_vertex_buffer(0, self.segments.slice(..));
        pass.draw(0..4, 0..self.count);
    }
}
