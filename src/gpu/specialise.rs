//! Fixes a shader's flags, and removes the blocks that they switch off.
//!
//! Compilers would remove those too, but some only after inlining them everywhere, which takes
//! seconds. The shaders stay plain WGSL, and mean the same without this.

/// `source` has one statement a line, without indentation. A block is removed if its `if` starts
/// with a flag or its negation that is false.
pub fn specialise(source: &str, flags: &[(&str, bool)]) -> String {
    let is_off = |line: &str| {
        let first = line.strip_prefix("if ").filter(|rest| !rest.contains("||"))?.split(' ').next()?;
        let (name, wanted) = first.strip_prefix('!').map_or((first, true), |name| (name, false));
        flags.iter().find(|flag| flag.0 == name).map(|flag| flag.1 != wanted)
    };
    let mut kept: String = flags.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect();
    let mut depth = 0;
    for line in source.lines() {
        if depth == 0 && is_off(line) == Some(true) {
            depth = 1;
        } else if depth == 0 {
            kept += line;
        } else if let Some(otherwise) = line.strip_prefix("} else ").filter(|_| depth == 1) {
            kept += otherwise;
            depth = 0;
        } else {
            depth = depth + line.matches('{').count() - line.matches('}').count();
        }
        kept.push('\n');
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::specialise;

    #[test]
    fn only_blocks_that_cannot_run_are_removed() {
        let source = "if A && x {\nif y {\n1\n} else {\n2\n}\n} else {\n3\n}\nif !B {\n4\n}\nif A || B {\n5\n}\nif B {\n6\n}";
        let lines = specialise(source, &[("A", false), ("B", true)]);
        let kept: Vec<&str> = lines.lines().filter(|line| !line.is_empty()).collect();
        assert_eq!(kept.join(" "), "const A = false; const B = true; { 3 } if A || B { 5 } if B { 6 }");
    }
}
