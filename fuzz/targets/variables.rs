#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("variables"), |data: &[u8]| fuzz::variables(data));
