//! Words that are put together here, and that a host says in its own language.

use std::fmt;

use serde::Serialize;
use skybrick_field::Time;

/// `Display` gives it in English.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Text {
    Plain(String),
    Count(usize),
    Time {
        time: Time,
    },
    /// `key` names an entry of the page's strings. `english` has `{}` for each of the `values`.
    Phrase {
        key: String,
        english: String,
        values: Vec<Text>,
    },
    Run(Vec<Text>),
}

impl Default for Text {
    fn default() -> Self {
        "".into()
    }
}

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Self {
        Self::Plain(text.into())
    }
}

pub fn phrase<const N: usize>(key: &str, english: &str, values: [Text; N]) -> Text {
    Text::Phrase { key: key.into(), english: english.into(), values: values.into() }
}

impl Text {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds a part after a dot, unless it is empty.
    pub fn push(&mut self, part: Self) {
        if self.is_empty() {
            *self = part;
        } else if !part.is_empty() {
            *self = Self::Run(vec![std::mem::take(self), " · ".into(), part]);
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Plain(text) => f.write_str(text),
            Self::Count(count) => write!(f, "{count}"),
            Self::Time { time } => write!(f, "{} UTC", time.to_string()[..16].replace('T', " ")),
            Self::Run(parts) => parts.iter().try_for_each(|part| part.fmt(f)),
            Self::Phrase { english, values, .. } => {
                let mut values = values.iter();
                english.splitn(values.len() + 1, "{}").try_for_each(|words| {
                    f.write_str(words)?;
                    values.next().map_or(Ok(()), |value| value.fmt(f))
                })
            }
        }
    }
}
