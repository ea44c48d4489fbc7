//! The viewer is a one-way pipeline, as `docs/internals/architecture.md` describes it.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Each may use only those before it.
const ORDER: [&str; 9] = ["error", "work", "scene", "world", "data", "gpu", "layers", "engine", "host"];

/// The first names of the paths that `text` starts with: one path, or a list in braces.
fn heads(text: &str) -> Vec<String> {
    let (mut heads, mut depth, mut is_head) = (vec![String::new()], 0, true);
    for letter in text.chars().filter(|letter| !letter.is_whitespace()) {
        match letter {
            '{' if depth > 0 || heads[0].is_empty() => depth += 1,
            '}' if depth > 1 => depth -= 1,
            ',' if depth == 1 => {
                heads.push(String::new());
                is_head = true;
            }
            '_' | '*' | 'a'..='z' | 'A'..='Z' if is_head => heads.last_mut().unwrap().push(letter),
            _ if depth == 0 || letter == '}' => break,
            _ => is_head = false,
        }
    }
    heads.retain(|head| !head.is_empty());
    heads
}

/// What `code`, of a module `depth` steps below the root, takes from the root that `owner` may not use.
fn wrong_imports(code: &str, owner: &str, depth: usize) -> Vec<String> {
    let allowed = &ORDER[..=ORDER.iter().position(|name| *name == owner).expect("it is in ORDER")];
    // In a test module, `super` counts from one step further down.
    let own_code = code.split("#[cfg(test)]").next().unwrap();
    let root = "super::".repeat(depth);
    let from_root = code.split("crate::").skip(1).chain(own_code.split(&root).skip(1));
    // The root's own exports would hide where a name comes from.
    from_root.flat_map(heads).filter(|head| head != "Error" && !allowed.contains(&head.as_str())).collect()
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|it| *it == "rs").map(|_| path.into()).into_iter().collect(),
    }
}

#[test]
fn imports_point_one_way() {
    let (src, mut faults) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for file in rust_files(&src).iter().filter(|file| !file.ends_with("lib.rs")) {
        let module = file.strip_prefix(&src).unwrap().with_extension("");
        let owner = module.iter().next().unwrap().to_str().unwrap();
        let depth = module.iter().filter(|name| *name != "mod").count();
        let wrong = wrong_imports(&fs::read_to_string(file).unwrap(), owner, depth);
        faults.extend(wrong.iter().map(|name| format!("{} uses crate::{name}", file.display())));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let code = "use crate::{Error, Viewer, scene::{Layer, clip::Cut},\n gpu::Device};
        use super::{Field, super_field}; use super::super::engine::State; fn f() { crate::host::g(1, 2) }";
    assert_eq!(wrong_imports(code, "data", 2), ["Viewer", "gpu", "host", "engine"]);
}

/// Hosts may replace any entry of the page's English, so that has a copy of each phrase of a legend.
#[test]
fn the_page_has_each_phrase_in_the_same_english() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let strings = fs::read_to_string(root.join("web/strings/controls.js")).unwrap();
    let mut count = 0;
    for file in rust_files(&root.join("src/layers")) {
        for call in fs::read_to_string(file).unwrap().split("phrase(").skip(1) {
            let [before, key, between, english, ..] = Vec::from_iter(call.split('"'))[..] else { continue };
            if before.trim().is_empty() && between.trim() == "," {
                let name = format!(" {}: ", key.rsplit('.').next().unwrap());
                let agrees =
                    |line: &str| line.contains(&name) && english.split("{}").all(|it| line.contains(it));
                assert!(strings.lines().any(agrees), "{key}: {english}");
                count += 1;
            }
        }
    }
    assert!(count > 15, "only {count} phrases were found");
}
