#![no_main]

use bearingdx_recordings::{LiveText, Selection};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    bearingdx_fuzz::recording(bytes);
    // Repeated, so that there are lines past those that settle the layout.
    let (long, selection) = (bytes.repeat(3), Selection { channel: None, rate: Some(1e3) });
    if let Ok(live) = LiveText::open(&long[..], "fuzz", &selection) {
        assert!(live.flatten().flatten().all(f64::is_finite));
    }
});
