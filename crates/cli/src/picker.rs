//! Lets the demo's page start the fetching of a source, and lets no other page do so.
//!
//! Each source that was picked has a page of its own under [`PICKED`], so a reload or a link finds it.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use axum::http::{HeaderMap, header};
use serde_json::{Value, json};
use skybrick_bricks::ObjectId;
use skybrick_ingest::assemble::Selection;

use crate::{
    arrival::Arrival,
    sources::{Offer, SourceArgs},
};

pub const PICKED: &str = "picked/";
const SECRET_HEADER: &str = "skybrick-secret";

pub struct Picker {
    /// Only the page that is served holds it.
    pub secret: String,
    pub offers: Vec<Offer>,
    source: SourceArgs,
    pub selection: Selection,
    /// By their names, as a URL spells them.
    picks: Mutex<BTreeMap<String, Pick>>,
}

#[derive(Clone)]
pub struct Pick {
    pub arrival: Arc<Arrival>,
    /// What an earlier attempt has opened, which a page may be showing.
    earlier: Option<PathBuf>,
}

impl Pick {
    pub fn folder(&self) -> Option<PathBuf> {
        self.arrival.folder().or_else(|| self.earlier.clone())
    }
}

impl Picker {
    pub fn new(source: SourceArgs, selection: Selection) -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)
            .map_err(|cause| anyhow!("the system gives no random numbers: {cause}"))?;
        let (secret, offers) = (ObjectId::of(&bytes).to_string(), source.offers()?);
        Ok(Self { secret, offers, source, selection, picks: Mutex::default() })
    }

    fn picks(&self) -> MutexGuard<'_, BTreeMap<String, Pick>> {
        self.picks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn picked(&self, id: &str) -> Option<Pick> {
        self.picks().get(id).cloned()
    }

    /// Whether a POST to this machine's own name is from the page that was served.
    pub fn admits(&self, request: &HeaderMap) -> bool {
        let text = |name: &str| request.get(name).map(|value| value.to_str().unwrap_or_default());
        // Checksums are compared, so that the time taken tells nothing of the secret.
        let is_secret = |text: &str| ObjectId::of(text.as_bytes()) == ObjectId::of(self.secret.as_bytes());
        let origin = text(header::ORIGIN.as_str()).and_then(|origin| origin.strip_prefix("http://"));
        origin.is_some_and(|origin| Some(origin) == text(header::HOST.as_str()))
            && text("sec-fetch-site").is_none_or(|site| site == "same-origin")
            && text(SECRET_HEADER).is_some_and(is_secret)
    }

    /// Starts to fetch the source that `query` names, unless that goes on already. Tells where its page will be.
    pub fn pick(&self, query: &str) -> Result<Value> {
        let name = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "name");
        let name = name.context("no source is named")?.1;
        let name = match name.split_once(':').unwrap_or((&name, "")) {
            (key, "") => key.to_lowercase(),
            (key, station) => format!("{}:{}", key.to_lowercase(), station.to_uppercase()),
        };
        let id = String::from_iter(form_urlencoded::byte_serialize(name.as_bytes()));
        let mut picks = self.picks();
        // One that has ended may have failed, or have a newer run by now.
        if picks.get(&id).is_none_or(|pick| pick.arrival.state().has_ended) {
            let feed = self.source.named(&name, &self.selection)?;
            let arrival = Arrival::start(feed.with_context(|| format!("there is no source \"{name}\""))?);
            let earlier = picks.get(&id).and_then(Pick::folder);
            picks.insert(id.clone(), Pick { arrival, earlier });
        }
        Ok(json!({ "page": format!("/{PICKED}{id}/") }))
    }
}
