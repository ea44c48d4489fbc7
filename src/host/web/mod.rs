//! The viewer as JavaScript sees it. Structured values cross as JSON; `web/` has their types.

mod gpu;
mod host;
mod marks;
mod objects;
mod palettes;
mod queries;

use std::{collections::BTreeMap, rc::Rc};

use serde::de::DeserializeOwned;
use skybrick_bricks::{Brick, Manifest, to_json};
use wasm_bindgen::prelude::*;

use self::{
    gpu::{Canvas, Gpu},
    objects::Wanted,
};
use crate::{
    Error,
    engine::{Command, GpuUse, Viewer},
    scene::Scene,
};

/// Thrown as an `Error` with a `code`.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        _ = js_sys::Reflect::set(&thrown, &"code".into(), &error.code().into());
        thrown.into()
    }
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, JsError> {
    skybrick_bricks::from_json(json.as_bytes()).map_err(|cause| JsError::new(&cause))
}

/// With the variable that each standard name and each name without its level type stands for.
fn manifest_json(manifest: Option<Rc<Manifest>>) -> String {
    let Some(manifest) = manifest else { return "null".into() };
    let mut aliases = BTreeMap::new();
    for variable in &manifest.variables {
        for alias in
            variable.name.split_once('@').map(|it| it.0).into_iter().chain(variable.standard_name.as_deref())
        {
            aliases.entry(alias).or_insert_with(|| manifest.variable(alias).ok().map(|it| &it.name));
        }
    }
    format!("{{\"aliases\":{},{}", to_json(&aliases), &to_json(&manifest)[1..])
}

/// A [`Viewer`] on a canvas. Its methods are the viewer's own.
#[wasm_bindgen]
pub struct Core {
    viewer: Viewer,
    canvas: Canvas,
    /// The last that `take_shown_manifest` gave.
    told: Option<Rc<Manifest>>,
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(
        gpu: &Gpu,
        canvas: web_sys::HtmlCanvasElement,
        src: &str,
        screen: &str,
        settings: &str,
    ) -> Result<Self, JsValue> {
        Ok(Self {
            viewer: Viewer::new(gpu.device.clone(), src, from_json(screen)?, from_json(settings)?),
            canvas: Canvas::new(gpu, canvas)?,
            told: None,
        })
    }

    #[wasm_bindgen(js_name = setGpu)]
    pub fn set_gpu(&mut self, gpu: &Gpu) -> Result<(), Error> {
        self.canvas = Canvas::new(gpu, self.canvas.element.clone())?;
        self.viewer.send(Command::SetDevice(gpu.device.clone()));
        Ok(())
    }

    pub fn scene(&self) -> String {
        self.viewer.resolved_scene().to_json()
    }

    #[wasm_bindgen(js_name = chosenScene)]
    pub fn chosen_scene(&self) -> String {
        self.viewer.chosen_scene().to_json()
    }

    #[wasm_bindgen(js_name = setChoice)]
    pub fn set_choice(&mut self, json: &str) -> Result<(), Error> {
        Scene::from_json(json).map(|scene| self.viewer.send(Command::SetChoice(scene)))
    }

    pub fn send(&mut self, command: &str) -> Result<(), JsError> {
        from_json(command).map(|command| self.viewer.send(command))
    }

    #[wasm_bindgen(js_name = setScene)]
    pub fn set_scene(&mut self, json: &str) -> Result<(), Error> {
        Scene::from_json(json).map(|scene| self.viewer.send(Command::SetScene(scene)))
    }

    /// `is_awaited` if somebody waits to use the GPU.
    pub fn update(&mut self, is_awaited: bool) {
        self.viewer.update(if is_awaited { GpuUse::Awaited } else { GpuUse::Free });
    }

    #[wasm_bindgen(js_name = waitsForGpu)]
    pub fn waits_for_gpu(&self) -> bool {
        self.viewer.waits_for_gpu()
    }

    #[wasm_bindgen(js_name = isLoaded)]
    pub fn is_loaded(&self) -> bool {
        self.viewer.is_loaded()
    }

    #[wasm_bindgen(js_name = needsDraw)]
    pub fn needs_draw(&self) -> bool {
        self.viewer.needs_draw()
    }

    /// Sizes the canvas and draws on it. It is left alone, and this is false, if nothing can be drawn yet.
    pub fn draw(&mut self) -> bool {
        self.viewer.is_drawable()
            && self.canvas.show(self.viewer.pixel_size(), |frame| _ = self.viewer.draw(frame))
    }

    #[wasm_bindgen(js_name = takeRequests)]
    pub fn take_requests(&mut self, limit: usize) -> String {
        to_json(&Vec::from_iter(self.viewer.cache().take_requests(limit).into_iter().map(Wanted::from)))
    }

    #[wasm_bindgen(js_name = takeCancelled)]
    pub fn take_cancelled(&mut self) -> Vec<String> {
        self.viewer.cache().take_cancelled()
    }

    pub fn receive(&mut self, key: &str, bytes: &[u8]) {
        self.viewer.cache().receive(key, Ok(bytes));
    }

    /// Before `receive`, takes what [`objects::decode_brick`] gave.
    #[wasm_bindgen(js_name = receiveBrick)]
    pub fn receive_brick(&mut self, key: &str, id: String, mut codes: Vec<u16>) -> Result<(), JsValue> {
        let shape = [(); 3].map(|()| codes.pop().unwrap_or(0).into());
        self.viewer.cache().receive_brick(key, id.try_into()?, Brick { shape, codes });
        Ok(())
    }

    /// Before `receive`, takes one object's stored bytes.
    #[wasm_bindgen(js_name = receiveObject)]
    pub fn receive_object(&mut self, key: &str, id: String, bytes: &[u8]) -> Result<(), JsValue> {
        self.viewer.cache().receive_object(key, id.try_into()?, bytes);
        Ok(())
    }

    pub fn fail(&mut self, key: &str, cause: String) {
        self.viewer.cache().receive(key, Err(cause));
    }

    pub fn retry(&mut self) {
        self.viewer.cache().retry();
    }

    pub fn snapshot(&self) -> String {
        to_json(&self.viewer.snapshot())
    }

    pub fn run(&mut self) -> Option<String> {
        self.viewer.run().map(|run| run.to_string())
    }

    pub fn manifest(&self) -> String {
        manifest_json(self.viewer.manifest())
    }

    /// That of the picture, if it is another than at the last call.
    #[wasm_bindgen(js_name = takeShownManifest)]
    pub fn take_shown_manifest(&mut self) -> Option<String> {
        let shown = self.viewer.shown_manifest()?;
        let is_told = self.told.replace(shown.clone()).is_some_and(|told| Rc::ptr_eq(&told, &shown));
        (!is_told).then(|| manifest_json(Some(shown)))
    }
}
