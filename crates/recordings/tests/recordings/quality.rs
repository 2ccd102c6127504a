use bearingdx_recordings::{Place, Warning};

use crate::build::{doubles, npy};
use crate::*;

fn channel(samples: &[f64]) -> bearingdx_recordings::Channel {
    let file = npy("'<f8'", false, &format!("({},)", samples.len()), &doubles(samples));
    read_bytes(file, "sample").unwrap().channels.remove(0)
}

#[test]
fn sound_signals_have_no_warnings() {
    let tone = |period: f64| {
        (0..9000).map(|at| (f64::from(at) / period * std::f64::consts::TAU).sin()).collect()
    };
    let coarse = noise(9000, 1).iter().map(|value| (value * 20.0).round()).collect();
    for samples in [noise(9000, 1), coarse, tone(16.0), tone(100.0), tone(123.4)] {
        assert_eq!(channel(&samples).warnings, []);
    }
}

#[test]
fn clipping_on_one_side_or_by_a_few_impacts() {
    let x = noise(9000, 1);
    let flattened: Vec<_> = x.iter().map(|value| value.min(0.9)).collect();
    let samples = x.iter().filter(|&&value| value >= 0.9).count();
    let place = Place::Sample(x.iter().position(|&value| value >= 0.9).unwrap() as u64 + 1);
    assert_eq!(channel(&flattened).warnings, [Warning::Clipped { samples, place }]);
    let mut impacts = x;
    (impacts[99], impacts[500], impacts[900]) = (9.999, -10.0, 9.999);
    assert_eq!(
        channel(&impacts).warnings,
        [Warning::Clipped { samples: 3, place: Place::Sample(100) }]
    );
}

#[test]
fn silence_and_dropouts() {
    let stirred: Vec<_> = noise(2000, 1).iter().map(|value| value.round()).collect();
    assert_eq!(channel(&stirred).warnings, [Warning::Silent]);
    assert_eq!(channel(&[2.5; 300_000]).warnings, [Warning::Silent]);
    let mut x = noise(2000, 1);
    x[700..1000].fill(0.0);
    assert_eq!(
        channel(&x).warnings,
        [Warning::Dropout { samples: 300, place: Place::Sample(701) }]
    );
}

#[test]
fn rms_holds_at_any_scale() {
    for scale in [1e-200, 1.0, 1e200] {
        approx::assert_relative_eq!(
            channel(&[scale, -7.0 * scale]).rms() / scale,
            5.0,
            max_relative = 1e-12
        );
    }
    assert_eq!(channel(&[0.0; 2]).rms(), 0.0);
}
