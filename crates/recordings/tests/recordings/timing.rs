//! Rates and gaps from a time column.

use bearingdx_recordings::Warning;

use crate::build::rows;
use crate::*;

const LEN: usize = 5000;

fn timed(name: &str, time: impl Fn(f64) -> String) -> String {
    let x = noise(LEN, 1);
    format!("{name};a\n{}", rows(LEN, |at| format!("{};{}", time(at as f64), x[at])))
}

#[test]
fn units_and_timestamps() {
    let past_midnight = |at: f64| {
        let seconds = (86_399.9 + at / RATE) % 86_400.0;
        let minutes = (seconds / 60.0) as u32;
        format!("{:02}:{:02}:{:09.6}", minutes / 60, minutes % 60, seconds % 60.0)
    };
    let texts = [
        timed("Time (ms)", |at| format!("{:.4}", at / RATE * 1e3)),
        timed("ts_ms", |at| format!("{:.4}", at / RATE * 1e3)),
        timed("sample_time", |at| format!("{:.7}", at / RATE)),
        timed("t_us", |at| format!("{:.0}", at / RATE * 1e6)),
        timed("Aika [s]", |at| format!("{:e}", at / RATE - 0.1)),
        timed("timestamp", |at| format!("{:.6}", 1.77e9 + at / RATE)),
        timed("timestamp", |at| format!("{:.0}", 1.77e18 + at / RATE * 1e9)),
        timed("when", |at| format!("2026-03-04T12:00:{:012.9}+01:00", at / RATE)),
        timed("when", |at| format!("3/4/2026 1:00:{:09.6} PM", at / RATE)),
        timed("Datum;Uhrzeit", |at| format!("04.03.2026;{}", past_midnight(at).replace('.', ","))),
    ];
    for text in texts {
        assert_signal(load(text, None, None), &noise(LEN, 1), RATE);
    }
}

#[test]
fn rounded_and_jittery_times_are_not_gaps() {
    for rate in [800.0, 1000.0, 6400.0, 12_000.0, 20_480.0, 25_600.0, 44_100.0, 48_000.0] {
        let jitter = noise(LEN, 2);
        let texts = [
            timed("time", |at| format!("{:.6}", at / rate)),
            timed("time", |at| format!("{:.4}", at / rate)),
            timed("time", |at| format!("{:.4e}", at / rate)),
            timed("time", |at| format!("{}", (at / rate) as f32)),
            timed("time", |at| format!("{}", (at + jitter[at as usize] / 10.0) / rate)),
            timed("time", |at| format!("{:.3}", at / rate)),
        ];
        for text in texts {
            let found = load(&*text, None, None)
                .unwrap_or_else(|error| panic!("{rate}: {text:.60} {error}"));
            approx::assert_relative_eq!(found.signal.rate(), rate, max_relative = 1e-9);
        }
    }
    let odd = timed("time", |at| format!("{:.9}", at / 48_828.125));
    assert_eq!(load(odd, None, None).unwrap().signal.rate(), 48_828.125);
}

#[test]
fn gaps_are_found_and_a_given_rate_turns_them_into_warnings() {
    for (rate, decimals, lost) in
        [(RATE, 9, 1.0), (1000.0, 3, 1.0), (RATE, 3, 500.0), (RATE, 6, 1e6)]
    {
        let text = timed("time", |at| {
            format!("{:.decimals$}", (at + if at < 2048.0 { 0.0 } else { lost }) / rate)
        });
        assert_refused(load(&*text, None, None), &["line 2050:", "gap", "--rate"]);
        if decimals > 3 {
            assert_refused(load(&*text, None, Some(12_000.0)), &["20480 Hz", "12000 Hz"]);
        }
        let loaded = load(text, None, Some(rate)).unwrap();
        assert!(matches!(loaded.warnings[..], [Warning::Gap { .. }]));
    }
}

#[test]
fn other_uneven_times_are_refused() {
    let refusal = |time: fn(f64) -> f64| {
        load(timed("time", |at| format!("{:.9}", time(at) / RATE)), None, None)
    };
    assert_refused(refusal(|at| at % 1000.0), &["line 1002:", "backwards"]);
    assert_refused(refusal(|at| if at < 70.0 { at } else { at - 1.0 }), &["line 72:", "repeats"]);
    assert_refused(refusal(|at| at + (at / 10.0).floor()), &["gap"]);
    assert_refused(refusal(|at| at + (at - 2500.0).max(0.0) / 4.0), &["uneven"]);
    assert_refused(refusal(|_| 0.0), &["never moves"]);
    let counted = timed("Sample", |at| (at + f64::from(at > 9.0)).to_string());
    assert_says(&load(counted, None, Some(RATE)).unwrap().warnings[0], &["line 12:", "gap"]);
}

#[test]
fn time_without_a_unit_is_not_trusted_when_it_is_slow() {
    let milliseconds = timed("time", |at| format!("{:.6}", at / RATE * 1e3));
    assert_refused(load(&*milliseconds, None, None), &["no unit", "20.48 Hz", "--rate"]);
    assert_signal(load(&*milliseconds, None, Some(20.48)), &noise(LEN, 1), 20.48);
    assert_signal(load(&*milliseconds, None, Some(RATE)), &noise(LEN, 1), RATE);
    assert_refused(load(&*milliseconds, None, Some(12_000.0)), &["20.48 Hz", "12000 Hz"]);
    assert_refused(load(&milliseconds["time;a\n".len()..], None, None), &["no unit"]);
    assert_refused(load(timed("time", |at| at.to_string()), None, None), &["rises by 1"]);
    assert_refused(
        load(timed("Frequency (Hz)", |at| (at / 1e3).to_string()), None, None),
        &["no sample rate"],
    );
}
