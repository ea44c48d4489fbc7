//! Why a file cannot be read.

/// The cause, worded to follow the file's name, which the caller adds.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file breaks its format's rules, or ends early.
    #[error("{0}")]
    Damaged(String),
    /// The file is sound, but uses something that is not read. Says what would make it readable.
    #[error("{0}")]
    Unsupported(String),
    /// The file can be read in more than one way. Says why, and what to pass.
    #[error("{0}")]
    Ambiguous(String),
}
