//! Finds the horizontal grid of a variable (CF 5).

use std::{collections::HashMap, sync::Arc};

use skybrick_field::Projection;

use super::{
    mapping::{DEFAULT_EARTH, Mapping},
    pyart,
    role::{Coordinates, Role},
    units,
};
use crate::{
    Error, Layout,
    container::{Attributes, Container, Planes, Variable},
    mesh::Mesh,
};

#[derive(Clone)]
pub struct Horizontal {
    /// The names of the x and y dimensions.
    pub dimensions: [String; 2],
    pub layout: Arc<Layout>,
}

/// Two coordinates: x and y, or longitude and latitude.
type Pair<'a> = [&'a Arc<Variable>; 2];

/// The grids of a file, each worked out once, by the names of the variables that define it.
#[derive(Default)]
pub struct Grids(HashMap<Vec<String>, Result<Horizontal, String>>);

impl Grids {
    pub fn of(
        &mut self,
        container: &Container,
        variable: &Variable,
        coordinates: &Coordinates,
    ) -> Result<Horizontal, Error> {
        let pair = |x, y, rank| Some([coordinates.with_rank(x, rank)?, coordinates.with_rank(y, rank)?]);
        let axes = [pair(Role::Longitude, Role::Latitude, 1), pair(Role::X, Role::Y, 1)];
        let axes = axes.into_iter().flatten().find(|[x, y]| x.dimensions != y.dimensions);
        let places = (2..=3).find_map(|rank| pair(Role::Longitude, Role::Latitude, rank));
        let places = places.filter(|[lon, lat]| lon.dimensions == lat.dimensions);
        if axes.is_none() && places.is_none() {
            return Err(Error::Unsupported(why_no_grid(variable, coordinates).into()));
        }
        let mapping = mapping_of(container, variable);
        let key = [axes, places]
            .into_iter()
            .flatten()
            .flatten()
            .chain(mapping)
            .map(|own| own.name.clone())
            .collect();
        if !self.0.contains_key(&key) {
            let grid = match locate(
                axes,
                places,
                pyart::mapping(container)?.as_ref().or(mapping.map(|own| &own.attributes)),
            ) {
                Err(Error::Unsupported(why)) => Err(why),
                other => Ok(other?),
            };
            self.0.insert(Vec::clone(&key), grid);
        }
        self.0[&key].clone().map_err(Error::Unsupported)
    }
}

fn why_no_grid(variable: &Variable, coordinates: &Coordinates) -> &'static str {
    let grid_type =
        variable.attributes.first_text(&["CDI_grid_type", "grid_type", "GRIB_gridType"]).unwrap_or("");
    if matches!(grid_type, "spectral" | "sh") {
        "spectral coefficients; `cdo sp2gp IN OUT` makes a grid of them"
    } else if grid_type.contains("reduced") {
        "a reduced Gaussian grid in NetCDF; `cdo setgridtype,regular IN OUT` fills it"
    } else if grid_type == "unstructured"
        || coordinates.with_rank(Role::Longitude, 1).is_some()
            && coordinates.with_rank(Role::Latitude, 1).is_some()
    {
        "an unstructured grid; `cdo remapnn,global_0.25 IN OUT` makes a regular one"
    } else {
        "not on a horizontal grid with longitudes and latitudes, or with x, y and a grid mapping"
    }
}

/// The mapping that a variable names, or else the file's only one.
fn mapping_of<'a>(container: &'a Container, variable: &Variable) -> Option<&'a Arc<Variable>> {
    // The long form is `mapping: x y other: lat lon`. That of x and y says more.
    let words = variable.attributes.text("grid_mapping").split_whitespace().enumerate();
    let names = words
        .filter_map(|(at, word)| word.split_once(':').map(|(name, _)| name).or((at == 0).then_some(word)));
    let named = names
        .filter_map(|name| container.variable(name))
        .min_by_key(|own| own.attributes.text("grid_mapping_name") == "latitude_longitude");
    let mut all = container.variables.iter().filter(|own| own.attributes.get("grid_mapping_name").is_some());
    named.or(all.next().filter(|_| all.next().is_none()))
}

