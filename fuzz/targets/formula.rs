#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("formula"), |data: &[u8]| fuzz::formula(data));
