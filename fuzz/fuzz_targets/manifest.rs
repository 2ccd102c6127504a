#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| bearingdx_fuzz::manifest(bytes));
