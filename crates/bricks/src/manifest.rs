//! The one file of a dataset that changes.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{IgnoredAny, MapAccess, Visitor},
};
use skybrick_field::{
    NEAR_GROUND_M, Time, VerticalAxis, is_level_type,
    radar::{COLUMN_PRODUCTS, repeat_name, repeat_of},
};

use crate::{
    Error, Reference, from_json,
    places::Places,
    untrusted::{WEB_PAGE, check_count, check_size, is_web_page},
};

pub const FORMAT_VERSION: u32 = 2;
pub const MANIFEST_PATH: &str = "skybrick.json";
/// Stands for the time of a dataset whose files give none.
pub const UNDATED: Time = Time { year: 0, month: 1, day: 1, hour: 0, minute: 0, second: 0 };
/// Names that say nothing of a surface, unlike `2t` or `msl`: those of ecCodes, CMIP, NCEP and Skybrick.
const NAMES_ALOFT: &str = "t u v w wz q r z gh h pt pv vo d absv ws wdir pres dpt eqpt papt mixr cc clwc ciwc tke refd \
    ta ua va wap hus hur zg air uwnd vwnd hgt rhum omega temperature dew_point potential_temperature \
    equivalent_potential_temperature relative_humidity specific_humidity geopotential geopotential_height \
    eastward_wind northward_wind wind_speed relative_vorticity potential_vorticity reflectivity";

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<Provider>,
    /// What a writer needs in order to add to the dataset. Readers ignore it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<Reference>,
}

/// Whose the data are, and what is still to come from them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    /// A few words, which go with every picture.
    #[serde(default)]
    pub credit: String,
    /// The full notice.
    #[serde(default)]
    pub terms: String,
    /// How many times a forecast has once all have come.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub planned_times: Option<u32>,
    /// Of data that are kept current: by then a newer scan or run should have come.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stale_after: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub long_name: String,
    pub units: String,
    /// A second name, given only where values and units are as that standard name promises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standard_name: Option<String>,
    /// As ecCodes' `typeOfLevel`, or the name of the file's vertical dimension.
    #[serde(default)]
    pub level_type: String,
    /// A 2-D field has that of the dataset's first variable.
    pub axis: VerticalAxis,
    /// It is a 2-D field.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub surface: bool,
    /// Its first [`crate::Page`].
    pub index: Reference,
    /// Its [`crate::Means`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub means: Option<Reference>,
}

/// What a manifest's file has besides.
#[derive(Deserialize)]
struct Located {
    #[serde(default)]
    places: Places,
}

impl Variable {
    /// Whether it is one level of what is otherwise a volume, as 850 hPa is and 10 m is not.
    fn is_one_level(&self) -> bool {
        let Some((kind, value)) = self.level_type.split_once(':') else { return false };
        let kinds = ["isobaric", "hybrid", "sigma", "generalVertical", "heightAboveSea"];
        kinds.iter().any(|start| kind.starts_with(start))
            || kind == "heightAboveGround" && value.parse().is_ok_and(|m: f64| m > NEAR_GROUND_M)
    }
}

