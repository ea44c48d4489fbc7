//! The composite, the echo top and VIL. One pass through the reflectivity gives all three.

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use rayon::prelude::*;
use skybrick_field::{
    Column, Columns, Grid, Levels, Missing, Plane, Sweeps,
    radar::{self, Verticals},
};

use super::{mosaic::Bands, variable};
use crate::{
    Error, LazyPlane, Level, Quantity,
    assemble::{Field, Label, Planes},
    memory::{in_batches, levels_at_once},
};

const PRODUCTS: [Quantity; 3] =
    [Quantity::CompositeReflectivity, Quantity::EchoTop, Quantity::VerticallyIntegratedLiquid];
/// As ecCodes has it for a model's composite.
const LEVEL_TYPE: &str = "atmosphere";
/// A polar volume is in memory as a whole. One with more gates, five times a WSR-88D's, is thinned first.
const MOST_GATES: usize = 1 << 25;

/// Of a reflectivity on sweeps or heights.
pub fn products(reflectivity: &Field) -> [Field; 3] {
    let (source, values) = (reflectivity.clone(), reflectivity.in_standard_unit());
    let map = Arc::new(radar::map_grid(&source.label.grid, &source.levels));
    let how = format!("on {:?}", source.levels);
    // Each is read once, so it is handed over and not copied.
    let waiting = Arc::new(Mutex::new([const { None }; 3]));
    std::array::from_fn(|at| {
        let (source, own_map, waiting) = (source.clone(), map.clone(), waiting.clone());
        let planes = Planes::computed(&format!("{:?} {how}", PRODUCTS[at]), [&values], 1, move |_| {
            let waiting = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
            let known = waiting()[at].take();
            let plane = known.map_or_else(
                || {
                    let mut all = compute(&source, &own_map)?.map(Some);
                    let own = all[at].take().unwrap_or_default();
                    *waiting() = all;
                    Ok::<_, Error>(own)
                },
                Ok,
            )?;
            Ok(LazyPlane::ready(vec![plane]))
        });
        flat(PRODUCTS[at], reflectivity, map.clone(), planes.holding(PRODUCTS.len() - 1))
    })
}

/// A file's composite, under the standard name.
pub fn own_composite(own: &Field) -> Field {
    flat(Quantity::CompositeReflectivity, own, own.label.grid.clone(), own.in_standard_unit())
}

fn flat(quantity: Quantity, source: &Field, grid: Arc<Grid>, values: Planes) -> Field {
    let label = Label {
        variable: Arc::new(variable(quantity)),
        grid,
        level_type: LEVEL_TYPE.into(),
        levels: [Level::Surface].into(),
        polar: None,
        ..source.label.clone()
    };
    Field {
        label,
        levels: Levels::Surface,
        values,
        coordinate: None,
        ground: None,
        orography: None,
        by_height: None,
    }
}

fn compute(source: &Field, map: &Grid) -> Result<[Plane; 3], Error> {
    let (grid, values, width) = (&source.label.grid, source.in_standard_unit(), map.shape()[0]);
    let (products, step) = if let Levels::Sweeps(volume) = &source.levels {
        let volume = Gates::read(volume, &values)?;
        let verticals = Verticals::new(grid, &Levels::Sweeps(volume.sweeps.clone()), map);
        let fill = |rows, products: [&mut [f32]; 3]| {
            summarise(&verticals, &volume, (rows, width), |_| false, products);
            Ok(())
        };
        (by_rows(map, 8, fill)?, common_step(volume.planes.iter().map(|plane| plane.step)))
    } else {
        let (bands, verticals) = (Bands::read(&values, map)?, Verticals::new(grid, &source.levels, map));
        let fill = |rows: Range<usize>, products: [&mut [f32]; 3]| {
            let band = bands.unpack(rows.clone())?;
            summarise(&verticals, &band, (rows, width), |at| band.is_as_before(at), products);
            Ok(())
        };
        (by_rows(map, bands.rows, fill)?, common_step(bands.steps()))
    };
    let [composite, top, vil] = products;
    Ok([Plane { values: composite, step }, top.into(), vil.into()])
}

