//! From the paths that people give to what their files hold.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use skybrick_ingest::{
    Error, Remark, Source,
    assemble::{Contents, without_panic},
    is_zarr,
};
use walkdir::{DirEntry, WalkDir};

use crate::{dataset, report::Progress};

/// A file or a Zarr store.
pub struct InputFile {
    pub path: PathBuf,
    /// It was not named but found in a folder, where indexes, logs and checksums lie too.
    found: bool,
}

/// The files that `paths` name, with folders searched to any depth.
pub fn list(paths: &[PathBuf]) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for path in paths {
        let metadata = path.metadata().with_context(|| path.display().to_string())?;
        if dataset::is_at(path) {
            bail!("{0} is a dataset already; show it with `skybrick view {0}`", path.display());
        }
        if !metadata.is_dir() || is_zarr(path) {
            files.push(InputFile { path: path.clone(), found: false });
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
                files.push(InputFile { path: entry.into_path(), found: true });
            }
        }
        if files.len() == before {
            bail!("{}: the folder holds no file", path.display());
        }
    }
    Ok(files)
}

pub fn read(files: &[InputFile], progress: &Progress) -> Result<Contents> {
    let open = |file: &InputFile| {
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
