//! Draws a picture's layers: slices as triangles, then one raycast through all the rest.
//! Translucent slices part that raycast, and are drawn between its parts.

use std::rc::Rc;

use super::{
    cache::GpuCache,
    coasts::Coasts,
    colors::Colors,
    device::{Bind, Binding, Device, Texture},
    flags::ShaderFlags,
    footprint,
    light::Light,
    members::MemberTexture,
    pass::{CLEAR, Pass},
    picture::{Picture, ResolvedLayer},
    program::{Fill, MakeWgsl, PICK_FORMAT, Program, RaycastKey, Rays, Rewrite},
    rays::{Chosen, Level, Raycaster},
    slabs::Slabs,
    slice::Triangles,
    step_size::StepSize,
    targets::{Painted, Targets},
    uniforms::uniforms,
    view::ViewUniform,
};
use crate::world::{
    camera::Camera,
    space::{Rect, Space},
};

/// Another way to trace rays, for reference pictures, baselines and counting.
pub struct Tracer {
    /// Makes the raycaster's WGSL from two parts: what all ways share, and the product's `trace`.
    pub wgsl: Rc<MakeWgsl>,
    /// They are bound from the number `BindTracer` on.
    pub textures: Vec<Texture>,
    pub passes: Passes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passes {
    /// The exact pass alone, wherever a layer's box is in sight.
    Exact,
    /// A quick pass and an exact one, as in the product.
    Both,
    /// The same, with rays also where no occupied cell is in sight.
    BothEverywhere,
}

/// A picture as it stands in the world.
#[derive(Clone, Copy)]
pub struct Staged<'a> {
    pub picture: &'a Picture,
    pub space: &'a Space,
    /// The part of the plane that is drawn.
    pub shown: Rect,
}

/// The pixels that get rays.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Every,
    /// See [`super::motion`].
    Moving,
    /// Those that [`super::outlines`] has found. They are drawn into the jittered target.
    Outlines,
}

pub struct Layers {
    pub cache: GpuCache,
    pub tracer: Option<Tracer>,
    pub members: Option<MemberTexture>,
    pub light: Option<Light>,
    pub coasts: Option<Coasts>,
    colors: Colors,
}

impl Layers {
    pub fn new(device: &Device) -> Self {
        Self {
            cache: GpuCache::new(device),
            tracer: None,
            members: None,
            light: None,
            coasts: None,
            colors: Colors::new(device),
        }
    }

    /// Uploads the samples that a picture's slices are drawn from, and lets go of any others.
    pub fn hold_members(&mut self, picture: &Picture) {
        self.members = MemberTexture::of(self.members.take(), &self.cache.device, picture);
    }

    pub fn hold_light(&mut self, staged: Staged) {
        self.light = Light::of(self.light.take(), staged, &self.cache);
    }

