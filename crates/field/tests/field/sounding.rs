//! Columns whose figures follow from a formula. The command's tests hold real ones against MetPy.

use skybrick_field::{
    sounding::{Diagnosis, Level, moist_adiabat},
    thermodynamics,
};

/// `of` gives the temperature, the dew point and the wind, of Pa and m.
fn column(of: impl Fn(f64, f64) -> (f64, f64, [f64; 2])) -> Vec<Level> {
    let level = |m: f64| {
        let pa = 1e5 * (-m / 8000.0).exp();
        let (temperature, dew_point, wind) = of(pa, m);
        Level { pa, m: m + 400.0, temperature, dew_point, wind }
    };
    (0..=120).map(|n| level(100.0 * f64::from(n))).collect()
}

/// MetPy 1.7's `moist_lapse` from 1000 hPa.
#[test]
fn pseudo_adiabats_are_metpys() {
    for (start, hpa, celsius) in [(0.0, 500.0, -41.314), (20.0, 200.0, -61.449), (30.0, 300.0, -11.924)] {
        assert!(
            (moist_adiabat(273.15 + start, [1e5, 100.0 * hpa]) - 273.15 - celsius).abs() < 0.05,
            "{start}"
        );
    }
}

#[test]
fn a_parcel_that_is_2_k_warmer_all_the_way_gains_that_times_the_gas_constant_for_each_log_of_pressure() {
    let levels = column(|pa, m| {
        let kelvin = moist_adiabat(295.0, [1e5, pa]);
        let vapour = thermodynamics::saturation_vapour_pressure(kelvin as f32);
        let parcel = f64::from(thermodynamics::virtual_temperature(kelvin as f32, vapour, pa as f32));
        if m == 0.0 { (kelvin, kelvin, [0.0; 2]) } else { (parcel - 2.0, 120.0, [0.0; 2]) }
    });
    let ascent = Diagnosis::of(&levels).surface.unwrap();
    assert!((ascent.cape - 287.05 * 2.0 * 11_950.0 / 8000.0).abs() < 3.0, "{}", ascent.cape);
    assert_eq!((ascent.cin, ascent.lcl, ascent.lfc, ascent.el), (0.0, 1e5, Some(1e5), None));
}

#[test]
fn a_straight_hodograph_has_the_helicity_of_its_shear_times_the_storms_deviation() {
    let diagnosis = Diagnosis::of(&column(|_, m| (280.0, f64::NAN, [0.004 * m, 3.0])));
    let winds = diagnosis.hodograph.unwrap();
    // The mean height by mass of the lowest 6 km.
    let middle = 8000.0 - 6000.0 / (0.75f64.exp() - 1.0);
    let found =
        [winds.shear_0_6km, winds.right_mover[0], winds.right_mover[1], winds.left_mover[1], winds.srh_0_3km];
    for (own, exact) in found.into_iter().zip([24.0, 0.004 * middle, -4.5, 10.5, 12.0 * 7.5]) {
        assert!((own - exact).abs() < 0.01, "{found:?}");
    }
    assert_eq!((diagnosis.surface, diagnosis.precipitable_water), (None, None));
    assert!(
        Diagnosis::of(&column(|_, _| (280.0, 270.0, [1.0; 2]))[..40]).hodograph.unwrap().srh_0_1km.is_nan()
    );
}
