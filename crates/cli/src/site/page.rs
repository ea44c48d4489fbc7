//! A site's page and its poster.

use std::sync::Arc;

use anyhow::{Context, Result};
use skybrick_bricks::{MANIFEST_PATH, ObjectId};

use super::{
    record::{Record, url},
    storage::Storage,
};
use crate::{
    catalogue, render,
    report::tell,
    viewer_files::{self, PAGE},
};

const POSTER: &str = "poster.png";
/// How the viewer's own page names its one dataset.
const SOURCE: &str = r#"src="data/""#;
/// How it has a browser start on the wasm at once.
const PRELOAD: &str = r#"<link rel="preload" href=""#;

/// Leaves a page alone that its owner has edited. `viewer` is the folder of the viewer's files.
pub fn write_page(site: &dyn Storage, record: &mut Record, viewer: &str) -> Result<()> {
    let template = viewer_files::get(PAGE).map(|page| String::from_utf8_lossy(&page).into_owned());
    let template = template.filter(|page| page.contains(SOURCE)).context("the viewer's page is missing")?;
    let poster = if site.has(POSTER) { format!(r#" poster="{POSTER}""#) } else { String::new() };
    let page = template.replace(SOURCE, &format!(r#"catalogue="{}"{poster}"#, catalogue::PATH));
    // Only hints name the version, so that an edited page outlives it.
    let script = format!(r#"<link rel="modulepreload" href="{viewer}skybrick.js" />"#);
    let page = page.replace(PRELOAD, &format!("{script}{PRELOAD}{viewer}"));
    let held = site.read(PAGE).ok().map(|held| ObjectId::of(&held));
    // Claimed first, lest it pass for the owner's after a kill.
    record.pages.insert(ObjectId::of(page.as_bytes()));
    record.save(site)?;
    if held.map_or_else(|| !site.has(PAGE), |held| record.pages.contains(&held)) {
        site.update(PAGE, page.as_bytes())?;
    }
    Ok(())
}

/// Draws the newest dataset's first view. A poster that would be out of date is removed, and one
/// of the owner's own is left alone.
pub fn write_poster(
    shared: &Arc<dyn Storage>,
    record: &mut Record,
    viewer: &str,
    is_wanted: bool,
) -> Result<()> {
    let site = &**shared;
    let newest = record.entries.first().filter(|_| is_wanted).map(|entry| url(&entry.name));
    let manifest = newest.as_ref().and_then(|dataset| site.read(&format!("{dataset}{MANIFEST_PATH}")).ok());
    let has_poster = site.has(POSTER);
    let shows = manifest.map(|bytes| ObjectId::of(&bytes));
    if has_poster && (record.poster.is_none() || record.poster == shows) {
        return Ok(());
    }
    let reader = shared.clone();
    match newest.map(|dataset| render::first_view(&dataset, move |path| reader.read(path))) {
        Some(Ok(png)) => {
            // Claimed first, lest it pass for the owner's after a kill.
            record.poster.get_or_insert(ObjectId::of(&png));
            record.save(site)?;
            site.update(POSTER, &png)?;
            record.poster = shows;
        }
        failure => {
            if let Some(Err(cause)) = failure {
                tell(&format!("No poster: {cause:#}"));
            }
            if has_poster {
                site.remove(POSTER)?;
            }
            record.poster = None;
        }
    }
    write_page(site, record, viewer)
}
