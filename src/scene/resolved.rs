//! A scene with its defaults, and how an edit of that is told from what merely came back unchanged.

use std::ops::{Deref, DerefMut};

use super::{Layer, Scene, Vertical};

/// Defaults are filled in as their data arrive, and then stay, so that no step in time changes one.
/// Hosts and controls read this, and links hold it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResolvedScene(pub Scene);

impl Deref for ResolvedScene {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.0
    }
}

impl DerefMut for ResolvedScene {
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.0
    }
}

impl Scene {
    /// Takes what is chosen in `edited`, which follows `resolved` and then stands in its place.
    ///
    /// A part that comes back just as it was resolved is no new choice. A camera or a layer is one part,
    /// since its members only make sense together, and one alone may equal its default by chance.
    pub fn revise(&mut self, resolved: &mut ResolvedScene, edited: Self) {
        fn pick<T: PartialEq + Clone>(chosen: &T, resolved: &T, edited: &T) -> T {
            if edited == resolved { chosen } else { edited }.clone()
        }
        let extent = |scene: &Self| (scene.vertical.axis, scene.vertical.range);
        let (axis, range) = pick(&extent(self), &extent(resolved), &extent(&edited));
        let is_read_back = edited.camera == resolved.camera || edited.vertical == resolved.vertical;
        let [chosen, filled, new] =
            [&*self, resolved, &edited].map(|scene| (scene.time, scene.vertical.exaggeration));
        let (chosen, filled) = if is_read_back { (chosen, filled) } else { (new, new) };
        let as_chosen = |layer: &Layer| {
            let known = resolved.layers().iter().position(|known| known == layer);
            known.and_then(|index| self.layers().get(index)).unwrap_or(layer).clone()
        };
        let camera = pick(&self.camera, &resolved.camera, &edited.camera);
        // A camera that is chosen holds only for the projection that it was placed in.
        let chosen_projection =
            if camera.distance_km.is_some() { &edited.projection } else { &self.projection };
        let layers = match &edited.layers {
            layers if *layers == resolved.layers => self.layers.clone(),
            layers => layers.as_ref().map(|layers| layers.iter().map(as_chosen).collect()),
        };
        // Likewise, the values of layers are round only in the units that they were chosen in.
        let chosen_units = if layers.is_some() { &edited.units } else { &self.units };
        *self = Self {
            units: pick(chosen_units, &resolved.units, &edited.units),
            projection: pick(chosen_projection, &resolved.projection, &edited.projection),
            time: pick(&chosen.0, &filled.0, &new.0),
            vertical: Vertical { axis, range, exaggeration: pick(&chosen.1, &filled.1, &new.1) },
            camera,
            layers,
            ..edited.clone()
        };
        resolved.0 = edited;
    }
}