/// The step of the levels that have any values that differ, if it is the same for all.
fn common_step(steps: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    steps.filter(|step| *step != Some(0.0)).reduce(|a, b| a.filter(|_| a == b))?
}

/// The products on `map`, which `fill` gives for so many `rows` at a time.
fn by_rows(
    map: &Grid,
    rows: usize,
    fill: impl Fn(Range<usize>, [&mut [f32]; 3]) -> Result<(), Error> + Sync,
) -> Result<[Vec<f32>; 3], Error> {
    let (mut products, width) = (PRODUCTS.map(|_| vec![0.0; map.point_count()]), map.shape()[0]);
    let [a, b, c] = products.each_mut().map(|product| product.par_chunks_mut(rows * width));
    a.zip(b)
        .zip(c)
        .enumerate()
        .try_for_each(|(at, ((a, b), c))| fill(at * rows..at * rows + a.len() / width, [a, b, c]))?;
    Ok(products)
}

/// Fills `products` for some rows of a width. Where `is_as_before` a point, its vertical is that of the last.
fn summarise(
    verticals: &Verticals,
    data: &impl Columns,
    (rows, width): (Range<usize>, usize),
    is_as_before: impl Fn(usize) -> bool,
    mut products: [&mut [f32]; 3],
) {
    let (mut echoes, mut values) = (Vec::new(), [f32::NAN; 3]);
    for (at, column) in rows.flat_map(|row| (0..width).map(move |x| [x, row])).enumerate() {
        if !is_as_before(at) {
            verticals.over(data, column, &mut echoes);
            values = [radar::composite(&echoes), radar::echo_top(&echoes), radar::vil(&echoes)]
                .map(Plane::value_of);
        }
        products.iter_mut().zip(values).for_each(|(product, value)| product[at] = value);
    }
}

/// A polar volume in memory, without its padding.
struct Gates {
    sweeps: Sweeps,
    planes: Vec<Plane>,
}

impl Gates {
    fn read(volume: &Sweeps, values: &Planes) -> Result<Self, Error> {
        let gates: usize = volume.sweeps.iter().map(|sweep| sweep.gates * sweep.azimuths.len()).sum();
        let (stride, [width, height]) =
            ((gates as f64 / MOST_GATES as f64).sqrt().ceil() as usize, volume.shape());
        let compact = |(level, plane): (usize, LazyPlane)| {
            let (sweep, plane) = (&volume.sweeps[level], plane.get()?);
            let mut values =
                Vec::with_capacity(sweep.gates.div_ceil(stride) * sweep.azimuths.len().div_ceil(stride));
            for ray in plane.values.chunks_exact(width).take(sweep.azimuths.len()).step_by(stride) {
                match stride {
                    1 => values.extend_from_slice(&ray[..sweep.gates]),
                    _ => values.extend(ray[..sweep.gates].iter().step_by(stride)),
                }
            }
            Ok(Plane { values, step: plane.step })
        };
        let mut planes = Vec::new();
        for levels in values.slabs() {
            let slab = levels.clone().zip(values.lazily(levels)?).collect();
            planes.extend(in_batches(slab, levels_at_once(width * height), compact)?);
        }
        Ok(Self { sweeps: volume.thinned(stride), planes })
    }

    fn at(&self, [gate, ray]: Column, level: usize) -> f32 {
        self.planes[level].values[ray * self.sweeps.sweeps[level].gates + gate]
    }
}

impl Columns for Gates {
    fn value(&self, column: Column, level: usize) -> f64 {
        self.at(column, level).into()
    }

    fn coordinate(&self, _: Column, _: usize) -> f64 {
        f64::NAN
    }

    fn point(&self, column: Column, level: usize) -> Result<f64, Missing> {
        Plane::point_of(self.at(column, level))
    }
}
