//! What can be wrong with a dataset, or with a question put to it.

/// Each message names the cause and, where there is one, what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("this is not a Skybrick dataset: {0}")]
    NotADataset(String),
    #[error("the dataset has format version {0}, which is newer than this Skybrick reads; upgrade Skybrick")]
    NewerVersion(u64),
    #[error("{path} is damaged: {cause}")]
    Damaged { path: String, cause: String },
    #[error("{path} could not be read: {cause}")]
    Unreadable { path: String, cause: String },
    #[error("there is no variable \"{name}\"; the dataset has {known}")]
    UnknownVariable { name: String, known: String },
    #[error("the variable is on {has} levels; give the place as {give}")]
    WrongAxis { has: &'static str, give: &'static str },
    #[error("{name} is only a 2-D field here, with no value at an altitude; ask for {name}@{surface}")]
    Flat { name: String, surface: String },
}