    /// `solids` draws more among the slices, with depth. The view for shadows has no camera.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        staged: Staged,
        (camera, view): (Option<&Camera>, ViewUniform),
        targets: &Targets,
        solids: Option<&dyn Fn(&mut wgpu::RenderPass)>,
        coverage: Coverage,
    ) -> Painted {
        let (picture, [width, height]) = (staged.picture, targets.size);
        let device = &self.cache.device;
        let pick = targets.colors[0].texture.format() == PICK_FORMAT;
        self.colors.upload(device, picture);
        let passes = self.tracer.as_ref().map_or(Passes::Both, |tracer| tracer.passes);
        let boxes = match passes {
            _ if pick => Vec::new(),
            Passes::Both => footprint::occupied_boxes(staged, &self.cache),
            _ => picture
                .raycast()
                .map(|layer| layer.bounds(staged.space, staged.shown, picture.height))
                .collect(),
        };
        let rate = width as f64 / targets.colors[0].shape()[0] as f64;
        let for_slabs = camera.filter(|_| !pick && self.tracer.is_none());
        let slabs =
            for_slabs.and_then(|camera| Slabs::of(staged, &boxes, (camera, &view), targets.size, rate));
        let boxes = boxes.into_iter().filter_map(|it| camera.map_or(Some(it), |camera| camera.bent_box(it)));
        let footprint = footprint::covering(boxes, view.clip_from_bent(), targets.size);
        let steps = Vec::from_iter(picture.layers.iter().map(StepSize::of));
        let placement = self.light.as_ref().map(|light| light.placement(staged)).unwrap_or_default();
        let coasts = self.coasts.as_ref().filter(|_| !pick && camera.is_some());
        let (regions, layers) =
            uniforms(staged, &self.cache, &steps, slabs.as_ref(), placement, coasts.map(|it| it.rect));
        let bindings = [
            Bind::View.uniform(&view),
            Bind::Regions.uniform(&regions),
            Bind::Pool.texture(&self.cache.pool.texture),
            Bind::Tables.texture(&self.cache.tables),
            Bind::Display.texture(&self.cache.displays[0].texture),
            Bind::Sampler.sampler(false),
            Bind::Layers.uniform(&layers),
            Bind::Transfers.texture(&self.colors.transfers),
            Bind::Palettes.texture(&self.colors.palettes),
            Bind::PolarDisplay.texture(&self.cache.displays[1].texture),
        ]
        .map(|binding| device.upload(binding));
        let level = match coverage {
            Coverage::Outlines => Level { colors: targets.jittered(device), ..targets.level(Chosen::Cells) },
            _ => targets.level(Chosen::Every),
        };
        let colors: Vec<_> =
            [level.colors].into_iter().chain(&targets.colors[1..]).map(|it| &it.view).collect();
        let mut pass =
            Pass { colors: &colors, clear: CLEAR, viewport: Some([0, 0, width, height]), ..Pass::default() };

        let triangles = Triangles::of(staged, camera, pick);
        let sampling = ShaderFlags::default().sampling(picture.regions());
        let members = self.members.as_ref().map(|it| (it.uniforms(staged), &it.texture));
        let fill = |fill, depths: &[Binding]| {
            let (mut flags, mut bindings) = (sampling.drawing(&picture.layers), [&bindings, depths].concat());
            flags.globe = view.is_on_globe();
            // One pipeline serves all views.
            (flags.exact, flags.detail, flags.wraps, flags.veils) = (true, true, true, fill == Fill::Veil);
            if let Some((uniforms, texture)) = &members {
                flags.members = true;
                bindings.extend([Bind::Ensembles.uniform(uniforms), Bind::Members.texture(texture)]);
            }
            device.prepare(Program::Slice(flags, fill), &bindings)
        };
        let has_veils = !triangles.veils.is_empty();
        let has_depth = !triangles.solids.is_empty() || has_veils || solids.is_some();
        if has_depth {
            let mut slices = Pass { depth: Some(&targets.slice_depth.view), ..pass }.begin(encoder);
            if !triangles.solids.is_empty() {
                let prepared = fill(if pick { Fill::Pick } else { Fill::Solid }, &[]);
                prepared.draw(device, &mut slices, &triangles.solids);
            }
            solids.inspect(|draw| draw(&mut slices));
            pass.clear = None;
        }

        let flags = ShaderFlags {
            slices: has_depth,
            veils: has_veils,
            globe: view.is_on_globe(),
            coasts: coasts.is_some(),
            ..sampling
        };
        let key = RaycastKey::of(picture, flags, steps.iter().flatten().any(|step| step.pre_integrated));
        let needs_exact = picture.raycast().any(ResolvedLayer::needs_exact_sampler);
        let has_rays = key.surfaces + key.volumes > 0 && (pick || !footprint.is_empty());
        if let Some(light) = self.light.as_mut().filter(|_| has_rays && !pick && camera.is_some()) {
            let program = RaycastKey::of(picture, sampling, false).program(Rays::Light, needs_exact);
            light.spread(device, |own| {
                device.prepare(program, &[&bindings[..], &[Bind::Light.texture(own)]].concat())
            });
        }
        let key = &RaycastKey { tracer: self.tracer.as_ref().map(|it| Rewrite(it.wgsl.clone())), ..key };
        // For rays that end at the first of `depths`, and start at the second if there is one.
        let raycaster = |depths| {
            let mut bindings: Vec<Binding> = [&bindings[..], depths].concat();
            bindings.push(Bind::Skip.texture(&self.cache.skip.texture));
            bindings
                .extend(self.light.iter().filter(|_| !pick).map(|light| Bind::Light.texture(&light.texture)));
            bindings.extend(coasts.map(|coasts| Bind::Land.texture(&coasts.texture)));
            bindings.extend(self.tracer.iter().flat_map(|tracer| Bind::Tracer.textures(&tracer.textures)));
            Raycaster { device, key, is_exact: pick || passes == Passes::Exact || needs_exact, bindings }
        };
        let is_plain = has_rays && slabs.is_none() && !has_veils && self.tracer.is_none();
        let trace = |encoder: &mut wgpu::CommandEncoder, rays: &Raycaster| {
            let prepare = |kind| device.prepare(key.program(kind, rays.is_exact), &rays.bindings);
            match &slabs {
                _ if !has_rays => _ = pass.begin(encoder),
                _ if pick => prepare(Rays::Pick).cover(&mut pass.begin(encoder), 0),
                Some(slabs) => prepare(Rays::Slabs).draw(device, &mut pass.begin(encoder), &slabs.corners),
                None if let Some(camera) = camera.filter(|_| is_plain && coverage == Coverage::Moving) => {
                    let cores = footprint::cores(staged, &self.cache, camera, &view);
                    targets.pyramid(device).draw(encoder, rays, targets, &footprint, &cores);
                }
                None => rays.trace(encoder, level, &footprint, pass.clear),
            }
        };

        if has_veils {
            // Each round draws the farthest veil that is left, over the rays' way from there to what is
            // drawn. The last finds none. The two depths change places, and so two rounds serve all.
            let depths = [&targets.slice_depth, targets.veil_depth(device)];
            let owns =
                [0, 1].map(|n| [Bind::SliceDepth.texture(depths[n]), Bind::VeilDepth.texture(depths[1 - n])]);
            let rounds = [0, 1].map(|n| {
                (
                    &depths[1 - n].view,
                    fill(Fill::Peel, &owns[n][..1]),
                    raycaster(&owns[n]),
                    fill(Fill::Veil, &owns[n]),
                )
            });
            for (n, (depth, peel, rays, veil)) in (0..=triangles.veil_depth).zip(rounds.iter().cycle()) {
                let corners = if n < triangles.veil_depth { &triangles.veils[..] } else { &[] };
                let peeling = Pass { colors: &[], depth: Some(*depth), first_depth: 1.0, ..pass };
                peel.draw(device, &mut peeling.begin(encoder), corners);
                trace(encoder, rays);
                veil.draw(device, &mut pass.begin(encoder), corners);
            }
        } else {
            trace(encoder, &raycaster(&[Bind::SliceDepth.texture(&targets.slice_depth)]));
        }
        let has_outlines = key.surfaces > 0 || key.flags.pre_integrated || has_depth;
        Painted {
            footprint: if has_depth { vec![[0, 0, width as u32, height as u32]] } else { footprint },
            has_outlines,
            is_jagged: has_outlines && is_plain && coverage == Coverage::Every,
        }
    }
}
