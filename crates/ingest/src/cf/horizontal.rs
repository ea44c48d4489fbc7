//! Finds the horizontal grid of a variable (CF 5).

use std::{collections::HashMap, ops::Range, sync::Arc, time::Duration};

use skybrick_field::{Grid, Projection};

use super::{
    mapping::{DEFAULT_EARTH, Mapping},
    pyart,
    role::{Coordinates, Role},
    units,
};
use crate::{
    Error, Layout, LazyPlane, Remark,
    container::{Attributes, Container, Planes, Variable},
    idealised,
    memory::Gate,
    mesh::{Mesh, read_degrees},
    unstructured::Remap,
};

/// The dimension of one element that an unstructured mesh is given beside its cells.
pub const MESH_ROW: &str = "the mesh's row";
const UNPLACED: &str = "x and y without a grid mapping, longitudes or latitudes";

#[derive(Clone)]
pub struct Horizontal {
    /// The names of the x and y dimensions.
    pub dimensions: [String; 2],
    pub layout: Arrangement,
}

/// How a file's values get to their grid.
#[derive(Clone)]
pub enum Arrangement {
    Reordered(Arc<Layout>),
    Remapped(Arc<Remap>),
}

impl Arrangement {
    pub fn grid(&self) -> &Arc<Grid> {
        match self {
            Self::Reordered(layout) => &layout.grid,
            Self::Remapped(remap) => &remap.grid,
        }
    }

    pub fn read(&self, planes: &Planes, levels: Range<usize>) -> Result<Vec<LazyPlane>, Error> {
        match self.clone() {
            Self::Reordered(layout) => planes.read(&layout, levels),
            Self::Remapped(remap) => {
                planes.map(levels, move |values, [stride, _]| remap.plane(&values, stride))
            }
        }
    }
}

/// A [`Horizontal`] that has rows and columns in the file.
type Regular = ([String; 2], Arc<Layout>);

/// Two coordinates: x and y, or longitude and latitude.
type Pair<'a> = [&'a Arc<Variable>; 2];

/// The grids of a file, each worked out once.
#[derive(Default)]
pub struct Grids {
    /// By the names of the variables that define them.
    known: HashMap<Vec<String>, Result<Horizontal, String>>,
    pub inferred: Vec<Remark>,
}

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
            return Err(Error::Unsupported(why_no_grid(variable, coordinates)));
        }
        let mapping = mapping_of(container, variable);
        let key = [axes, places]
            .into_iter()
            .flatten()
            .flatten()
            .chain(mapping)
            .map(|own| own.name.clone())
            .collect();
        if !self.known.contains_key(&key) {
            let of_radar = pyart::mapping(container)?;
            let mapping = of_radar.as_ref().or(mapping.map(|own| &own.attributes));
            let located = match places
                .filter(|[lon, _]| lon.dimensions.len() == 2 && lon.axis_of(MESH_ROW) == Some(0))
            {
                Some(centres) => on_mesh(centres),
                None => {
                    locate(variable, axes, places, mapping, &mut self.inferred).map(|(dimensions, layout)| {
                        Horizontal { dimensions, layout: Arrangement::Reordered(layout) }
                    })
                }
            };
            let grid = match located {
                Err(Error::Unsupported(why)) => Err(why),
                other => Ok(other?),
            };
            self.known.insert(Vec::clone(&key), grid);
        }
        self.known[&key].clone().map_err(Error::Unsupported)
    }

    /// That of the file's unstructured mesh.
    pub fn remap(&self) -> Option<&Remap> {
        self.known.values().flatten().find_map(|known| match &known.layout {
            Arrangement::Remapped(remap) => Some(&**remap),
            Arrangement::Reordered(_) => None,
        })
    }
}

