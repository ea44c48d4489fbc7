//! Zarr 2 and 3. An input's first byte picks one file of the tests' stores, and the rest replaces it.

#![no_main]

use std::{env, fs, path::PathBuf, process, sync::LazyLock};

use skybrick_fuzz::{NETCDF_FIXTURES, in_repository, read_values, start};
use walkdir::WalkDir;

struct File {
    store: PathBuf,
    path: PathBuf,
    content: Vec<u8>,
}

/// This process's own copy of the stores.
static FILES: LazyLock<Vec<File>> = LazyLock::new(|| {
    let (fixtures, copy) =
        (in_repository(NETCDF_FIXTURES), env::temp_dir().join(format!("zarr-{}", process::id())));
    let entries = WalkDir::new(&fixtures).min_depth(2).sort_by_file_name().into_iter().map(Result::unwrap);
    let copied = |entry: walkdir::DirEntry| {
        let relative = entry.path().strip_prefix(&fixtures).unwrap();
        let (path, content) = (copy.join(relative), fs::read(entry.path()).unwrap());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &content).unwrap();
        File { store: copy.join(relative.iter().next().unwrap()), path, content }
    };
    entries.filter(|entry| entry.file_type().is_file()).map(copied).collect()
});

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    FILES.iter().zip(0..=u8::MAX).map(|(file, number)| [&[number], &file.content[..]].concat())
}

libfuzzer_sys::fuzz_target!(init: start(seeds), |bytes: &[u8]| {
    let Some((&number, content)) = bytes.split_first() else { return };
    let file = &FILES[usize::from(number) % FILES.len()];
    fs::write(&file.path, content).unwrap();
    _ = skybrick_ingest::open(&file.store).map(read_values);
    fs::write(&file.path, &file.content).unwrap();
});
