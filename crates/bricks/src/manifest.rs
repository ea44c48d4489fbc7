//! The one file of a dataset that changes.

use serde::{Deserialize, Serialize};
use skybrick_field::{Time, VerticalAxis};

use crate::{Error, ObjectId};

pub const FORMAT_VERSION: u32 = 1;
pub const MANIFEST_PATH: &str = "skybrick.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format version.
    pub skybrick: u32,
    /// The model or source, for people.
    pub title: String,
    /// Every valid time that any variable has, ascending.
    pub times: Vec<Time>,
    /// Every member number, ascending; `[0]` without an ensemble.
    pub members: Vec<u32>,
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub long_name: String,
    pub units: String,
    /// A second name, given only where values and units are as that standard name promises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standard_name: Option<String>,
    pub axis: VerticalAxis,
    /// Its [`crate::VariableIndex`].
    pub index: ObjectId,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            skybrick: u32,
        }
        let header: Header = serde_json::from_slice(bytes)
            .map_err(|cause| Error::NotADataset(format!("{MANIFEST_PATH} is not a manifest ({cause})")))?;
        if header.skybrick > FORMAT_VERSION {
            return Err(Error::NewerVersion(header.skybrick));
        }
        let damaged = |cause| Error::Damaged { path: MANIFEST_PATH.into(), cause };
        let manifest: Self = serde_json::from_slice(bytes).map_err(|cause| damaged(cause.to_string()))?;
        if !(manifest.times.is_sorted_by(|a, b| a < b) && manifest.members.is_sorted_by(|a, b| a < b)) {
            return Err(damaged("its times or members do not ascend".into()));
        }
        Ok(manifest)
    }

    /// The variable of that name, else of that standard name.
    pub fn variable(&self, name: &str) -> Result<&Variable, Error> {
        let named = self.variables.iter().find(|variable| variable.name == name);
        let standard =
            || self.variables.iter().find(|variable| variable.standard_name.as_deref() == Some(name));
        named.or_else(standard).ok_or_else(|| {
            let names: Vec<&str> = self.variables.iter().map(|variable| variable.name.as_str()).collect();
            Error::UnknownVariable { name: name.into(), known: names.join(", ") }
        })
    }
}
