//! Smooths the outlines of a frame at rest with more rays. All other pixels stay as they are.

use super::{
    device::{Bind, Device},
    footprint::Footprint,
    pass::{CLEAR, Pass},
    program::{Motion, Program, TILE},
    rays::Chosen,
    targets::Targets,
};

/// From the middle of a pixel. With that, each of five rows and five columns has one ray.
pub const JITTERS: [[f32; 2]; 4] = [[0.2, -0.4], [0.4, 0.2], [-0.2, 0.4], [-0.4, -0.2]];

/// Splits the cells that an outline of the frame in the targets runs through.
pub fn find(device: &Device, encoder: &mut wgpu::CommandEncoder, targets: &Targets, footprint: &Footprint) {
    let level = targets.level(Chosen::Cells);
    let bindings = [Bind::Input.texture(&targets.colors[0]), Bind::Sampler.sampler(false)];
    let mut pass =
        Pass { colors: &[&level.masks.splits.view], clear: CLEAR, ..Pass::default() }.begin(encoder);
    let prepared = device.prepare(Program::Motion(Motion::Outlines), &bindings);
    prepared.cover_within(&mut pass, &level.scissors(footprint, TILE));
}

/// Takes the jittered frame into the mean of those cells, which is of `count` frames so far.
pub fn average(
    device: &Device,
    encoder: &mut wgpu::CommandEncoder,
    targets: &Targets,
    footprint: &Footprint,
    count: usize,
) {
    let (level, colors) = (targets.level(Chosen::Cells), [&targets.colors[0].view]);
    let (uniform, share) = (level.uniform(), 1.0 / (count + 1) as f64);
    let bindings = [
        Bind::Level.uniform(&uniform),
        Bind::Splits.texture(&level.masks.splits),
        Bind::Input.texture(targets.jittered(device)),
    ];
    let mut pass = level.pass(&colors, None).begin(encoder);
    pass.set_blend_constant(wgpu::Color { r: share, g: share, b: share, a: share });
    let prepared = device.prepare(Program::Motion(Motion::Average), &bindings);
    prepared.draw_range(&mut pass, level.tile_vertices(footprint));
}
