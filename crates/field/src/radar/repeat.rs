//! The names of low sweeps that a radar scans again within one volume (SAILS, MRLE).

const MARK: &str = "@repeat";

/// The variable that holds the `n`th repeat, from 1, of the low sweeps of the variable `name`.
pub fn repeat_name(name: &str, n: usize) -> String {
    format!("{name}{MARK}{n}")
}

/// The variable whose low sweeps `name` repeats, or else `name` itself.
pub fn without_repeat(name: &str) -> &str {
    repeat_of(name).map_or(name, |(whole, _)| whole)
}

/// The inverse of [`repeat_name`]; `None` for any other name.
pub fn repeat_of(name: &str) -> Option<(&str, usize)> {
    let (whole, digits) = name.rsplit_once(MARK)?;
    let is_plain = !whole.is_empty() && digits.starts_with(|first| ('1'..='9').contains(&first));
    Some((whole, digits.parse().ok().filter(|_| is_plain)?))
}
