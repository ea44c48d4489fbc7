//! The picture's file, which a web server may be serving, and which a slip may have named.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use anyhow::{Result, ensure};
use skybrick_convert::files::Drafts;

const SIGNATURES: [&[u8; 4]; 2] = [b"\x89PNG", b"GIF8"];

/// Fails if writing to `path` would destroy anything but a picture.
pub fn check(path: &Path) -> Result<()> {
    if path.is_file() {
        let mut start = Vec::new();
        File::open(path)?.take(4).read_to_end(&mut start)?;
        let is_picture = SIGNATURES.iter().any(|signature| signature.starts_with(&start));
        ensure!(is_picture, "it is not a PNG or GIF file, and is left as it is");
    }
    Ok(())
}

pub fn write(path: &Path, picture: &[u8]) -> io::Result<()> {
    // A pipe or a device, such as /dev/stdout, cannot be replaced.
    if path.exists() && !path.is_file() {
        return fs::write(path, picture);
    }
    // A link keeps leading to the picture.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = tempfile::Builder::new().prefix(".skybrick-").tempdir_in(path.parent().unwrap_or(&path))?;
    Drafts::new(folder.path().into())?.replace(&path, picture)
}
