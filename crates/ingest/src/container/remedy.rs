//! The commands that messages advise, which are for NetCDF alone: NCO and CDO do not open a Zarr store.
//!
//! So a message names its cause in words that hold for both containers, and keeps a command in a
//! clause of its own, after "; ". A store's messages lose those clauses.

/// The clause with the command that gives a variable an attribute of text.
pub fn set_attribute(variable: &str, attribute: &str, value: &str) -> String {
    let quote = if value.contains(' ') { "'" } else { "" };
    format!("`ncatted -a {attribute},{variable},o,c,{quote}{value}{quote} FILE` does that")
}

#[cfg(feature = "zarr")]
pub fn for_zarr(read: Result<crate::Source, crate::Error>) -> Result<crate::Source, crate::Error> {
    use crate::Error;

    let without_commands = |message: &str| {
        let is_command = |clause: &str| {
            clause
                .split('`')
                .nth(1)
                .is_some_and(|quoted| quoted.starts_with("nc") || quoted.starts_with("cdo "))
        };
        let clauses = message.split("; ").enumerate().filter(|(at, clause)| *at == 0 || !is_command(clause));
        clauses.map(|(_, clause)| clause).collect::<Vec<_>>().join("; ")
    };
    let mut source = read.map_err(|error| match error {
        Error::Unsupported(message) => Error::Unsupported(without_commands(&message)),
        Error::Ambiguous(message) => Error::Ambiguous(without_commands(&message)),
        other => other,
    })?;
    for remark in source.skipped.iter_mut().chain(&mut source.inferred) {
        remark.reason = without_commands(&remark.reason);
    }
    Ok(source)
}
