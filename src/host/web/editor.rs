//! The scene on the page's own thread, where it is changed and described without waiting for the worker.
//!
//! The worker's viewer gets each new scene, fills in its defaults, and answers with a [`Resolution`].

use std::{collections::BTreeMap, rc::Rc};

use glam::DVec2;
use serde::{Deserialize, Serialize};
use skybrick_bricks::{Manifest, to_json};
use wasm_bindgen::prelude::*;

use super::{from_json, layer_from};
use crate::{
    Error,
    data::ManifestState,
    error::Wait,
    layers::{
        description::caption_of,
        formulas,
        radar::products,
        resolve::{MAIN_DATASET, Resolver, height_of},
    },
    scene::{Convention, ResolvedScene, Scene},
    world::{camera::Camera, panels::Panels, space::Space},
};

#[derive(Serialize, Deserialize)]
pub struct Resolution {
    pub chosen: Scene,
    pub resolved: Scene,
    pub space: Option<Rc<Space>>,
    /// Those that have changed.
    pub manifests: Vec<ManifestState>,
}

/// With the variable that each standard name and each name without its level type stands for, and with
/// the named formulas and the radar products that it allows. `quantities` has the quantity, group, caption and palette of the variables, and
/// then of those.
pub fn manifest_json(manifest: &Manifest) -> String {
    let mut aliases = BTreeMap::new();
    for variable in &manifest.variables {
        let bare = variable.name.split_once('@').map(|it| it.0);
        for alias in bare.into_iter().chain(variable.standard_name.as_deref()) {
            aliases.entry(alias).or_insert_with(|| manifest.variable(alias).ok().map(|it| &it.name));
        }
    }
    let formulas = Vec::from_iter(formulas::offered(manifest).into_iter().chain(products::offered(manifest)));
    let quantities = Vec::from_iter(manifest.variables.iter().chain(&formulas).map(|variable| {
        let convention = Convention::of(variable);
        (convention.id, convention.group, caption_of(variable), convention.palette)
    }));
    let (aliases, formulas, quantities) = (to_json(&aliases), to_json(&formulas), to_json(&quantities));
    format!(
        "{{\"aliases\":{aliases},\"formulas\":{formulas},\"quantities\":{quantities},{}",
        &to_json(manifest)[1..]
    )
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Editor {
    chosen: Scene,
    resolved: ResolvedScene,
    /// It holds only the manifests and the plane.
    resolver: Resolver,
}

#[wasm_bindgen]
impl Editor {
    #[wasm_bindgen(constructor)]
    pub fn new(src: &str) -> Self {
        let mut editor = Self::default();
        editor.resolver.cache.open(src);
        editor
    }

    pub fn set_source(&mut self, url: &str) {
        self.resolver.cache.replace(MAIN_DATASET, url);
    }

    pub fn scene(&self) -> String {
        self.resolved.to_json()
    }

    pub fn set_scene(&mut self, json: &str) -> Result<(), Error> {
        Scene::from_json(json).map(|edited| self.chosen.revise(&mut self.resolved, edited))
    }

    pub fn choice(&self) -> String {
        self.chosen.to_json()
    }

    pub fn set_choice(&mut self, json: &str) -> Result<(), Error> {
        Scene::from_json(json).map(|chosen| self.chosen = chosen)
    }

    /// On a screen of that CSS size, of which so much is `covered` at the right.
    pub fn move_camera(
        &mut self,
        gesture: &str,
        width: f64,
        height: f64,
        covered: f64,
    ) -> Result<(), JsError> {
        if let Some((space, axis)) = self.resolver.space.as_ref().zip(height_of(&self.resolved)) {
            let panels = Panels::new(&self.resolved, DVec2::new(width, height), covered);
            let mut camera = Camera::new(&self.resolved.camera, space, axis, panels.size);
            camera.apply(from_json(gesture)?, panels, space);
            camera.store(&mut self.resolved.camera, space);
            (self.chosen.camera, self.chosen.projection) = (self.resolved.camera, self.resolved.projection);
        }
        Ok(())
    }

    /// Its scene counts only if it `is_current`. Tells whether a manifest has changed.
    pub fn adopt(&mut self, resolution: &str, is_current: bool) -> Result<bool, JsError> {
        let Resolution { chosen, resolved, space, manifests } = from_json(resolution)?;
        if is_current {
            (self.chosen, self.resolved) = (chosen, ResolvedScene(resolved));
        }
        self.resolver.space = space;
        for state in &manifests {
            self.resolver.cache.open(&state.url);
            self.resolver.cache.set_manifest(state);
        }
        Ok(!manifests.is_empty())
    }

    /// Without a `url`, the viewer's own. Nothing until it has come.
    pub fn manifest(&mut self, url: Option<String>) -> Result<Option<String>, Error> {
        let dataset = url.as_ref().map_or(MAIN_DATASET, |url| self.resolver.cache.open(url));
        match self.resolver.cache.manifest(dataset) {
            Err(Wait::Failed(error)) if url.is_some() => Err(error),
            manifest => Ok(manifest.ok().as_deref().map(manifest_json)),
        }
    }

    /// Of any layer, in the scene's units.
    pub fn describe(&mut self, layer: &str) -> Result<String, Error> {
        Ok(to_json(&self.resolver.describe(&self.resolved, &layer_from(layer)?)))
    }
}
