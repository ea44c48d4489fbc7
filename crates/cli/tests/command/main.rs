//! The command as people run it, on small NetCDF files that the tests write.

mod archive;
#[cfg(target_os = "linux")]
mod chunks;
#[cfg(target_os = "linux")]
mod clock;
mod companions;
mod convert;
mod credit;
mod diagnostics;
#[cfg(target_os = "linux")]
mod faults;
mod follow;
mod help;
mod host;
mod packs;
mod picker;
mod probe;
mod provider;
mod ranges;
mod remote;
mod render;
mod serve;
mod site;
mod snapshots;
mod sources;
mod stored;
mod storms;
mod support;
mod text;
mod trace;
mod untrusted;
mod updates;
mod verify;
#[allow(dead_code, reason = "only NEXRAD is needed")]
#[path = "../../../convert/tests/convert/radar/write.rs"]
mod volumes;
#[cfg(target_os = "linux")]
mod week;
