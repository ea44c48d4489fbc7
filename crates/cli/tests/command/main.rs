//! The command as people run it, on small NetCDF files that the tests write.

mod convert;
#[cfg(target_os = "linux")]
mod faults;
mod follow;
mod help;
mod host;
mod packs;
mod probe;
mod provider;
mod ranges;
mod serve;
mod site;
mod snapshots;
mod sources;
mod stored;
mod support;
mod text;
mod untrusted;
mod updates;
mod verify;