fn on_mesh(centres: Pair) -> Result<Horizontal, Error> {
    /// Files that are opened together must not all hold the centres of a large mesh.
    static READING: Gate = Gate::new(64 << 20, Duration::from_secs(120));
    let dimensions = &centres[0].dimensions;
    Remap::check_count(dimensions[1].len)?;
    let _pass = READING.enter(dimensions[1].len * size_of::<[f64; 2]>());
    let [lons, lats] = centres.map(|own| {
        read_degrees(&Planes { variable: own.clone(), horizontal: [1, 0], vertical: None, at: vec![0; 2] })
    });
    Ok(Horizontal {
        dimensions: [1, 0].map(|axis| dimensions[axis].name.clone()),
        layout: Arrangement::Remapped(Remap::of([&lons?, &lats?])?),
    })
}

/// Whether a dimension counts the cells of a mesh, as ICON, CAM-SE and MPAS name them.
pub fn is_of_cells(dimension: &str) -> bool {
    matches!(&*dimension.to_lowercase(), "ncells" | "cell" | "ncol")
}

fn is_between_cells(variable: &Variable) -> bool {
    variable.dimensions.iter().any(|own| matches!(&*own.name.to_lowercase(), "nedges" | "nvertices"))
}

/// Whether a variable is on an unstructured mesh. UGRID says so in an attribute.
pub fn is_on_mesh(variable: &Variable) -> bool {
    variable.attributes.first_text(&["mesh"]).is_some()
        || is_between_cells(variable)
        || variable.dimensions.iter().any(|own| is_of_cells(&own.name))
}

fn why_no_grid(variable: &Variable, coordinates: &Coordinates) -> String {
    let grid_type =
        variable.attributes.first_text(&["CDI_grid_type", "grid_type", "GRIB_gridType"]).unwrap_or("");
    let places = coordinates.with_rank(Role::Longitude, 1).zip(coordinates.with_rank(Role::Latitude, 1));
    if matches!(grid_type, "spectral" | "sh") {
        "spectral coefficients; `cdo sp2gp IN OUT` makes a grid of them".into()
    } else if grid_type.contains("reduced") && variable.attributes.get("GRIB_gridType").is_none() {
        "a reduced Gaussian grid in NetCDF; `cdo setgridtype,regular IN OUT` fills it".into()
    } else if let Some(places) = places {
        let what = "a list of places that are not known as the cells of a mesh";
        format!("{what}; {}", regridding(variable, places.into(), "remapnn,global_0.25"))
    } else if is_between_cells(variable) {
        "on the edges or corners of a mesh, and only cells are read".into()
    } else if grid_type.starts_with("unstructured") || is_on_mesh(variable) {
        "an unstructured mesh without the centres of its cells, such as clon and clat, or lonCell and latCell; \
         `ncks -A -v LON,LAT MESH FILE` copies them in"
            .into()
    } else {
        "not on a horizontal grid with longitudes and latitudes, or with x, y and a grid mapping".into()
    }
}

