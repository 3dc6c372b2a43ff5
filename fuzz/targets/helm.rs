#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("helm"), |data: &[u8]| fuzz::helm(data));
