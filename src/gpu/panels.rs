//! Draws several panels, each as a frame of its own, and sets them side by side.

use std::mem::swap;

use glam::UVec2;

use super::{
    Renderer, Shot,
    device::Texture,
    light::Light,
    members::MemberTexture,
    pass::Pass,
    shadow::Shadow,
    targets::{Painted, Targets, copy},
};

/// What one panel keeps from frame to frame.
#[derive(Default)]
pub struct Pane {
    frame: Option<Texture>,
    targets: Option<Targets>,
    painted: Painted,
    shadow: Option<Shadow>,
    light: Option<Light>,
    members: Option<MemberTexture>,
}

impl Pane {
    pub fn bytes(&self) -> usize {
        let textures = [
            self.frame.as_ref(),
            self.light.as_ref().map(|it| &it.texture),
            self.members.as_ref().map(|it| &it.texture),
        ];
        textures.into_iter().flatten().map(Texture::bytes).sum::<usize>()
            + self.targets.as_ref().map_or(0, Targets::bytes)
    }
}

impl Renderer {
    /// Each shot comes with the pixel at which it begins. Tells whether smoothing would add to any.
    pub fn draw_panels(&mut self, shots: &[(Shot, UVec2)], target: &wgpu::Texture) -> bool {
        if let [(only, _)] = shots {
            self.panes.clear();
            return self.draw(only, target);
        }
        self.exchange(&mut Pane::default());
        let (mut panes, mut is_jagged) = (std::mem::take(&mut self.panes), false);
        panes.resize_with(shots.len(), Pane::default);
        for (pane, (shot, _)) in panes.iter_mut().zip(shots) {
            let size = shot.camera.size.to_array().map(|side| side as usize);
            let kept = pane
                .frame
                .take()
                .filter(|it| it.shape()[..2] == size && it.texture.format() == target.format());
            let frame = kept.unwrap_or_else(|| self.device.target(target.format(), size));
            self.exchange(pane);
            is_jagged |= self.draw(shot, &frame.texture);
            self.exchange(pane);
            pane.frame = Some(frame);
        }
        self.device.submit(|encoder| {
            let (screen, clear) =
                (target.create_view(&Default::default()), Some(shots[0].0.style.theme.background()));
            let mut pass = Pass { colors: &[&screen], clear, ..Pass::default() }.begin(encoder);
            for (frame, (_, at)) in panes.iter().filter_map(|pane| pane.frame.as_ref()).zip(shots) {
                copy(&self.device, &mut pass, frame, *at, UVec2::new(target.width(), target.height()));
            }
        });
        self.panes = panes;
        is_jagged
    }

    fn exchange(&mut self, pane: &mut Pane) {
        swap(&mut self.targets, &mut pane.targets);
        swap(&mut self.painted, &mut pane.painted);
        swap(&mut self.shadow, &mut pane.shadow);
        swap(&mut self.layers.light, &mut pane.light);
        swap(&mut self.layers.members, &mut pane.members);
    }
}
