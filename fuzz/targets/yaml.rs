#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("yaml"), |data: &[u8]| fuzz::yaml(data));