/// CDO finds only the places that a variable names.
fn regridding(variable: &Variable, [lon, lat]: Pair, operator: &str) -> String {
    let is_named = variable.attributes.text("coordinates").split_whitespace().any(|name| name == lon.name);
    let naming = format!("after `ncatted -a coordinates,,o,c,'{} {}' FILE`, ", lon.name, lat.name);
    format!("{}`cdo {operator} IN OUT` makes a regular grid", if is_named { "" } else { &naming })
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
    variable: &Variable,
    axes: Option<Pair>,
    places: Option<Pair>,
    mapping: Option<&Attributes>,
    inferred: &mut Vec<Remark>,
) -> Result<Regular, Error> {
    if let Some(degrees) =
        mapping.and_then(|own| own.number("longitude_of_prime_meridian")).filter(|own| *own != 0.0)
    {
        return Err(Error::Unsupported(format!("longitudes that count from {degrees}° east of Greenwich")));
    }
    let known = mapping.and_then(Mapping::new);
    let stated = axes.map(|axes| from_axes(axes, known.as_ref())).transpose()?.flatten();
    let unread = mapping.map(|own| {
        format!("the grid mapping \"{}\" is incomplete or not read", own.text("grid_mapping_name"))
    });
    let Some(places) = places else {
        return match (stated, unread, axes) {
            (Some(stated), ..) => Ok(stated),
            (None, None, Some(axes)) if !is_projected(variable, axes) => off_the_earth(axes, inferred),
            (None, unread, _) => Err(Error::Unsupported(unread.unwrap_or_else(|| UNPLACED.into()))),
        };
    };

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
    let (projection, earth) = (
        known.as_ref().map(|known| known.projection),
        known.as_ref().map_or(DEFAULT_EARTH, |known| known.earth),
    );
    if last == 2 {
        let at_end = mesh_at(places[0].dimensions.iter().map(|own| own.len - 1).collect())?;
        let stays = || mesh.fit(projection, earth).is_some_and(|fit| at_end.touches(&fit.layout));
        if !mesh.coincides_with(&at_end) && !stays() {
            return Err(Error::Unsupported(format!(
                "a grid that moves; `ncks -d {},N IN OUT` makes a file of time N",
                places[0].dimensions[0].name
            )));
        }
    }
    if let Some(stated) = stated.as_ref().filter(|(_, layout)| !mesh.contradicts(layout)) {
        return Ok(stated.clone());
    }
    let stated = stated.filter(|(_, layout)| mesh.touches(layout));
    let transposed =
        |mesh: Mesh| Some((mesh.transposed().fit(projection, earth)?, [horizontal[1], horizontal[0]]));
    let fitted = mesh.fit(projection, earth).map(|fit| (fit, horizontal)).or_else(|| transposed(mesh));
    let (fit, horizontal) = fitted.ok_or_else(|| {
        let what = unread.as_deref().unwrap_or("a curvilinear grid that fits no projection");
        Error::Unsupported(format!("{what}; {}", regridding(variable, places, "remapbil,r1440x721")))
    })?;
    inferred.extend(fit.remarks(&format!("{} and {}", places[0].name, places[1].name)));
    // Where the axes disagree with all places, as after a wrong radius or false origin, the places win.
    Ok(stated.filter(|_| fit.is_patched).unwrap_or_else(|| {
        (horizontal.map(|axis| places[0].dimensions[axis].name.clone()), Arc::new(fit.layout))
    }))
}

/// Whether a file says that its x and y are on a map, though it lacks the mapping.
fn is_projected(variable: &Variable, [x, _]: Pair) -> bool {
    variable.attributes.get("grid_mapping").is_some() || !x.standard_name().is_empty()
}

/// The grid of an idealised run.
fn off_the_earth(axes: Pair, inferred: &mut Vec<Remark>) -> Result<Regular, Error> {
    Layout::check_shape(axes.map(|axis| axis.dimensions[0].len))?;
    let [x, y] = axes.map(|axis| {
        let factor = units::factor(axis.units(), "m").ok_or_else(|| Error::Unsupported(UNPLACED.into()))?;
        Ok::<_, Error>(axis.coordinates()?.iter().map(|value| value * factor).collect::<Vec<_>>())
    });
    let layout = idealised::layout(&x?, &y?, None, inferred)?;
    Ok((axes.map(|axis| axis.dimensions[0].name.clone()), layout))
}

/// `None` if the axes alone do not place the grid.
fn from_axes([x, y]: Pair, mapping: Option<&Mapping>) -> Result<Option<Regular>, Error> {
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
            Some(mapping) => {
                let Some(unit_m) = units::factor(axis.units(), "m") else { return Ok(None) };
                (mapping.false_origin(index, unit_m), Some(unit_m / mapping.scale[index]))
            }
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
    Ok(Some(([x, y].map(|axis| axis.dimensions[0].name.clone()), Arc::new(layout))))
}
