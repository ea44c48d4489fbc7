//! The list of a site's datasets, which `docs/reference/format.md` specifies.

use std::io;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use skybrick_field::Time;

pub const PATH: &str = "catalogue.json";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
pub struct Catalogue {
    skybrick_catalogue: u32,
    /// The newest first.
    pub datasets: Vec<Listing>,
}

#[derive(Serialize, Deserialize)]
pub struct Listing {
    /// Relative to the catalogue.
    pub url: String,
    /// The runs of one series share it.
    pub title: String,
    pub run: Option<Time>,
    /// The first and the last.
    pub times: [Time; 2],
}

impl Catalogue {
    pub fn new(datasets: Vec<Listing>) -> Self {
        Self { skybrick_catalogue: VERSION, datasets }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            skybrick_catalogue: u64,
        }
        ensure!(bytes.len() <= MAX_BYTES, "{PATH} is larger than {} MB", MAX_BYTES >> 20);
        let context = || format!("{PATH} is not a catalogue");
        let text = io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(bytes)).with_context(context)?;
        let Header { skybrick_catalogue: version } = serde_json::from_str(&text).with_context(context)?;
        ensure!(version <= VERSION.into(), "{PATH} has the newer version {version}; upgrade Skybrick");
        serde_json::from_str(&text).with_context(context)
    }
}