impl Manifest {
    pub const MAX_BYTES: usize = 8 << 20;
    const MAX_TIMES: usize = 250_000;
    const MAX_MEMBERS: usize = 10_000;
    const MAX_VARIABLES: usize = 10_000;

    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let no_manifest = |cause| Error::NotADataset(format!("{MANIFEST_PATH} is not a manifest ({cause})"));
        if is_web_page(bytes) {
            return Err(no_manifest(WEB_PAGE.into()));
        }
        let version = version(&bytes[..bytes.len().min(Self::MAX_BYTES)]).map_err(no_manifest)?;
        if version > FORMAT_VERSION.into() {
            return Err(Error::NewerVersion(version));
        }
        let parse = || {
            check_size(bytes, Self::MAX_BYTES)?;
            let mut manifest: Self = from_json(bytes)?;
            from_json::<Located>(bytes)?.places.locate(manifest.references(), None)?;
            manifest.check().map(|()| manifest)
        };
        parse().map_err(|cause| Error::Damaged { path: MANIFEST_PATH.into(), cause })
    }

    /// Its file. Fails for one that no reader would take.
    #[cfg(feature = "write")]
    pub fn to_bytes(&self) -> Result<Vec<u8>, String> {
        #[derive(Serialize)]
        struct File {
            #[serde(flatten)]
            manifest: Manifest,
            #[serde(skip_serializing_if = "Places::is_empty")]
            places: Places,
        }

        let mut manifest = self.clone();
        let places = Places::new(manifest.references().into_iter().filter_map(|it| it.place()));
        let bytes = crate::to_json(&File { manifest, places }).into_bytes();
        check_size(&bytes, Self::MAX_BYTES).and(self.check()).map(|()| bytes)
    }

    /// All that it names of other objects.
    pub fn references(&mut self) -> Vec<&mut Reference> {
        let of_variables =
            self.variables.iter_mut().flat_map(|it| [&mut it.index].into_iter().chain(&mut it.means));
        of_variables.chain(&mut self.ledger).collect()
    }

    fn check(&self) -> Result<(), String> {
        check_count(self.times.len() as u64, "times", Self::MAX_TIMES)?;
        check_count(self.members.len() as u64, "members", Self::MAX_MEMBERS)?;
        check_count(self.variables.len() as u64, "variables", Self::MAX_VARIABLES)?;
        if self.skybrick == 0 {
            return Err("there is no format version 0".into());
        }
        if !(self.times.is_sorted_by(|a, b| a < b) && self.members.is_sorted_by(|a, b| a < b)) {
            return Err("its times or members do not ascend".into());
        }
        if !self.variables.is_empty() && (self.times.is_empty() || self.members.is_empty()) {
            return Err("it has variables, but no time or no member".into());
        }
        Ok(())
    }

    /// The variable of that name, else of that standard name. Either may end in `@level_type`, or name a
    /// repeat of a radar's low sweeps.
    pub fn variable(&self, name: &str) -> Result<&Variable, Error> {
        let named = |name: &str| self.variables.iter().find(|variable| variable.name == name);
        let repeat = || {
            let (whole, n) = repeat_of(name).filter(|(whole, _)| repeat_of(whole).is_none())?;
            named(&repeat_name(&self.variable(whole).ok()?.name, n))
        };
        let (bare, on) = name.split_once('@').map_or((name, None), |(bare, on)| (bare, Some(on)));
        let fits = |variable: &&Variable| {
            (variable.name.split('@').next() == Some(bare) || variable.standard_name.as_deref() == Some(bare))
                && on.is_none_or(|on| is_level_type(&variable.level_type, on))
        };
        named(name).or_else(repeat).or_else(|| self.variables.iter().find(fits)).ok_or_else(|| {
            let names: Vec<&str> = self.variables.iter().map(|variable| variable.name.as_str()).collect();
            Error::UnknownVariable { name: name.into(), known: names.join(", ") }
        })
    }

    /// As [`Self::variable`], for a question about an altitude. A 2-D field holds at any, so it must not
    /// answer to a name that could as well mean a field on levels.
    pub fn variable_aloft(&self, name: &str) -> Result<&Variable, Error> {
        let variable = self.variable(name)?;
        let surfaces = self.variables.iter().filter(|other| other.name.split('@').next() == Some(name));
        let varies_upward = surfaces.count() > 1
            || !name.contains('@') && variable.is_one_level()
            || variable.standard_name.as_deref() == Some(name) && !COLUMN_PRODUCTS.contains(&name)
            || NAMES_ALOFT.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        if variable.surface && varies_upward {
            return Err(Error::Flat { name: name.into(), surface: variable.level_type.clone() });
        }
        Ok(variable)
    }
}

/// Reads no further than the version, since a later one may change all that follows.
fn version(bytes: &[u8]) -> Result<u64, String> {
    struct Finder<'a>(&'a mut Option<u64>);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while let Some(key) = map.next_key::<String>()? {
                if key == "skybrick" {
                    return map.next_value().map(|version| *self.0 = Some(version));
                }
                map.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut found = None;
    let fault = serde_json::Deserializer::from_slice(bytes).deserialize_map(Finder(&mut found)).err();
    found.ok_or_else(|| fault.map_or("it names no format version".into(), |cause| cause.to_string()))
}
