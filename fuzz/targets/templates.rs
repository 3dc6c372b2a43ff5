#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("templates"), |data: &[u8]| fuzz::templates(data));
