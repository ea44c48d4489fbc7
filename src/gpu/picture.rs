//! A scene with nothing left open and its data at hand: what the renderer draws.

use std::rc::Rc;

use glam::{DVec2, DVec3};
use skybrick_field::Blend;

use crate::{
    data::{Cone, ResidentRegion, ResidentRegions, section_samples::SectionSamples},
    scene::{Clip, LayerKind, MAX_LAYERS, SliceAxis, transfer::Transfer},
    world::{
        cuts::Cuts,
        space::{Height, Rect, Space},
    },
};

/// Each layer reads up to three fields: see [`ResolvedLayer::channels`].
pub const CHANNELS: usize = 3 * MAX_LAYERS;

/// As many as a shader's vector holds.
const MOST_TOGETHER: usize = 4;

/// What colours an isosurface.
#[derive(Clone, PartialEq)]
pub struct Paint {
    pub transfer: Transfer,
    /// `None` for the altitude.
    pub regions: Option<ResidentRegions>,
}

/// A layer shows only where this field is within the range.
#[derive(Clone, PartialEq)]
pub struct Mask {
    pub regions: ResidentRegions,
    pub range: [f64; 2],
}

/// How a slice shows one sweep.
#[derive(Clone, PartialEq)]
pub struct OnSweep {
    pub cone: Cone,
    /// Whether each gate has one colour.
    pub is_sharp: bool,
    /// Whether it is laid on the map, under all lines. It is still cut and masked where the beam really is.
    pub is_flat: bool,
}

#[derive(Clone, PartialEq)]
pub enum LayerStyle {
    Isosurface {
        value: f64,
        color: [f32; 4],
        paint: Option<Paint>,
        lit: bool,
        /// The values that it is closed over at the domain's sides: all above its own, or all below.
        capped: Option<[f64; 2]>,
    },
    Volume {
        transfer: Transfer,
        lit: bool,
        as_slices: bool,
    },
    /// `bands` are one edge, and the interval to the next.
    Slice {
        transfer: Transfer,
        axis: SliceAxis,
        at: f64,
        path: Vec<[f64; 2]>,
        bands: Option<[f64; 2]>,
        opacity: f32,
        sweep: Option<OnSweep>,
        /// An ensemble's statistic is drawn from these, and not from the layer's regions.
        sample_sets: Vec<Rc<SectionSamples>>,
    },
}

impl LayerStyle {
    pub fn kind(&self) -> LayerKind {
        match self {
            Self::Isosurface { .. } => LayerKind::Isosurface,
            Self::Volume { .. } => LayerKind::Volume,
            Self::Slice { .. } => LayerKind::Slice,
        }
    }

    pub fn is_opaque_surface(&self) -> bool {
        matches!(self, Self::Isosurface { color: [.., 1.0], .. })
    }

    pub fn is_translucent_surface(&self) -> bool {
        matches!(self, Self::Isosurface { color, .. } if color[3] < 1.0)
    }

    pub fn is_lit(&self) -> bool {
        matches!(self, Self::Isosurface { lit: true, .. } | Self::Volume { lit: true, .. })
    }

    pub fn capped(&self) -> Option<[f64; 2]> {
        if let Self::Isosurface { capped, .. } = self { *capped } else { None }
    }

    /// Of its triangles: a slice's own, and 1 for the faces of cuts.
    pub fn opacity(&self) -> f32 {
        if let Self::Slice { opacity, .. } = self { *opacity } else { 1.0 }
    }

    pub fn sample_sets(&self) -> &[Rc<SectionSamples>] {
        if let Self::Slice { sample_sets, .. } = self { sample_sets } else { &[] }
    }

    pub fn sweep(&self) -> Option<&OnSweep> {
        if let Self::Slice { sweep, .. } = self { sweep.as_ref() } else { None }
    }

    pub fn transfer(&self) -> Option<&Transfer> {
        match self {
            Self::Isosurface { paint, .. } => paint.as_ref().map(|paint| &paint.transfer),
            Self::Volume { transfer, .. } | Self::Slice { transfer, .. } => Some(transfer),
        }
    }

    /// The values at which a ray can meet something.
    pub fn raycast_intervals(&self) -> Option<Vec<[f64; 2]>> {
        match self {
            Self::Isosurface { value, .. } => Some(vec![[*value; 2]]),
            Self::Volume { transfer, .. } => Some(transfer.visible_intervals()),
            Self::Slice { .. } => None,
        }
    }

    /// Whether 0 dBZ is clear, so that it can stand for no echo.
    pub fn hides_no_echo(&self) -> bool {
        let is_above_zero = |&[low, high]: &[f64; 2]| low >= 0.0 && high > 0.0;
        self.raycast_intervals().is_some_and(|intervals| intervals.iter().all(is_above_zero))
    }
}

