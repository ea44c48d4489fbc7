//! Files and Zarr stores on web hosts and in buckets, which are inputs by their URLs.

mod address;
mod download;
mod file;
mod store;

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result, bail};
use skybrick_bricks::{MANIFEST_PATH, ObjectId, from_json, to_json};
use skybrick_convert::WORK_FOLDER;
use skybrick_ingest::{
    HostedZarr, Source,
    assemble::{Selection, without_panic},
};

pub use self::{
    address::Address,
    download::{Sight, client, glance},
    store::Store,
};
use self::{file::HostedFile, store::Versions};
use crate::dataset;

/// In the user's cache.
const CACHE: &str = "downloads";

pub enum Remote {
    File(HostedFile),
    Store(Store),
}

/// Where downloads go. The system's temporary folder is the second choice, since it may be in memory.
fn room() -> PathBuf {
    static ROOM: LazyLock<PathBuf> = LazyLock::new(|| {
        let is_usable = |folder: &PathBuf| {
            fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok()
        };
        let cache = dataset::cache(CACHE).ok().filter(is_usable);
        cache.inspect(|cache| dataset::remove_unused(cache)).unwrap_or_else(env::temp_dir)
    });
    ROOM.clone()
}

/// An input as it may be shown: a URL is without its secrets.
pub fn public(input: &Path) -> PathBuf {
    let address = input.to_str().and_then(|text| Address::parse(text).ok()?);
    address.map_or_else(|| input.into(), |address| address.to_string().into())
}

impl Remote {
    /// Finds out what is there. Of a file nothing more is fetched yet, and of a store its metadata.
    pub fn open(address: Address) -> Result<Self> {
        let names_folder = address.name() == MANIFEST_PATH || HostedZarr::MARKS.contains(&address.name());
        let address = if names_folder { address.folder() } else { address };
        let sight = if address.name().is_empty() { None } else { Some(glance(&address)?) };
        // Hosts answer for a folder with a page, and a bucket may have an empty file of its name.
        if let Some(Sight::File { version, is_page: false }) = &sight
            && version.size != Some(0)
            && !address.name().ends_with(".zarr")
        {
            return Ok(Self::File(HostedFile::new(address, version.clone())));
        }
        if let Some(store) = Store::open(&address)? {
            return Ok(Self::Store(store));
        }
        let manifest = glance(&address.join(MANIFEST_PATH))?;
        match (sight, manifest) {
            (_, Sight::File { is_page: false, .. }) => {
                bail!("{address} is a dataset already, and no input; open the site that has it in a browser")
            }
            (Some(Sight::File { version, .. }), _) => Ok(Self::File(HostedFile::new(address, version))),
            (Some(Sight::Refused(why)), _) | (None, Sight::Refused(why)) => bail!("{address}: {why}"),
            _ => bail!("{address}: there is no such file or Zarr store"),
        }
    }

    pub fn address(&self) -> &Address {
        match self {
            Self::File(file) => &file.address,
            Self::Store(store) => &store.files.root,
        }
    }

    /// Brings a file to the disk. See [`HostedFile::path`].
    pub fn fetch(&self, is_kept: bool, progress: &dyn Fn(f64)) -> Result<()> {
        match self {
            Self::File(file) => file.path(is_kept, progress).map(drop),
            Self::Store(_) => Ok(()),
        }
    }

    /// Its values can be read while this lasts. Without a `selection`, those of a store are not.
    pub fn describe(&self, selection: Option<&Selection>) -> Result<Source> {
        match self {
            Self::File(file) => {
                let path = file.path(false, &|_| {})?;
                without_panic(|| skybrick_ingest::open(path)).with_context(|| file.address.to_string())
            }
            Self::Store(store) => store.describe(selection),
        }
    }

    /// Changes with the address, a file's version and the arrays of a store.
    pub fn key(&self) -> ObjectId {
        let state = match self {
            Self::File(file) => format!("{:?}", file.version),
            Self::Store(store) => format!("{:?}", store.files.listed()),
        };
        ObjectId::of(format!("{} {state}", self.address().id()).as_bytes())
    }

    fn record(&self, folder: &Path) -> PathBuf {
        folder.join(WORK_FOLDER).join(format!("{}.json", self.key()))
    }

    /// Notes in the dataset that was made of it which chunks that took.
    pub fn note_in(&self, folder: &Path) {
        if let Self::Store(store) = self {
            // Without it, they are only fetched again.
            fs::write(self.record(folder), to_json(&store.files.versions())).ok();
        }
    }

    /// Whether it surely is as it was when the dataset of its [key](Self::key) was made.
    pub fn is_unchanged_for(&self, folder: &Path) -> Result<bool> {
        let root = match self {
            Self::File(file) => return Ok(file.version.is_telling()),
            Self::Store(store) => &store.files.root,
        };
        let versions =
            fs::read(self.record(folder)).ok().and_then(|bytes| from_json::<Versions>(&bytes).ok());
        let Some(versions) = versions else { return Ok(false) };
        let is_same = |(key, before): (String, Option<_>)| {
            Ok(match glance(&root.join(&key))? {
                Sight::File { version, .. } => version.is_telling() && Some(version) == before,
                Sight::Absent => before.is_none(),
                Sight::Refused(_) => false,
            })
        };
        Ok(!client()?.each(versions.into_iter().collect(), is_same)?.contains(&false))
    }
}
