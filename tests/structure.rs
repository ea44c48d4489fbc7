//! The viewer is a one-way pipeline, as `docs/architecture.md` describes it.

use std::{fs, path::Path};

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

fn check(path: &Path, owner: &str, depth: usize, faults: &mut Vec<String>) {
    if path.is_dir() {
        for entry in path.read_dir().unwrap() {
            check(&entry.unwrap().path(), owner, depth + 1, faults);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let depth = depth - usize::from(path.ends_with("mod.rs"));
        let wrong = wrong_imports(&fs::read_to_string(path).unwrap(), owner, depth);
        faults.extend(wrong.iter().map(|name| format!("{} uses crate::{name}", path.display())));
    }
}

#[test]
fn imports_point_one_way() {
    let mut faults = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        match path.file_stem().unwrap().to_str().unwrap() {
            "lib" => {}
            owner => check(&path, owner, 1, &mut faults),
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    let code = "use crate::{Error, Viewer, scene::{Layer, clip::Cut},\n gpu::Device};
        use super::{Field, super_field}; use super::super::engine::State; fn f() { crate::host::g(1, 2) }";
    assert_eq!(wrong_imports(code, "data", 2), ["Viewer", "gpu", "host", "engine"]);
}
