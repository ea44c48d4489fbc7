//! The states of a viewer. Each changes apart from the others.

/// Whether the plane that was found still belongs to the dataset.
#[derive(Clone, Copy, PartialEq)]
pub enum Plane {
    Known,
    /// The dataset has changed since.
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
    Current,
}

impl Canvas {
    pub fn expire_if(&mut self, has_changed: bool) {
        if has_changed && *self == Self::Current {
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
