use bearingdx_recordings::{LiveText, Result};

fn read(column: Option<usize>, text: &str) -> Result<Vec<f64>> {
    LiveText::new(text.as_bytes(), "pipe", column).collect()
}

#[test]
fn rows_give_their_sample_or_the_cause() {
    for (column, text) in [
        (None, "\u{feff}accel\r\n\n1.5\r\n# paused\r\n-2,\n"),
        (Some(1), "Pump 3\nt;a\n0;1,5\n0,1;-2;\n"),
        (Some(1), "t,a\n0,1.5\n1,-2\n"),
        (Some(1), "Gain,2.5\r,\rt,a\r-,-\r0,1.5\r,\r1,-2\r"),
        (Some(1), "Gain,2.5\nt,a,state\n0,1.5,ok\n1,-2,ok\n"),
        (Some(1), "12:00:00.0|1.5\n12:00:00.1|−2.0"),
    ] {
        assert_eq!(read(column, text).unwrap(), [1.5, -2.0], "{text:?}");
    }
    let timed: String =
        (0..100).map(|row| format!("{:.3},0.5\n", f64::from(row) / 100.0)).collect();
    for (column, text, cause) in [
        (Some(0), timed.as_str(), "a time or an index"),
        (None, timed.as_str(), "--channel"),
        (Some(0), "0,125\n", "decimal comma"),
        (None, "n/a\n1\n", "no number"),
        (None, "1\r\nNaN\r\n", "line 2"),
        (Some(1), "0.0,1.5,ok\n0.1,,ok\n", "line 2"),
        (Some(1), "0.0,\n", "no number"),
        (Some(1), "0.0\t1.0\t2.0\n0.1\t\t2.0\n", "line 2"),
        (None, "1\nend\n", "no number"),
        (None, &"1".repeat(70_000), "too long"),
    ] {
        assert!(read(column, text).unwrap_err().to_string().contains(cause), "{text:?}");
    }
}

#[test]
fn rows_with_words_are_all_read_however_the_bytes_arrive() {
    let samples: Vec<_> = (0..300).map(|row| f64::from(row % 7) - 2.5).collect();
    let rows: String = samples.iter().map(|sample| format!("pump,{sample},ok\r\n")).collect();
    let text = format!("Gain,2.5\r\n{rows}");
    for size in [1, 2, 7, 4096] {
        let reader = std::io::BufReader::with_capacity(size, text.as_bytes());
        assert_eq!(
            LiveText::new(reader, "pipe", Some(1)).collect::<Result<Vec<_>>>().unwrap(),
            samples
        );
    }
}
