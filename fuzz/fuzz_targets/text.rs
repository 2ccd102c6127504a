#![no_main]

use bearingdx_recordings::LiveText;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    bearingdx_fuzz::recording(bytes);
    for column in [None, Some(1)] {
        assert!(LiveText::new(bytes, "fuzz", column).map_while(Result::ok).all(f64::is_finite));
    }
});
