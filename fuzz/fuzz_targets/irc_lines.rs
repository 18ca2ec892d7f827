//! The lines of an IRC server or of a log, through the tracker of the monop board.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    arena_monopoly_board::follow_lines(text);
});
