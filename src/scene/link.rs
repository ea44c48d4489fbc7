//! A scene in a URL's fragment: `scene=1.` and its JSON, deflated with a preset dictionary, in URL-safe base64.
//!
//! That alphabet survives chat and mail programs, which mangle braces, quotes and percent signs.
//! Defaults are written out, so that a link keeps its picture when they change.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use miniz_oxide::{
    deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params},
    inflate::{TINFLStatus, decompress_to_vec_with_limit},
};

use super::{MAX_JSON_BYTES, MapProjection, Scene};
use crate::Error;

const KEY: &str = "scene=";
const ENCODING: &str = "1.";
/// Links are kept for ever, so no byte of this may change. Another dictionary needs another `ENCODING`.
const DICTIONARY: &[u8] = include_bytes!("link-dictionary-1.txt");
/// More than the longest scene takes, even if it does not shrink.
const MAX_LETTERS: usize = MAX_JSON_BYTES * 3 / 2;

fn pack(json: &str) -> Vec<u8> {
    let mut compressor = CompressorOxide::new(create_comp_flags_from_zip_params(9, -15, 0));
    // What follows a flush starts on a byte, and may refer back to what came before.
    let mut deflate = |bytes, flush| {
        let mut packed = Vec::new();
        compress_to_output(&mut compressor, bytes, flush, |part| {
            packed.extend_from_slice(part);
            true
        });
        packed
    };
    deflate(DICTIONARY, TDEFLFlush::Sync);
    let mut packed = deflate(json.as_bytes(), TDEFLFlush::Finish);
    // Only a whole group of three bytes can end in `-` or `_`, which chat programs take for punctuation.
    if packed.len() % 3 == 0 {
        packed.push(0);
    }
    packed
}

fn unpack(letters: &[u8]) -> Result<String, &'static str> {
    const DAMAGED: &str = "it is cut off or altered; copy all of it";
    const TOO_LONG: &str = "its scene is longer than 512 KB";
    if letters.len() > MAX_LETTERS {
        return Err(TOO_LONG);
    }
    let packed = URL_SAFE_NO_PAD.decode(letters).map_err(|_| DAMAGED)?;
    let length = DICTIONARY.len() as u16;
    // The dictionary goes first, as a stored block.
    let stream = [&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), DICTIONARY, &packed].concat();
    let mut bytes = decompress_to_vec_with_limit(&stream, DICTIONARY.len() + MAX_JSON_BYTES)
        .map_err(|error| if error.status == TINFLStatus::HasMoreOutput { TOO_LONG } else { DAMAGED })?;
    String::from_utf8(bytes.split_off(DICTIONARY.len())).map_err(|_| DAMAGED)
}

impl Scene {
    /// Without the `#`.
    pub fn to_fragment(&self) -> String {
        format!("{KEY}{ENCODING}{}", URL_SAFE_NO_PAD.encode(pack(&self.to_json())))
    }

    /// The scene in a link or a bare fragment; `None` if it holds none.
    pub fn from_link(link: &str) -> Option<Result<Self, Error>> {
        let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
        let payload = fragment.trim().split(['&', '?']).find_map(|part| part.strip_prefix(KEY))?;
        let Some(text) = payload.strip_prefix(ENCODING) else {
            // Any other `scene=` is the host page's own.
            payload.split_once('.')?.0.parse::<u32>().ok().filter(|&encoding| encoding > 1)?;
            return Some(Err(Error::Link("it was made by a newer Skybrick; upgrade Skybrick".into())));
        };
        // Mail breaks long lines, and a sentence's punctuation sticks to the end.
        let letters = text.bytes().filter(|letter| !letter.is_ascii_whitespace());
        let letters = letters.take_while(|letter| letter.is_ascii_alphanumeric() || b"-_".contains(letter));
        let json = unpack(&Vec::from_iter(letters.take(MAX_LETTERS + 1)));
        let scene = json.map_err(|cause| Error::Link(cause.into())).and_then(|json| Self::from_json(&json));
        Some(scene.map(|scene| Self { projection: scene.projection.or(Some(MapProjection::Data)), ..scene }))
    }
}
