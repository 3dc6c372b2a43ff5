#![no_main]

use scaleguard::fuzz;

libfuzzer_sys::fuzz_target!(init: fuzz::seed("files"), |data: &[u8]| fuzz::files(data));
