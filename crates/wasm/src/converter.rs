//! Converts the files that are dropped on a page, and its frames to a GIF.

#![no_main]

use js_sys::{Array, Map, Reflect, Uint8Array};
use skybrick_convert::{Converted, Limits, Refusal, convert_in_memory};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ advance(share: number): void }")]
    pub type Listener;

    /// With each share of the work that is done.
    #[wasm_bindgen(method)]
    fn advance(this: &Listener, share: f64);
}

/// Collects files one by one, so that JavaScript need not hold them all as well.
#[wasm_bindgen]
#[derive(Default)]
pub struct Job(Vec<(String, Vec<u8>)>);

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.push((name, bytes));
    }

    /// The dataset's files by path, and the name of each thing that was left out with the reason.
    /// Throws an `Error` with a `code`.
    #[wasm_bindgen(unchecked_return_type = "[Map<string, Uint8Array<ArrayBuffer>>, [string, string][]]")]
    pub fn convert(self, unpacked_bytes: u32, values: u32, listener: &Listener) -> Result<Array, JsValue> {
        let limits = Limits { unpacked_bytes: unpacked_bytes.into(), values: values.into() };
        let progress = |share: f64| listener.advance(share);
        let Converted { files, left_out } = convert_in_memory(self.0, limits, &progress).map_err(thrown)?;
        let by_path = Map::new();
        for (path, bytes) in files {
            by_path.set(&path.into(), &Uint8Array::from(&bytes[..]));
        }
        let left_out = left_out.into_iter().map(|item| Array::of2(&item.name.into(), &item.reason.into()));
        Ok(Array::of2(&by_path, &left_out.collect::<Array>()))
    }
}

#[wasm_bindgen]
pub struct Gif(skybrick_gif::Gif);

#[wasm_bindgen]
impl Gif {
    #[wasm_bindgen(constructor)]
    pub fn new(width: u16, height: u16) -> Result<Self, JsError> {
        Ok(Self(skybrick_gif::Gif::new([width, height])?))
    }

    pub fn add(&mut self, rgba: &[u8], milliseconds: u16) -> Result<(), JsError> {
        Ok(self.0.add(rgba.as_chunks().0, milliseconds)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn finish(self) -> Result<Vec<u8>, JsError> {
        Ok(self.0.finish()?)
    }
}

fn thrown(refusal: Refusal) -> JsValue {
    let (code, message) = match &refusal {
        Refusal::TooLarge => ("file_too_large", ""),
        Refusal::Failed(cause) => ("bad_file", cause.as_str()),
    };
    let error = js_sys::Error::new(message);
    _ = Reflect::set(&error, &"code".into(), &code.into());
    error.into()
}
