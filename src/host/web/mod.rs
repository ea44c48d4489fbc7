//! The viewer as JavaScript sees it. Structured values cross as JSON; `web/` has their types.
//!
//! A [`Core`] runs in the page's worker. The page's own thread has an [`Editor`](editor::Editor), and calls
//! the functions of [`formats`].

mod editor;
mod film;
mod formats;
mod gpu;
mod objects;

use std::rc::Rc;

use glam::DVec2;
use js_sys::Promise;
use serde::de::DeserializeOwned;
use skybrick_bricks::{Brick, Manifest, to_json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use self::{
    editor::{Resolution, manifest_json},
    gpu::Gpu,
    objects::Wanted,
};
use crate::{
    Error,
    data::ManifestState,
    engine::{Command, GpuUse, Viewer},
    scene::Layer,
    world::{
        map::{Drape, Overlay, Overlays},
        space::Rect,
    },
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

fn layer_from(json: &str) -> Result<Layer, Error> {
    skybrick_bricks::from_json(json.as_bytes()).map_err(Error::Scene)
}

/// A [`Viewer`]. Its methods are the viewer's own.
#[wasm_bindgen]
pub struct Core {
    viewer: Viewer,
    /// What the `take` methods have last given.
    told_manifests: Vec<ManifestState>,
    told_shown: Option<Rc<Manifest>>,
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(gpu: &Gpu, src: &str, screen: &str, settings: &str) -> Result<Self, JsError> {
        let viewer = Viewer::new(gpu.device.clone(), src, from_json(screen)?, from_json(settings)?);
        Ok(Self { viewer, told_manifests: Vec::new(), told_shown: None })
    }

    pub fn send(&mut self, command: &str) -> Result<(), JsError> {
        from_json(command).map(|command| self.viewer.send(command))
    }

    pub fn set_gpu(&mut self, gpu: &Gpu) {
        self.viewer.send(Command::SetDevice(gpu.device.clone()));
    }

    /// `points` has longitudes and latitudes in turn: the borders, and then each drawing. `described` has the
    /// borders' number of points, the time now, and each drawing after its number of points.
    pub fn set_overlays(&mut self, points: &[f32], described: &str) -> Result<(), JsError> {
        let (borders, now, drawings): (Option<usize>, _, Vec<(usize, Overlay)>) = from_json(described)?;
        let mut points = points.as_chunks().0.iter().copied();
        let mut take = |count| points.by_ref().take(count).collect();
        let borders = borders.map(&mut take);
        let drawings =
            drawings.into_iter().map(|(count, overlay)| Overlay { lines: take(count), ..overlay }).collect();
        self.viewer.send(Command::SetOverlays(Overlays { borders, drawings, now }));
        Ok(())
    }

    /// `bounds` are the west, north, east and south of a [`Drape`]. Without pixels there is none.
    pub fn set_drape(&mut self, pixels: Vec<u8>, width: usize, bounds: &[f64]) {
        let size = [width, pixels.len() / (4 * width.max(1))];
        let bounds = Rect::around(bounds.as_chunks().0.iter().map(|&corner| corner.into()));
        self.viewer.send(Command::SetDrape((size[1] > 0).then_some(Drape { size, pixels, bounds })));
    }

    /// `is_awaited` if somebody waits to use the GPU.
    pub fn update(&mut self, is_awaited: bool) {
        self.viewer.update(if is_awaited { GpuUse::Awaited } else { GpuUse::Free });
    }

    pub fn waits_for_gpu(&self) -> bool {
        self.viewer.waits_for_gpu()
    }

    pub fn needs_draw(&self) -> bool {
        self.viewer.needs_draw()
    }

    /// Resolves to an `ImageBitmap`. Nothing if the device has failed.
    pub fn draw(&mut self, gpu: &Gpu) -> Option<Promise> {
        gpu.frame(self.viewer.pixel_size(), |frame| _ = self.viewer.draw(frame))
    }

    pub fn snapshot(&self) -> String {
        to_json(&self.viewer.snapshot())
    }

    /// For the page's editor.
    pub fn take_resolution(&mut self) -> String {
        let manifests = self.viewer.cache().manifests();
        let told = std::mem::replace(&mut self.told_manifests, manifests.clone());
        to_json(&Resolution {
            chosen: self.viewer.chosen_scene().clone(),
            resolved: self.viewer.resolved_scene().clone(),
            space: self.viewer.space(),
            manifests: manifests.into_iter().filter(|manifest| !told.contains(manifest)).collect(),
        })
    }

    /// That of the picture, if it is another than at the last call.
    pub fn take_shown_manifest(&mut self) -> Option<String> {
        let shown = self.viewer.shown_manifest()?;
        let is_told = self.told_shown.replace(shown.clone()).is_some_and(|told| Rc::ptr_eq(&told, &shown));
        (!is_told).then(|| manifest_json(&shown))
    }

    /// The keys of those that are no longer wanted, and the new ones.
    pub fn take_requests(&mut self, limit: usize) -> String {
        let cache = self.viewer.cache();
        to_json(&(
            cache.take_cancelled(),
            Vec::from_iter(cache.take_requests(limit).into_iter().map(Wanted::from)),
        ))
    }

    /// The requests that fetch the scene's manifests again.
    pub fn renewals(&mut self) -> String {
        to_json(&Vec::from_iter(self.viewer.renewals().into_iter().map(Wanted::from)))
    }

    pub fn renew(&mut self, url: &str, bytes: &[u8]) -> Result<bool, Error> {
        Ok(self.viewer.renew(url, Manifest::parse(bytes)?))
    }

    pub fn is_in_flight(&mut self, key: &str) -> bool {
        self.viewer.cache().position(key).is_some()
    }

    /// Without `bytes` it has failed, for that `cause`.
    pub fn receive(&mut self, key: &str, bytes: Option<Vec<u8>>, cause: Option<String>) {
        self.viewer.cache().receive(key, bytes.as_deref().ok_or(cause.unwrap_or_default()));
    }

    /// Before `receive`, takes what [`objects::decode_brick`] gave.
    pub fn receive_brick(&mut self, key: &str, id: String, mut codes: Vec<u16>) -> Result<(), JsValue> {
        let shape = [(); 3].map(|()| codes.pop().unwrap_or(0).into());
        self.viewer.cache().receive_brick(key, id.try_into()?, Brick { shape, codes });
        Ok(())
    }

    /// Resolves to JSON. Nothing while the picture lacks data.
    pub fn pick(&mut self, x: f64, y: f64) -> Option<Promise> {
        let pick = self.viewer.is_loaded().then(|| self.viewer.pick([x, y]))?;
        Some(future_to_promise(async { Ok(to_json(&pick.await).into()) }))
    }

    /// Resolves to JSON.
    pub fn ask(&mut self, layer: &str, question: &str, time: Option<String>) -> Result<Promise, Error> {
        let question = from_json(question)
            .map_err(|_| Error::Place("it needs lon, lat, and one of pressure_hpa and height_m".into()))?;
        let answer = self.viewer.ask(layer_from(layer)?, question, time.and_then(|time| time.parse().ok()));
        Ok(future_to_promise(async { Ok(to_json(&answer.await?).into()) }))
    }

    /// The place on the map under a pixel, and the level of the vertical axis beside it.
    pub fn locate(&self, x: f64, y: f64) -> String {
        to_json(&(self.viewer.place_at([x, y]), self.viewer.level_at([x, y])))
    }

    pub fn readings(&self, x: f64, y: f64) -> String {
        to_json(&self.viewer.readings([x, y]))
    }

    pub fn foot_of(&self, lon: f64, lat: f64) -> String {
        to_json(&self.viewer.foot_of([lon, lat]))
    }

    pub fn ground_in_view(&self) -> String {
        to_json(&self.viewer.ground_in_view())
    }

    pub fn section_chart(&self, width: f64, height: f64) -> Option<String> {
        Some(to_json(&self.viewer.section()?.chart(DVec2::new(width, height))))
    }

    pub fn section_fill(&self, width: usize, height: usize, scale: f64) -> Option<Vec<u8>> {
        Some(self.viewer.section()?.fill([width, height], scale).into_flattened())
    }

    pub fn section_place(&self, x: f64, y: f64) -> String {
        let shares = DVec2::new(x, y);
        to_json(&self.viewer.section().map(|section| (section.place(shares), section.gap(shares))))
    }
}
