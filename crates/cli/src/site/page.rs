//! A site's page and its poster.

use std::fs;

use anyhow::{Context, Result};
use skybrick_bricks::{MANIFEST_PATH, ObjectId};

use super::{
    folder::Folder,
    record::{Record, url},
};
use crate::{
    catalogue,
    location::Location,
    render,
    report::tell,
    viewer_files::{self, PAGE},
};

const POSTER: &str = "poster.png";
/// How the viewer's own page names its one dataset.
const SOURCE: &str = r#"src="data/""#;
/// How it has a browser start on the wasm at once.
const PRELOAD: &str = r#"<link rel="preload" href=""#;

/// Leaves a page alone that its owner has edited. `viewer` is the folder of the viewer's files.
pub fn write_page(folder: &Folder, record: &mut Record, viewer: &str) -> Result<()> {
    let template = viewer_files::get(PAGE).map(|page| String::from_utf8_lossy(&page).into_owned());
    let template = template.filter(|page| page.contains(SOURCE)).context("the viewer's page is missing")?;
    let poster =
        if folder.root.join(POSTER).exists() { format!(r#" poster="{POSTER}""#) } else { String::new() };
    let page = template.replace(SOURCE, &format!(r#"catalogue="{}"{poster}"#, catalogue::PATH));
    // Only hints name the version, so that an edited page outlives it.
    let script = format!(r#"<link rel="modulepreload" href="{viewer}skybrick.js" />"#);
    let page = page.replace(PRELOAD, &format!("{script}{PRELOAD}{viewer}"));
    let held = fs::read(folder.root.join(PAGE)).ok().map(|held| ObjectId::of(&held));
    // Claimed first, lest it pass for the owner's after a kill.
    record.pages.insert(ObjectId::of(page.as_bytes()));
    record.save(folder)?;
    if held.is_none_or(|held| record.pages.contains(&held)) {
        folder.update(PAGE, page.as_bytes())?;
    }
    Ok(())
}

/// Draws the newest dataset's first view. A poster that would be out of date is removed, and one
/// of the owner's own is left alone.
pub fn write_poster(folder: &Folder, record: &mut Record, viewer: &str, is_wanted: bool) -> Result<()> {
    let newest = record.entries.first().filter(|_| is_wanted).map(|entry| folder.root.join(url(&entry.name)));
    let manifest = newest.as_ref().and_then(|root| fs::read(root.join(MANIFEST_PATH)).ok());
    let shows = manifest.map(|bytes| ObjectId::of(&bytes));
    if folder.root.join(POSTER).exists() && (record.poster.is_none() || record.poster == shows) {
        return Ok(());
    }
    match newest.map(|root| render::first_view(&Location::Folder(root))) {
        Some(Ok(png)) => {
            // Claimed first, lest it pass for the owner's after a kill.
            record.poster.get_or_insert(ObjectId::of(&png));
            record.save(folder)?;
            folder.update(POSTER, &png)?;
            record.poster = shows;
        }
        failure => {
            if let Some(Err(cause)) = failure {
                tell(&format!("No poster: {cause:#}"));
            }
            folder.remove(POSTER)?;
            record.poster = None;
        }
    }
    write_page(folder, record, viewer)
}
