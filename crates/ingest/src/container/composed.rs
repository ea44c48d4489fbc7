//! Variables that a convention puts together from what a file holds.

use std::{ops::Range, sync::Arc};

use super::{Array, Attribute, Attributes, Dimension, Kind, Numbers, Variable};
use crate::Error;

impl Variable {
    /// The same values, with one more attribute. It must have no bearing on how they are packed.
    pub fn with_text(&self, attribute: &str, text: &str) -> Arc<Self> {
        let mut copy = self.clone();
        copy.attributes.set(attribute, Attribute::Text(text.into()));
        Arc::new(copy)
    }

    /// With a standard name, and with `units` unless it has any.
    pub fn described_as(&self, standard_name: &str, units: &str) -> Arc<Self> {
        let named = self.with_text("standard_name", standard_name);
        if self.units().is_empty() { named.with_text("units", units) } else { named }
    }

    /// The coordinate of the dimension `name`.
    pub fn axis(name: &str, values: Vec<f64>, units: &str) -> Arc<Self> {
        let dimension = Dimension { name: name.into(), len: values.len() };
        Self::listed(name, vec![dimension], values, units)
    }

    pub fn scalar(name: &str, value: f64, units: &str) -> Arc<Self> {
        Self::listed(name, Vec::new(), vec![value], units)
    }

    fn listed(name: &str, dimensions: Vec<Dimension>, values: Vec<f64>, units: &str) -> Arc<Self> {
        let attributes = Attributes(vec![("units".into(), Attribute::Text(units.into()))]);
        Self::new(name.into(), dimensions, attributes, Kind::Float64, Listed(values))
    }

    /// With `rows` and `columns` in place of its last dimension, which has as many elements.
    pub fn folded(self: &Arc<Self>, [rows, columns]: [Dimension; 2]) -> Arc<Self> {
        let array = Folded { flat: self.clone(), width: columns.len };
        let dimensions = [&self.dimensions[..self.dimensions.len() - 1], &[rows, columns]].concat();
        Self::new(self.name.clone(), dimensions, self.attributes.clone(), self.kind, array)
    }

    /// With a `row` of one element, and `columns`, in place of the dimension at `axis`.
    pub fn in_one_row(self: &Arc<Self>, axis: usize, [row, columns]: [Dimension; 2]) -> Arc<Self> {
        let dimensions = [&self.dimensions[..axis], &[row, columns], &self.dimensions[axis + 1..]].concat();
        let array = OneRow { flat: self.clone(), axis };
        Self::new(self.name.clone(), dimensions, self.attributes.clone(), self.kind, array)
    }

    /// `layers`, which have the same dimensions and units, along a new first dimension.
    pub fn stacked(name: &str, along: Dimension, layers: Vec<Arc<Self>>) -> Arc<Self> {
        let first = &layers[0];
        let dimensions = [&[along], &first.dimensions[..]].concat();
        let kept = ["units", "coordinates", "grid_mapping"];
        let attributes = first.attributes.0.iter().filter(|(key, _)| kept.contains(&key.as_str()));
        let attributes = Attributes(attributes.cloned().collect());
        Self::new(name.into(), dimensions, attributes, Kind::Float32, Stacked(layers))
    }
}

/// Of at most one dimension.
struct Listed(Vec<f64>);

impl Array for Listed {
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        Ok(Numbers::Double(self.0[ranges.first().cloned().unwrap_or(0..1)].into()))
    }
}

struct Folded {
    flat: Arc<Variable>,
    width: usize,
}

impl Folded {
    fn crop<T: Copy>(&self, rows: &[T], columns: &Range<usize>) -> Vec<T> {
        rows.chunks_exact(self.width).flat_map(|row| &row[columns.clone()]).copied().collect()
    }
}

impl Array for Folded {
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        let (mut flat, columns) = (ranges[..ranges.len() - 1].to_vec(), &ranges[ranges.len() - 1]);
        let rows = &mut flat[ranges.len() - 2];
        *rows = rows.start * self.width..rows.end * self.width;
        Ok(match self.flat.numbers(&flat)? {
            Numbers::Single(rows) => Numbers::Single(self.crop(&rows, columns)),
            Numbers::Double(rows) => Numbers::Double(self.crop(&rows, columns)),
        })
    }

    /// Its chunks are no boxes any more, but their limits hold.
    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        self.flat.chunk_shape().map(|_| None)
    }

    fn implicit_fill(&self) -> Option<f64> {
        self.flat.array.implicit_fill()
    }
}

struct OneRow {
    flat: Arc<Variable>,
    axis: usize,
}

impl Array for OneRow {
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        self.flat.numbers(&[&ranges[..self.axis], &ranges[self.axis + 1..]].concat())
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        Ok(self.flat.chunk_shape()?.map(|shape| [&shape[..self.axis], &[1], &shape[self.axis..]].concat()))
    }

    fn implicit_fill(&self) -> Option<f64> {
        self.flat.array.implicit_fill()
    }
}

struct Stacked(Vec<Arc<Variable>>);

impl Array for Stacked {
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        let layers = self.0[ranges[0].clone()].iter().map(|layer| layer.values(&ranges[1..]));
        Ok(Numbers::Single(layers.collect::<Result<Vec<_>, _>>()?.concat()))
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        Ok(self.0[0].chunk_shape()?.map(|shape| [vec![1], shape].concat()))
    }

    fn foresee(&self, ranges: &[Range<usize>]) {
        self.0[ranges[0].clone()].iter().for_each(|layer| layer.foresee(&ranges[1..]));
    }
}
