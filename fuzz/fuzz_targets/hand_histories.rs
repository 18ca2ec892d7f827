//! A `.phh` or `.phhs` file.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = arena_holdem::phh::read(text);
});
