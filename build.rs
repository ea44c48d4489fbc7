//! Strips comments and indentation from the shaders, which every visitor downloads.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    for entry in fs::read_dir("shaders")? {
        let entry = entry?;
        let source = fs::read_to_string(entry.path())?;
        // Lines stay, so that a compiler's message can be found in the source.
        let code: Vec<&str> =
            source.lines().map(|line| line.split("//").next().unwrap_or(line).trim()).collect();
        fs::write(Path::new(&out).join(entry.file_name()), code.join("\n") + "\n")?;
    }
    Ok(())
}
