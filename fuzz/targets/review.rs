#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("review"), |data: &[u8]| fuzz::review(data));
