//! A scene in a URL's fragment: `scene=1.` and its JSON, deflated, in URL-safe base64.
//!
//! That alphabet survives chat and mail programs, which mangle braces, quotes and percent signs.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use super::{MAX_JSON_BYTES, Scene};
use crate::Error;

const KEY: &str = "scene=";
const ENCODING: &str = "1.";

impl Scene {
    /// Without the `#`.
    pub fn to_fragment(&self) -> String {
        let packed = miniz_oxide::deflate::compress_to_vec(self.to_json().as_bytes(), 9);
        format!("{KEY}{ENCODING}{}", URL_SAFE_NO_PAD.encode(packed))
    }

    /// The scene in a link or a bare fragment; `None` if it holds none.
    pub fn from_link(link: &str) -> Option<Result<Self, Error>> {
        let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
        let payload = fragment.trim().split('&').find_map(|part| part.strip_prefix(KEY))?;
        let Some(text) = payload.strip_prefix(ENCODING) else {
            return Some(Err(Error::Link("it was made by a newer Skybrick; upgrade Skybrick".into())));
        };
        let unpack = || {
            let packed = URL_SAFE_NO_PAD.decode(text).ok()?;
            String::from_utf8(
                miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, MAX_JSON_BYTES).ok()?,
            )
            .ok()
        };
        let json = unpack().ok_or_else(|| Error::Link("it is cut off or altered; copy all of it".into()));
        Some(json.and_then(|json| Self::from_json(&json)))
    }
}
