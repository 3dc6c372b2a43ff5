#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("redact"), |data: &[u8]| fuzz::redact(data));
