#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("values"), |data: &[u8]| fuzz::values(data));
