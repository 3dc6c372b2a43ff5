#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("objects"), |data: &[u8]| fuzz::objects(data));
