//! A site's page and its poster.

use std::{io, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use skybrick_bricks::{Fetch, MANIFEST_PATH, Manifest, ObjectId};

use super::{copy::Copy, record::Record, run::Run, storage::Storage};
use crate::{
    catalogue,
    render::{self, Subject},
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

/// Draws the newest dataset's first view, unless that is as it was. A poster that would be out of date
/// is removed, and one of the owner's own is left alone.
pub fn write_poster(
    shared: &Arc<dyn Storage>,
    record: &mut Record,
    runs: &[Run],
    viewer: &str,
    is_wanted: bool,
) -> Result<()> {
    let site = &**shared;
    let newest = record.entries.first().filter(|_| is_wanted).and_then(|entry| {
        let copy = Copy::new(shared, &entry.name);
        let source = runs.iter().find(|run| run.facts.continues(&entry.facts)).map(|run| run.source.clone());
        copy.manifest().map(|(manifest, checksum)| (Newest { copy, source, manifest }, checksum))
    });
    let ((newest, shows), has_poster) = (newest.unzip(), site.has(POSTER));
    if has_poster && (record.poster.is_none() || record.poster == shows) {
        return Ok(());
    }
    let drawn = record.poster_subject.take().filter(|(subject, checksum)| {
        has_poster && newest.as_ref().and_then(|newest| newest.checksum(subject)) == Some(*checksum)
    });
    if drawn.is_some() {
        (record.poster, record.poster_subject) = (shows, drawn);
        return record.save(site);
    }
    match newest.as_ref().map(|newest| (newest, newest.draw())) {
        Some((newest, Ok((png, subject)))) => {
            // Claimed first, lest it pass for the owner's after a kill.
            record.poster.get_or_insert(ObjectId::of(&png));
            record.save(site)?;
            site.update(POSTER, &png)?;
            record.poster = shows;
            record.poster_subject =
                subject.and_then(|it| newest.checksum(&it).map(|checksum| (it, checksum)));
        }
        failure => {
            if let Some((_, Err(cause))) = failure {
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

/// The dataset that the poster shows.
#[derive(Clone)]
struct Newest {
    copy: Copy,
    /// Where this job has copied it from, if it has.
    source: Option<PathBuf>,
    manifest: Manifest,
}

impl Newest {
    fn read(&self, request: &Fetch) -> io::Result<Vec<u8>> {
        match self.source.as_ref().filter(|_| request.path != MANIFEST_PATH) {
            Some(source) => self.copy.read_near(source, request),
            None => self.copy.read(request),
        }
    }

    fn checksum(&self, subject: &Subject) -> Option<ObjectId> {
        subject.checksum(&self.manifest, &|request| self.read(request)).ok()
    }

    fn draw(&self) -> Result<(Vec<u8>, Option<Subject>)> {
        let own = self.clone();
        render::first_view(&self.manifest.title, move |request| own.read(request))
    }
}
