//! What can keep a scene from being shown.

use serde::{Serialize, ser::SerializeStruct};

/// Each message names the cause and, where there is one, what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Dataset(#[from] skybrick_bricks::Error),
    #[error("the scene is not valid: {0}")]
    Scene(String),
    #[error("the link is not valid: {0}")]
    Link(String),
    #[error("the place is not valid: {0}")]
    Place(String),
    /// Characters are counted from 1.
    #[error("the formula is not valid at character {at}: {cause}")]
    Formula { at: usize, cause: String },
    /// The dataset lacks what a layer or a probe asks for.
    #[error("{0}")]
    Absent(String),
    #[error("no graphics device is available: {0}")]
    NoDevice(String),
    #[error("the graphics device failed: {0}")]
    Device(String),
}

impl Error {
    /// A stable name for programs.
    pub fn code(&self) -> &'static str {
        use skybrick_bricks::Error as Dataset;
        match self {
            Self::Dataset(Dataset::NotADataset(_)) => "not_a_dataset",
            Self::Dataset(Dataset::NewerVersion(_)) => "newer_version",
            Self::Dataset(Dataset::Damaged { .. }) => "damaged_data",
            Self::Dataset(Dataset::Unreadable { .. }) => "fetch_failed",
            Self::Dataset(Dataset::UnknownVariable { .. }) => "unknown_variable",
            Self::Dataset(Dataset::WrongAxis { .. } | Dataset::Flat { .. }) => "wrong_axis",
            Self::Scene(_) => "bad_scene",
            Self::Link(_) => "bad_link",
            Self::Place(_) => "bad_place",
            Self::Formula { .. } => "bad_formula",
            Self::Absent(_) => "absent",
            Self::NoDevice(_) => "no_device",
            Self::Device(_) => "device_failed",
        }
    }
}

impl Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Error", 2)?;
        fields.serialize_field("code", self.code())?;
        fields.serialize_field("message", &self.to_string())?;
        fields.end()
    }
}

/// Why there is no answer yet.
pub type Wait = skybrick_bricks::Wait<Error>;

pub fn absent<T>(cause: impl Into<String>) -> Result<T, Wait> {
    Err(Error::Absent(cause.into()).into())
}

impl skybrick_bricks::WiderError for Error {}
