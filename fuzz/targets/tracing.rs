#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("tracing"), |data: &[u8]| fuzz::tracing(data));
