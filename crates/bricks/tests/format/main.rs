//! The dataset format, as `docs/reference/format.md` specifies it.

mod codec;
mod layout;
mod packs;
mod untrusted;
mod version_1;
mod version_2;