fn locate(
    axes: Option<Pair>,
    places: Option<Pair>,
    mapping: Option<&Attributes>,
) -> Result<Horizontal, Error> {
    if let Some(degrees) =
        mapping.and_then(|own| own.number("longitude_of_prime_meridian")).filter(|own| *own != 0.0)
    {
        return Err(Error::Unsupported(format!("longitudes that count from {degrees}° east of Greenwich")));
    }
    let known = mapping.and_then(Mapping::new);
    let stated = axes.map(|axes| from_axes(axes, known.as_ref())).transpose()?.flatten();
    let unread = || {
        let what = match mapping {
            Some(mapping) => format!(
                "the grid mapping \"{}\" is incomplete or not read",
                mapping.text("grid_mapping_name")
            ),
            None if places.is_some() => "a curvilinear grid that fits no projection".into(),
            None => {
                return Error::Unsupported("x and y without a grid mapping, longitudes or latitudes".into());
            }
        };
        let need = if places.is_some() { "" } else { "once the file has 2-D longitudes and latitudes, " };
        Error::Unsupported(format!("{what}; {need}`cdo remapbil,r1440x721 IN OUT` makes a regular grid"))
    };
    let Some(places) = places else { return stated.ok_or_else(unread) };

    let last = places[0].dimensions.len() - 1;
    let along = |axis: &Arc<Variable>| places[0].axis_of(&axis.dimensions[0].name);
    let is_x_first = Role::by_name(&places[0].dimensions[last - 1].name.to_lowercase()) == Some(Role::X);
    let by_order = if is_x_first { [last - 1, last] } else { [last, last - 1] };
    let horizontal = axes.and_then(|[x, y]| Some([along(x)?, along(y)?])).unwrap_or(by_order);
    let mesh_at = |at: Vec<usize>| {
        Mesh::read(places.map(|own| Planes {
            variable: own.clone(),
            horizontal,
            vertical: None,
            at: at.clone(),
        }))
    };
    let mesh = mesh_at(vec![0; last + 1])?;
    if last == 2
        && !mesh.coincides_with(&mesh_at(places[0].dimensions.iter().map(|own| own.len - 1).collect())?)
    {
        return Err(Error::Unsupported(format!(
            "a grid that moves; `ncks -d {},N IN OUT` makes a file of time N",
            places[0].dimensions[0].name
        )));
    }
    // Where the axes disagree with the places, as after a wrong radius or false origin, the places win.
    if let Some(stated) = stated.filter(|stated| !mesh.contradicts(&stated.layout)) {
        return Ok(stated);
    }
    let earth = known.as_ref().map_or(DEFAULT_EARTH, |known| known.earth);
    let names = |axes: [usize; 2]| axes.map(|axis| places[0].dimensions[axis].name.clone());
    let (layout, horizontal) = match mesh.layout(known.as_ref().map(|known| known.projection), earth) {
        Some(layout) => (layout, horizontal),
        None => {
            let layout = mesh.transposed().layout(known.map(|known| known.projection), earth);
            (layout.ok_or_else(unread)?, [horizontal[1], horizontal[0]])
        }
    };
    Ok(Horizontal { dimensions: names(horizontal), layout: Arc::new(layout) })
}

/// `None` if the axes alone do not place the grid.
fn from_axes([x, y]: Pair, mapping: Option<&Mapping>) -> Result<Option<Horizontal>, Error> {
    let rotated =
        mapping.map(|own| own.projection).filter(|own| matches!(own, Projection::RotatedPole { .. }));
    // Rotated axes are often labelled "degrees_east" too, while a regridded file may keep its old mapping.
    let is_geographic = Role::of(x) == Some(Role::Longitude)
        && x.name != "rlon"
        && (rotated.is_none()
            || x.standard_name() == "longitude"
            || Role::by_name(&x.name) == Some(Role::Longitude));
    let projection = match mapping {
        _ if is_geographic => Projection::LonLat,
        Some(mapping) => mapping.projection,
        None if x.units().starts_with("degree") && x.standard_name().is_empty() && x.name != "rlon" => {
            Projection::LonLat
        }
        None => return Ok(None),
    };
    Layout::check_shape([x, y].map(|axis| axis.dimensions[0].len))?;
    let on_plane = |axis: &Variable, index: usize| -> Result<Option<Vec<f64>>, Error> {
        let (origin, factor) = match mapping.filter(|_| !projection.is_in_degrees()) {
            Some(mapping) => (
                mapping.false_origin[index],
                units::factor(axis.units(), "m").map(|m| m / mapping.scale[index]),
            ),
            None => (0.0, units::factor(axis.units(), "m").is_none().then(|| units::degrees(axis.units()))),
        };
        let values = axis.coordinates()?;
        Ok(factor.map(|factor| values.iter().map(|value| (value - origin) * factor).collect()))
    };
    let (Some(along_x), Some(along_y)) = (on_plane(x, 0)?, on_plane(y, 1)?) else { return Ok(None) };
    let farthest = |along: &[f64]| along.iter().fold(0.0, |most, own| own.abs().max(most));
    if !is_geographic && mapping.is_some_and(|own| farthest(&along_x).hypot(farthest(&along_y)) > own.reach_m)
    {
        return Ok(None);
    }
    let layout = Layout::new(projection, mapping.map_or(DEFAULT_EARTH, |own| own.earth), &along_x, &along_y)?;
    Ok(Some(Horizontal {
        dimensions: [x, y].map(|axis| axis.dimensions[0].name.clone()),
        layout: Arc::new(layout),
    }))
}
