//! Unstructured meshes, which are remapped.

use std::sync::Arc;

use skybrick_ingest::Quantity;

use crate::{assert_inferred, assert_skipped, fields, open, stacks, verify};

#[test]
fn each_models_fields_are_right_within_its_mesh_and_missing_beyond() {
    for (name, variable, levels) in [
        ("cells_icon", "t", 2),
        ("cells_mpas", "uReconstructZonal", 3),
        ("cells_mpas", "w", 4),
        ("cells_mpas_heights", "theta", 3),
        ("cells_cam", "T", 2),
    ] {
        let fields = fields([open(name)], variable);
        let shapes = fields.iter().map(|field| (field.label.time.unwrap().to_string(), field.levels.count()));
        assert!(shapes.eq(["00", "06"].map(|hour| (format!("2020-03-01T{hour}:00:00Z"), levels))), "{name}");
        // The centres of 60 cells enclose the area of about 45, and a disc leaves a box's corners empty.
        let [present, missing] = verify(&fields, name).map(|count| count / levels / 2);
        assert!((45..90).contains(&present) && missing > present / 4, "{name}: {present} and {missing}");
    }
}

#[test]
fn the_summary_and_the_title_tell_of_the_remapping() {
    for (name, title) in [
        ("cells_icon", "ICON simulation, mesh remapped to 8."),
        ("cells_mpas", "Mesh remapped to 8."),
        ("cells_cam", "CAM, mesh remapped to 8."),
    ] {
        let source = open(name);
        assert_inferred(&source, "the grid", "a mesh of 60 cells is interpolated linearly");
        assert!(source.title.as_ref().unwrap().starts_with(title), "{:?}", source.title);
    }
}

#[test]
fn winds_point_east_and_files_share_their_mesh() {
    let [icon, mpas, heights] = ["cells_icon", "cells_mpas", "cells_mpas_heights"].map(open);
    for (source, wind) in [(&icon, "u"), (&mpas, "uReconstructZonal")] {
        assert!(stacks(source, wind)[0].variable.measures(Quantity::EastwardWind), "{wind}");
    }
    assert!(Arc::ptr_eq(&mpas.stacks[0].grid, &heights.stacks[0].grid));
    assert!(stacks(&mpas, "areaCell").is_empty());
}

#[test]
fn what_is_not_on_known_cells_is_skipped() {
    assert_skipped("cells_mpas", "u", &["edges or corners"]);
    assert_skipped("unread_centres", "t", &["clon and clat", "ncks -A"]);
    assert_skipped("unread_stations", "t", &["list of places", "cdo remapnn"]);
    assert_skipped("unread_columns", "t", &["list of places", "coordinates,,o,c,'lon lat'", "cdo remapnn"]);
}
