//! What a question gives while the objects that it needs are on their way.

use crate::Error;

/// Why there is no answer yet.
#[derive(Clone, Debug, PartialEq)]
pub enum Wait<E = Error> {
    Pending,
    Failed(E),
}

/// Marks an error type that has [`Error`] among its causes, so that `?` leads to a [`Wait`] of it.
pub trait WiderError: From<Error> {}

impl<E> From<E> for Wait<E> {
    fn from(error: E) -> Self {
        Self::Failed(error)
    }
}

impl<E: WiderError> From<Error> for Wait<E> {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

impl<E: WiderError> From<Wait> for Wait<E> {
    fn from(wait: Wait) -> Self {
        match wait {
            Wait::Pending => Self::Pending,
            Wait::Failed(error) => error.into(),
        }
    }
}