#[derive(Clone, PartialEq)]
pub struct ResolvedLayer {
    /// Its place among the scene's layers.
    pub index: usize,
    /// The only panel that it shows in.
    pub panel: Option<usize>,
    pub style: LayerStyle,
    pub clip: Clip,
    pub mask: Option<Mask>,
    pub regions: ResidentRegions,
}

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub height: Height,
    /// In the order of [`LayerKind`]. Slices keep the order of the scene.
    pub layers: Vec<ResolvedLayer>,
}

impl Picture {
    pub fn new(height: Height, mut unordered: Vec<ResolvedLayer>) -> Self {
        // Opaque surfaces go first, as they end the search for the others.
        let mut layers: Vec<_> = unordered.extract_if(.., |layer| layer.style.is_opaque_surface()).collect();
        for kind in [LayerKind::Isosurface, LayerKind::Volume, LayerKind::Slice] {
            layers.extend(unordered.extract_if(.., |layer| layer.style.kind() == kind));
        }
        Self { height, layers }
    }

    /// The isosurfaces and volumes.
    pub fn raycast(&self) -> impl Iterator<Item = &ResolvedLayer> {
        self.layers.iter().filter(|layer| layer.style.kind() != LayerKind::Slice)
    }

    pub fn without_slices(&self) -> Self {
        Self { height: self.height, layers: self.raycast().cloned().collect() }
    }

    pub fn in_panel(&self, panel: usize) -> Self {
        let layers = self.layers.iter().filter(|layer| layer.panel.is_none_or(|own| own == panel));
        Self { height: self.height, layers: layers.cloned().collect() }
    }

    pub fn regions(&self) -> impl Iterator<Item = &Rc<ResidentRegion>> {
        self.layers.iter().flat_map(ResolvedLayer::all_regions)
    }

    pub fn volumes(&self) -> impl Iterator<Item = &ResolvedLayer> {
        self.layers.iter().filter(|layer| layer.style.kind() == LayerKind::Volume)
    }

    /// Whether there are several volumes, and one walk serves them all: see `absorb.wgsl`.
    pub fn has_volumes_together(&self) -> bool {
        fn way(layer: &ResolvedLayer) -> impl PartialEq {
            let plans = layer.regions.iter().map(|region| &region.plan);
            let lattices = Vec::from_iter(plans.map(|it| (it.lattice, it.upward, it.depth, &it.slices)));
            (lattices, layer.clip, layer.style.is_lit())
        }
        let volumes = Vec::from_iter(self.volumes());
        let is_plain = |layer: &ResolvedLayer| layer.mask.is_none() && layer.regions.whole.polar.is_none();
        (2..=MOST_TOGETHER).contains(&volumes.len())
            && volumes.iter().all(|layer| is_plain(layer) && way(layer) == way(volumes[0]))
    }

    pub fn count(&self, kind: LayerKind) -> usize {
        self.layers.iter().filter(|layer| layer.style.kind() == kind).count()
    }
}

/// Where a region lies when the part `shown` of the plane is in the picture.
pub fn placed(region: &ResidentRegion, space: &Space, shown: Rect) -> Rect {
    let rect = region.plan.lattice.rect();
    if region.plan.lattice.wraps {
        return Rect { low: rect.low.with_x(shown.low.x), high: rect.high.with_x(shown.high.x) };
    }
    let shift = DVec2::new(space.nearest_x(rect.centre().x, shown.centre().x) - rect.centre().x, 0.0);
    Rect { low: rect.low + shift, high: rect.high + shift }
}

impl ResolvedLayer {
    /// Its own field, the one that colours it, and the one that masks it.
    pub fn channels(&self) -> [Option<&ResidentRegions>; 3] {
        let paint = if let LayerStyle::Isosurface { paint: Some(paint), .. } = &self.style {
            paint.regions.as_ref()
        } else {
            None
        };
        [Some(&self.regions), paint, self.mask.as_ref().map(|mask| &mask.regions)]
    }

    pub fn all_regions(&self) -> impl Iterator<Item = &Rc<ResidentRegion>> {
        self.channels().into_iter().flatten().flat_map(ResidentRegions::iter)
    }

    /// Whether display volumes cannot stand for its fields.
    pub fn needs_exact_sampler(&self) -> bool {
        let has_echoes = self.regions.whole.field.index.blend == Blend::Echo;
        has_echoes && !self.style.hides_no_echo()
            || self.all_regions().any(|region| region.display_shape().is_none())
    }

    pub fn cuts(&self, space: &Space, shown: Rect, height: Height) -> Cuts {
        Cuts::new(&self.clip, space, shown, height)
    }

    /// The low and high corner of the box in which the layer can show.
    pub fn bounds(&self, space: &Space, shown: Rect, height: Height) -> [DVec3; 2] {
        let whole = &self.regions.whole;
        let rect = placed(whole, space, shown);
        let rect = if whole.plan.lattice.wraps { rect.intersect(&shown) } else { rect };
        let [bottom, top] = whole.plan.upward.map(|upward| height.z_from_upward(upward));
        let [least, most] = self.cuts(space, shown, height).corners;
        let low = rect.low.extend(bottom.max(0.0)).max(least);
        [low, rect.high.extend(top.min(height.top_z())).min(most).max(low)]
    }
}
