//! A scene with nothing left open and its data at hand: what the renderer draws.

use std::rc::Rc;

use glam::{DVec2, DVec3};

use crate::{
    scene::{LayerKind, SliceAxis},
    space::{Height, Rect, Space},
    stream::{Window, Windows},
    transfer::Transfer,
};

#[derive(Clone, PartialEq)]
pub enum Look {
    Isosurface { value: f64, color: [f32; 4] },
    Volume(Transfer),
    Slice { transfer: Transfer, axis: SliceAxis, at: f64 },
}

impl Look {
    pub fn kind(&self) -> LayerKind {
        match self {
            Self::Isosurface { .. } => LayerKind::Isosurface,
            Self::Volume(_) => LayerKind::Volume,
            Self::Slice { .. } => LayerKind::Slice,
        }
    }

    pub fn is_translucent_surface(&self) -> bool {
        matches!(self, Self::Isosurface { color, .. } if color[3] < 1.0)
    }

    pub fn transfer(&self) -> Option<&Transfer> {
        match self {
            Self::Isosurface { .. } => None,
            Self::Volume(transfer) | Self::Slice { transfer, .. } => Some(transfer),
        }
    }

    /// The values at which a ray can meet something.
    pub fn raycast_intervals(&self) -> Option<Vec<[f64; 2]>> {
        match self {
            Self::Isosurface { value, .. } => Some(vec![[*value; 2]]),
            Self::Volume(transfer) => Some(transfer.visible_intervals()),
            Self::Slice { .. } => None,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Drawn {
    /// Its place among the scene's layers.
    pub index: usize,
    pub look: Look,
    /// The hPa or m between which it shows.
    pub clip: Option<[f64; 2]>,
    pub windows: Windows,
}

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub height: Height,
    /// In the order of [`LayerKind`].
    pub layers: Vec<Drawn>,
}

impl Picture {
    pub fn new(height: Height, mut unordered: Vec<Drawn>) -> Self {
        // Opaque surfaces go first, as they end the search for the others.
        let mut layers: Vec<_> = unordered
            .extract_if(.., |layer| matches!(layer.look, Look::Isosurface { color: [.., 1.0], .. }))
            .collect();
        for kind in [LayerKind::Isosurface, LayerKind::Volume, LayerKind::Slice] {
            layers.extend(unordered.extract_if(.., |layer| layer.look.kind() == kind));
        }
        Self { height, layers }
    }

    pub fn without_slices(&self) -> Self {
        Self {
            height: self.height,
            layers: self.layers[..self.layers.len() - self.count(LayerKind::Slice)].to_vec(),
        }
    }

    pub fn windows(&self) -> impl Iterator<Item = &Rc<Window>> {
        self.layers.iter().flat_map(|layer| layer.windows.iter())
    }

    pub fn count(&self, kind: LayerKind) -> usize {
        self.layers.iter().filter(|layer| layer.look.kind() == kind).count()
    }
}

/// Where a window lies when the part `shown` of the plane is in the picture.
pub fn placed(window: &Window, space: &Space, shown: Rect) -> Rect {
    let rect = window.plan.lattice.rect();
    if window.plan.lattice.wraps {
        return Rect { low: rect.low.with_x(shown.low.x), high: rect.high.with_x(shown.high.x) };
    }
    let shift = DVec2::new(space.nearest_x(rect.centre().x, shown.centre().x) - rect.centre().x, 0.0);
    Rect { low: rect.low + shift, high: rect.high + shift }
}

impl Drawn {
    /// The low and high corner of the box in which the layer can show.
    pub fn bounds(&self, space: &Space, shown: Rect, height: Height) -> [DVec3; 2] {
        let whole = &self.windows.whole;
        let rect = placed(whole, space, shown);
        let rect = if whole.plan.lattice.wraps { rect.intersect(&shown) } else { rect };
        let [mut bottom, mut top] = whole.plan.upward.map(|upward| height.z_from_upward(upward));
        if let Some([a, b]) = self.clip.map(|clip| clip.map(|level| height.z(level))) {
            bottom = bottom.max(a.min(b));
            top = top.min(a.max(b)).max(bottom);
        }
        [rect.low.extend(bottom), rect.high.extend(top)]
    }
}
