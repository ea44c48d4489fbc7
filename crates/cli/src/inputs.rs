//! From the paths and URLs that people give to what their files hold.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use skybrick_ingest::{
    Error, Remark, Source,
    assemble::{Contents, Selection, without_panic},
    is_zarr,
};
use walkdir::{DirEntry, WalkDir};

use crate::{
    dataset,
    remote::{self, Address, Remote},
    report::Progress,
};

/// A file or a Zarr store.
pub struct InputFile {
    /// Or its URL, without secrets.
    pub path: PathBuf,
    pub remote: Option<Remote>,
    /// It was not named but found in a folder, where indexes, logs and checksums lie too.
    found: bool,
}

/// The files that `paths` name, with folders searched to any depth.
pub fn list(paths: &[PathBuf]) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for (path, remote) in paths.iter().zip(remotes(paths)?) {
        if let Some(address) = remote.as_ref().map(|remote| remote.address().to_string()) {
            files.push(InputFile { path: address.into(), remote, found: false });
            continue;
        }
        let metadata = path.metadata().with_context(|| path.display().to_string())?;
        if dataset::is_at(path) {
            bail!("{0} is a dataset already; show it with `skybrick view {0}`", path.display());
        }
        if !metadata.is_dir() || is_zarr(path) {
            files.push(InputFile { path: path.clone(), remote: None, found: false });
            continue;
        }
        let is_input = |entry: &DirEntry| {
            let is_dataset =
                dataset::is_at(entry.path()) || entry.path().join(skybrick_convert::WORK_FOLDER).is_dir();
            !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_dataset)
        };
        let before = files.len();
        let mut walk = WalkDir::new(path)
            .min_depth(1)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_input);
        while let Some(entry) = walk.next().transpose()? {
            let is_store = is_zarr(entry.path());
            if is_store {
                walk.skip_current_dir();
            }
            if is_store || entry.file_type().is_file() && entry.metadata()?.len() > 0 {
                files.push(InputFile { path: entry.into_path(), remote: None, found: true });
            }
        }
        if files.len() == before {
            bail!("{}: the folder holds no file", path.display());
        }
    }
    Ok(files)
}

/// What is at each of `paths` that is a URL.
fn remotes(paths: &[PathBuf]) -> Result<Vec<Option<Remote>>> {
    let address = |path: &PathBuf| path.to_str().map_or(Ok(None), Address::parse);
    let addresses = paths.iter().map(address).collect::<Result<Vec<_>>>()?;
    if addresses.iter().all(Option::is_none) {
        return Ok(paths.iter().map(|_| None).collect());
    }
    remote::client()?.each(addresses, |address| address.map(Remote::open).transpose())
}

pub fn hosted(files: &[InputFile]) -> impl Iterator<Item = &Remote> {
    files.iter().filter_map(|file| file.remote.as_ref())
}

/// Brings those that are files on hosts to the disk, where they stay if they `are_kept`.
pub fn fetch(files: &[InputFile], are_kept: bool, progress: &Progress) -> Result<()> {
    let remotes = Vec::from_iter(hosted(files));
    let count = remotes.len() as f64;
    if !remotes.is_empty() {
        let advance = |share: f64| progress.advance("Fetching", share / count);
        remote::client()?.each(remotes, |remote| remote.fetch(are_kept, &advance))?;
    }
    Ok(())
}

/// Whether those on hosts are surely as they were when the dataset in `folder` was made of them.
pub fn are_unchanged(files: &[InputFile], folder: &Path) -> Result<bool> {
    hosted(files).try_fold(true, |all, remote| Ok(all && remote.is_unchanged_for(folder)?))
}

/// Values can be read while `files` last. Of a store on a host, only those of `selection` can.
pub fn read(files: &[InputFile], selection: Option<&Selection>, progress: &Progress) -> Result<Contents> {
    fetch(files, false, progress)?;
    let open = |file: &InputFile| {
        if let Some(remote) = &file.remote {
            return remote
                .describe(selection)
                .inspect(|_| progress.advance("Reading", 1.0 / files.len() as f64));
        }
        let source = match without_panic(|| skybrick_ingest::open(&file.path)) {
            Err(Error::Unsupported(reason)) if file.found => Ok(Source {
                skipped: vec![Remark { reason, name: file.path.display().to_string() }],
                ..Source::default()
            }),
            source => source.with_context(|| file.path.display().to_string()),
        };
        progress.advance("Reading", 1.0 / files.len() as f64);
        source
    };
    // Starting threads takes longer than describing one file.
    let sources = if let [only] = files {
        vec![open(only)?]
    } else {
        files.par_iter().map(open).collect::<Result<_>>()?
    };
    let mut contents = Contents::default();
    files
        .iter()
        .zip(sources)
        .for_each(|(file, source)| contents.add(&file.path.display().to_string(), source));
    contents.complete()?;
    Ok(contents)
}
