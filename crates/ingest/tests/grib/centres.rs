//! What a code means depends on its centre.

use skybrick_ingest::Quantity::*;

use super::open;

/// The meanings are those of each centre's own tables, which `centres.tsv` names.
#[test]
fn codes_have_the_meaning_that_their_centre_gives_them() {
    let theta_e = ("papt", "K", Some(EquivalentPotentialTemperature));
    let (theta_w, cloud_ice) = (("wbpt", "K", None), ("cimixr", "kg/kg", None));
    let expected = [
        theta_w,
        theta_w,
        theta_e,
        theta_e,
        theta_w,
        theta_e,
        ("cld_graupl", "kg kg**-1", None),
        ("crwc", "kg kg**-1", None),
        ("edr", "m**(2/3) s**-1", None),
        ("w", "Pa s**-1", None),
        cloud_ice,
        cloud_ice,
        cloud_ice,
        ("cice", "kg m**-2", None),
        ("maxref", "dB", None),
        ("refd", "dB", Some(Reflectivity)),
        ("wz", "m s**-1", None),
        ("depr", "K", None),
    ];
    let stacks = open(include_bytes!("centres.grib")).stacks;
    let variables = stacks.iter().map(|stack| &stack.variable);
    let found = variables.map(|own| (&*own.name, &*own.units, own.quantity.map(|(quantity, _)| quantity)));
    assert_eq!(Vec::from_iter(found), expected);
}
