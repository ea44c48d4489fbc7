//! A site's copy of the viewer.
//!
//! Each version has a folder of its own, and the scripts that pages name only point into it. So an
//! upgrade is one step for each page, and an open one still finds the files that it loads late.

use std::{borrow::Cow, collections::BTreeMap, time::SystemTime};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use skybrick_bricks::ObjectId;
use skybrick_convert::files::has_expired;

use super::{record::Record, storage::Storage};
use crate::viewer_files::{self, PAGE};

/// Holds a folder for each version.
pub const VIEWERS: &str = "viewer";
/// The checksums of the viewer's files by their paths.
pub const CHECKSUMS: &str = "checksums.json";
/// The scripts that pages name.
const ENTRIES: [&str; 3] = ["skybrick.js", "client.js", "iframe.js"];
/// These stay at the top, and fit any version.
const AT_THE_TOP: [&str; 2] = ["iframe.html", "icon.svg"];

type Files = BTreeMap<String, Cow<'static, [u8]>>;

/// Writes all but the page. Gives the folder of this version, with a slash at its end.
pub fn write(site: &dyn Storage, record: &mut Record, repairs: bool) -> Result<String> {
    let names = viewer_files::names().filter(|name| name != PAGE);
    let files = names.filter_map(|name| Some((name.to_string(), viewer_files::get(&name)?)));
    let (mut top, own): (Files, Files) = files.partition(|(name, _)| AT_THE_TOP.contains(&name.as_str()));
    let own: Vec<_> = own.into_iter().map(|(name, bytes)| (name, ObjectId::of(&bytes), bytes)).collect();
    let listing: String = own.iter().map(|(name, id, _)| format!("{name} {id}\n")).collect();
    let version = format!("{VIEWERS}/{}/", &ObjectId::of(listing.as_bytes()).to_string()[..12]);
    let pointer = |name| format!("export * from \"./{version}{name}\";\n").into_bytes();
    top.extend(ENTRIES.map(|name| (name.into(), pointer(name).into())));
    let checksums: BTreeMap<String, ObjectId> =
        (own.iter().map(|(name, id, _)| (format!("{version}{name}"), *id)))
            .chain(top.iter().map(|(name, bytes)| (name.clone(), ObjectId::of(bytes))))
            .collect();

    for path in checksums.keys().filter(|path| !record.viewer.contains_key(*path)) {
        ensure!(!site.has(path), "{} is in the way of the viewer's own file; move it away", site.name(path));
    }
    record.viewer.extend(checksums.keys().map(|path| (path.clone(), None)));
    record.save(site)?;
    let whole = if site.is_durable() && !repairs { site.sizes(&version)? } else { BTreeMap::new() };
    let lacking = own.par_iter().filter(|(name, _, bytes)| whole.get(name) != Some(&(bytes.len() as u64)));
    lacking.try_for_each(|(name, _, bytes)| site.add(&format!("{version}{name}"), bytes))?;
    top.iter().try_for_each(|(name, bytes)| site.update(name, bytes).map(drop))?;
    site.update(CHECKSUMS, &serde_json::to_vec_pretty(&checksums)?)?;

    for (path, ended) in record.viewer.iter_mut().filter(|(path, _)| !checksums.contains_key(*path)) {
        if has_expired(*ended.get_or_insert_with(SystemTime::now), false) {
            site.remove(path)?;
        }
    }
    record.viewer.retain(|path, ended| ended.is_none() || site.has(path));
    Ok(version)
}
