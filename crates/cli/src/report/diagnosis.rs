use std::path::Path;

use anyhow::Result;
use bearingdx::Signal;
use bearingdx::diagnosis::{Diagnosis, Finding};
use bearingdx::signals::{Element, FaultOrders, Kurtogram};
use maud::{Markup, html};

use super::chart::{Chart, Series, WIDE};
use super::write_page;

/// Recordings that get their own charts; with more, those with the strongest impacts do.
const DETAILED: usize = 12;
/// Columns that a waveform is drawn in.
const COLUMNS: usize = 900;
/// This many samples, from the middle, draw a kurtogram well.
const KURTOGRAM_SAMPLES: usize = 1 << 15;
const KURTOGRAM_BANDS: usize = 32;

/// As much of a signal as the charts show, so that a report does not hold every recording.
pub(crate) struct Sketch {
    /// The lowest and highest value in each column of pixels.
    waveform: Vec<(f64, f64)>,
    /// Empty if the signal is too short for one.
    kurtogram: Kurtogram,
}

impl Sketch {
    pub(crate) fn of(signal: &Signal) -> Result<Self> {
        let (samples, rate) = (signal.samples(), signal.rate());
        let step = samples.len().div_ceil(COLUMNS).max(1);
        let extremes = |(column, values): (usize, &[f64])| {
            let time = (column * step) as f64 / rate;
            [f64::min, f64::max].map(|pick| (time, values.iter().copied().fold(values[0], pick)))
        };
        let len = samples.len().min(KURTOGRAM_SAMPLES);
        let middle = Signal::new(samples[(samples.len() - len) / 2..][..len].to_vec(), rate)?;
        Ok(Self {
            waveform: samples.chunks(step).enumerate().flat_map(extremes).collect(),
            kurtogram: Kurtogram::new(&middle, KURTOGRAM_BANDS).unwrap_or_default(),
        })
    }
}

/// A recording's name, bearing, diagnosis and sketch.
pub(crate) type Row<'a> = (&'a str, FaultOrders, &'a Diagnosis, &'a Sketch);

pub(crate) fn diagnosis(path: &Path, rows: &[Row<'_>], failures: &[String]) -> Result<()> {
    let strongest = |row: &Row<'_>| {
        Element::ALL.map(|element| row.2.strength.of(element)).into_iter().fold(0.0, f64::max)
    };
    let mut detailed: Vec<usize> = (0..rows.len()).collect();
    detailed.sort_by(|&a, &b| strongest(&rows[b]).total_cmp(&strongest(&rows[a])));
    detailed.truncate(DETAILED);
    detailed.sort_unstable();
    let trend = Element::ALL.map(|element| {
        Series::line(
            element.name(),
            (1..).map(f64::from).zip(rows.iter().map(|row| row.2.strength.of(element))),
        )
    });
    let body = html! {
        @if rows.len() != 1 {
            h1 { "Diagnosis of " (rows.len()) " recordings" }
            table {
                tr { th { "No." } th { "Verdict" } th { "File" } th { "Speed (rpm)" } th { "Strength" } }
                @for (index, row) in rows.iter().enumerate() {
                    tr { td { (index + 1) } td { (verdict(row.2)) } td { (row.0) } td { (format!("{:.0}", row.2.rpm)) } td { (format!("{:.2}", strongest(row))) } }
                }
            }
            (Chart { caption: "Trend", axes: ["Recording (No.)", "Strength (share of power)"], size: WIDE }.lines(&trend)?)
            @if rows.len() > DETAILED { p { "The " (DETAILED) " recordings with the strongest impacts follow." } }
        }
        @for failure in failures { p { "Not diagnosed: " (failure) } }
        @for index in detailed { (details(&rows[index])?) }
    };
    write_page(path, "Bearing diagnosis", body)
}

fn verdict(diagnosis: &Diagnosis) -> Markup {
    html! { span class={ "verdict " (diagnosis.verdict) } { (diagnosis.verdict) } }
}

fn details(&(file, orders, diagnosis, sketch): &Row<'_>) -> Result<Markup> {
    let turn = diagnosis.rpm / 60.0;
    let reach = 3.3 * orders.fastest();
    let spectrum = diagnosis
        .envelope
        .points()
        .map(|(hertz, depth)| (hertz / turn, depth))
        .filter(|point| (0.1..reach).contains(&point.0));
    let marks = Element::ALL.map(|element| {
        // A fault that was found is marked where it lies, which slip puts a little off its order.
        let found = [&diagnosis.fault, &diagnosis.second_fault]
            .into_iter()
            .flatten()
            .find(|found| found.element == element);
        let order = found.map_or(orders.impacts(element), |found| found.frequency / turn);
        Series::marks(
            format!("{} {order:.2}×", element.name()),
            (1..=3).map(|harmonic| f64::from(harmonic) * order),
        )
    });
    let envelope: Vec<_> = [Series::line("", spectrum)].into_iter().chain(marks).collect();
    let caption = format!(
        "Squared envelope spectrum of {:.0} to {:.0} Hz",
        diagnosis.band.low, diagnosis.band.high
    );

    let mut cells = Vec::new();
    for (level, row) in (0..).map(f64::from).zip(&sketch.kurtogram.rows) {
        let width = sketch.kurtogram.top / row.len() as f64;
        cells.extend(
            (0..).map(f64::from).zip(row).map(|(band, &value)| {
                (band * width..(band + 1.0) * width, level..level + 1.0, value)
            }),
        );
    }
    let finding = |found: &Finding| {
        html! { tr {
            td { (found.element.name()) } td { (format!("{:.1}", found.frequency)) } td { (found.harmonics.len()) }
            td { (found.sidebands.len()) } td { (format!("{:.2}", found.strength)) }
        } }
    };
    Ok(html! {
        h2 { (verdict(diagnosis)) " " (file) }
        p { (diagnosis.reason) " The shaft turns at " (format!("{:.0}", diagnosis.rpm)) " rpm." }
        @if let Some(fault) = &diagnosis.fault {
            table {
                tr { th { "Element" } th { "Impacts (Hz)" } th { "Harmonics" } th { "Sidebands" } th { "Strength" } }
                (finding(fault)) @if let Some(second) = &diagnosis.second_fault { (finding(second)) }
            }
        }
        (Chart { caption: "Waveform", axes: ["Time (s)", "Value (file's unit)"], size: (WIDE.0, 170) }.lines(&[Series::line("", sketch.waveform.iter().copied())])?)
        (Chart { caption: "Kurtogram", axes: ["Frequency (Hz)", "Level (finer bands)"], size: (WIDE.0, 190) }.heat("Spectral kurtosis", &cells)?)
        (Chart { caption: &caption, axes: ["Frequency (shaft orders)", "Depth of modulation"], size: WIDE }.lines(&envelope)?)
    })
}
