//! The states of a viewer. Each changes apart from the others.

use serde::Deserialize;

/// What a host trades for speed.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// An exact frame, and then one with smooth outlines.
    Smooth,
    Exact,
    /// For a loop that would fall behind: moving frames of data that are this many tiers coarser.
    Reduced(usize),
    /// Moving frames at this share of the full resolution, of the data that are at hand.
    Dragged(f64),
}

impl Quality {
    pub fn is_dragged(self) -> bool {
        matches!(self, Self::Dragged(_))
    }

    pub fn coarser_tiers(self) -> usize {
        if let Self::Reduced(tiers) = self { tiers } else { 0 }
    }

    pub fn moving_scale(self) -> Option<f64> {
        match self {
            Self::Smooth | Self::Exact => None,
            Self::Reduced(_) => Some(1.0),
            Self::Dragged(scale) => Some(scale.clamp(0.1, 1.0)),
        }
    }
}

/// Whether the plane that was found still belongs to the dataset.
#[derive(Clone, Copy, PartialEq)]
pub enum Plane {
    Known,
    /// The dataset or the projection has changed since.
    InDoubt,
}

/// How far the picture that is shown is on the GPU.
#[derive(Clone, Copy, PartialEq)]
pub enum Residency {
    Uploading,
    Resident,
    /// It was chosen for more memory than there now is, so nothing is uploaded until the next.
    Oversized,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Canvas {
    /// Until a first frame only a preview is fetched: no finer bricks, and no outlines.
    Blank,
    Stale,
    /// Current, but more rays would smooth its outlines.
    Jagged,
    Current,
}

impl Canvas {
    pub fn expire_if(&mut self, has_changed: bool) {
        if has_changed && *self != Self::Blank {
            *self = Self::Stale;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum NextUpdate {
    OnChange,
    /// Work is left over.
    AfterGpu,
}

/// Whether an update may keep the GPU busy with later times.
#[derive(Clone, Copy, PartialEq)]
pub enum GpuUse {
    Free,
    /// The host waits to use it.
    Awaited,
}
