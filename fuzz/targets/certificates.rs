#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("certificates"), |data: &[u8]| fuzz::certificates(data));
