#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("engine"), |data: &[u8]| fuzz::engine(data));
