//! The attributes of a file or a variable.

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Text(String),
    Integers(Vec<f64>),
    Reals(Vec<f64>),
}

#[derive(Clone, Debug, Default)]
pub struct Attributes(pub Vec<(String, Attribute)>);

impl Attributes {
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: &str, value: Attribute) {
        self.0.retain(|(own, _)| own != name);
        self.0.push((name.into(), value));
    }

    /// Trimmed; empty where there is none.
    pub fn text(&self, name: &str) -> &str {
        match self.get(name) {
            Some(Attribute::Text(text)) => text.trim_matches(|c: char| c.is_whitespace() || c == '\0'),
            _ => "",
        }
    }

    /// The first of `names` that has text.
    pub fn first_text(&self, names: &[&str]) -> Option<&str> {
        names.iter().map(|name| self.text(name)).find(|text| !text.is_empty())
    }

    /// Some writers store numbers as text, so that is read too.
    pub fn numbers(&self, name: &str) -> Vec<f64> {
        match self.get(name) {
            Some(Attribute::Integers(numbers) | Attribute::Reals(numbers)) => numbers.clone(),
            _ => self.text(name).split([' ', ',']).filter_map(|word| word.parse().ok()).collect(),
        }
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).first().copied()
    }
}

/// The shortest decimal that rounds to `value`.
pub(super) fn decimal(value: f32) -> f64 {
    if value.fract() == 0.0 { value.into() } else { value.to_string().parse().unwrap_or(f64::NAN) }
}
