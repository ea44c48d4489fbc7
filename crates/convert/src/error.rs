//! Why a conversion fails.

use std::{collections::BTreeSet, io, path::PathBuf};

use skybrick_ingest::Remark;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input cannot be read, or contradicts itself or the dataset.
    #[error(transparent)]
    Input(#[from] skybrick_ingest::Error),
    #[error("{0}")]
    Conflict(String),
    /// With what was skipped.
    #[error("the input holds no variable that can be read")]
    NothingToConvert(BTreeSet<Remark>),
    #[error(
        "{0} holds other things than a Skybrick dataset, and is left as it is; give a new or empty folder"
    )]
    ForeignFolder(PathBuf),
    #[error(
        "{0} is a site's copy or was written by another program, and cannot be added to; give the folder that was converted into"
    )]
    ReadOnly(PathBuf),
    #[error("{folder}: {cause}")]
    Dataset { folder: PathBuf, cause: skybrick_bricks::Error },
    #[error("cannot write to {folder}: {cause}")]
    Write { folder: PathBuf, cause: io::Error },
}
