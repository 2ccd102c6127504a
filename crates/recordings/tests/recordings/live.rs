use std::io::BufReader;

use bearingdx_recordings::{LiveText, Result, Selection};

use crate::{RATE, assert_refused, noise, times};

/// Reads bytes that arrive `size` at a time.
fn read(bytes: &[u8], size: usize, channel: Option<&str>) -> Result<Vec<f64>> {
    let selection = Selection { channel: channel.map(String::from), rate: Some(RATE) };
    let live = LiveText::open(BufReader::with_capacity(size, bytes), "pipe", &selection)?;
    Ok(live.collect::<Result<Vec<_>>>()?.concat())
}

fn rows(row: impl Fn(f64, f64) -> String) -> String {
    times(600).into_iter().zip(noise(600, 1)).map(|(time, value)| row(time, value)).collect()
}

#[test]
fn a_stream_reads_as_a_file_does_however_its_bytes_arrive() {
    let plain = rows(|_, x| format!("{x}\n"));
    let commas = |text: String| text.replace('.', ",");
    let wide = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(Option<&str>, Vec<u8>); 9] = [
        (None, format!("\u{feff}Pump 3 bearing 2\r\n\naccel\n{plain}# paused\nThe end\n").into()),
        (None, wide),
        (None, plain.replace('\n', "\r").trim_end().into()),
        (
            None,
            format!("Gain,2.5\r\nt,a,state\r\n{}", rows(|t, x| format!("{t},{x},ok\r\n"))).into(),
        ),
        (None, rows(|_, x| format!("{x:.3} g\n")).into()),
        (Some("1"), format!("Pumpe Nord, Antriebsseite\naccel\n{}", commas(plain.clone())).into()),
        (Some("1"), commas(rows(|_, x| format!("{x:.3} {:.3}\n", -x))).into()),
        (
            Some("b"),
            format!("t;a;b\n-;g;g\n{}", commas(rows(|t, x| format!("{t};{};{x}\n", -x)))).into(),
        ),
        (Some("2"), rows(|t, x| format!("{t:.3},{x}\n")).into()),
    ];
    for (case, (channel, bytes)) in cases.iter().enumerate() {
        for size in [1, 7, 1 << 16] {
            assert_eq!(read(bytes, size, *channel).unwrap(), noise(600, 1), "case {case}");
        }
    }
}

#[test]
fn what_is_no_signal_is_refused_at_the_start() {
    let timed = rows(|t, x| format!("{t:.3},{x},{}\n", -x));
    assert_refused(read(timed.as_bytes(), 99, Some("1")), &["time or an index"]);
    assert_refused(read(timed.as_bytes(), 99, None), &["--channel"]);
    assert_refused(
        read(
            format!("Sample rate: 25600 Hz\n{}", rows(|_, x| format!("{x}\n"))).as_bytes(),
            99,
            None,
        ),
        &["25600 Hz"],
    );
    assert_refused(read(b"RIFF\0\0\x01\x02WAVE\n", 99, None), &["--encoding"]);
    assert_refused(read(b"", 99, None), &["no rows"]);
}

#[test]
fn a_later_fault_comes_with_its_line_after_the_samples_before_it() {
    let good = rows(|t, x| format!("{t},{x}\r\n"));
    for (fault, cause) in
        [("1,NaN", "NaN"), ("1,", "no value"), ("1", "1 cells"), ("paused", "among the numbers")]
    {
        let text = format!("{good}\r\n{fault}\r\n2,0.5\r\n");
        for size in [1, 1 << 16] {
            let reader = BufReader::with_capacity(size, text.as_bytes());
            let mut chunks: Vec<_> =
                LiveText::open(reader, "pipe", &Selection::default()).unwrap().collect();
            assert_refused(chunks.pop().unwrap(), &["pipe: line 602", cause]);
            assert_eq!(
                chunks.into_iter().flat_map(Result::unwrap).collect::<Vec<_>>(),
                noise(600, 1)
            );
        }
    }
}
