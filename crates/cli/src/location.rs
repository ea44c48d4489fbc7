//! A folder on this machine or on a web host.

use std::{
    ffi::OsString,
    fmt,
    fs::File,
    io,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use fluent_uri::{Iri, IriRef};
use skybrick_bricks::MANIFEST_PATH;
use skybrick_convert::files;

use crate::{catalogue, http, viewer_files};

/// What people name in place of the folder that holds it.
const ENTRY_FILES: [&str; 3] = [MANIFEST_PATH, catalogue::PATH, viewer_files::PAGE];

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Folder(PathBuf),
    /// Ends in a slash.
    Url(String),
}

impl From<OsString> for Location {
    fn from(argument: OsString) -> Self {
        if let Some(url) = argument.to_str().filter(|text| is_url(text)) {
            let url = url.split(['#', '?']).next().unwrap_or(url).trim().replace(' ', "%20");
            let folder = url.rsplit_once('/').filter(|(_, name)| ENTRY_FILES.contains(name));
            return Self::Url(format!(
                "{}/",
                folder.map_or(&*url, |(folder, _)| folder).trim_end_matches('/')
            ));
        }
        let mut path = PathBuf::from(argument);
        if path.is_file() && ENTRY_FILES.iter().any(|name| path.ends_with(name)) {
            path = PathBuf::from(".").join(path);
            path.pop();
        }
        Self::Folder(path)
    }
}

pub fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| matches!(&*scheme.to_lowercase(), "http" | "https"))
}

/// Whether a path stays in the folder that it is joined to, on a disk or on a host.
pub fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        && !path.contains(['\\', '%'])
}

/// The URL that `reference` means on a page at `base`.
fn resolve(base: &str, reference: &str) -> Result<String> {
    let resolved = || Ok::<_, anyhow::Error>(IriRef::parse(reference)?.resolve_against(&Iri::parse(base)?)?);
    Ok(resolved().with_context(|| format!("{reference} is no URL"))?.into_string())
}

impl Location {
    /// The folder that a URL in this one's catalogue leads to.
    pub fn join(&self, reference: &str) -> Result<Self> {
        Ok(match self {
            Self::Url(base) => {
                let url = resolve(base, reference)?;
                // Anything else would be taken for a folder of this machine.
                ensure!(is_url(&url), "{reference} is not an http or https URL");
                OsString::from(url).into()
            }
            Self::Folder(_) if is_url(reference) => OsString::from(reference).into(),
            Self::Folder(root) => root.join(reference).into_os_string().into(),
        })
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self {
            Self::Folder(root) => files::read(root.join(path)),
            Self::Url(base) => http::get(&format!("{base}{path}"), None, None)?.file(),
        }
    }

    /// Keeps jobs from removing any file of a dataset in this folder, until the result is dropped.
    pub fn hold(&self) -> Option<File> {
        match self {
            Self::Folder(root) => skybrick_convert::hold(root),
            Self::Url(_) => None,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Folder(path) => path.display().fmt(f),
            Self::Url(url) => url.fmt(f),
        }
    }
}
