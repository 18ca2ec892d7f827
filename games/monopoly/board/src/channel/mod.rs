//! Where messages come from: an IRC server, or a client's log of a channel.

pub(crate) mod address;
pub(crate) mod irc;
pub(crate) mod log_file;
pub(crate) mod log_format;
pub(crate) mod sasl;
pub(crate) mod wire;

use std::time::SystemTime;

use tokio::sync::mpsc;

/// Longer lines are dropped. IRC allows 512 bytes, and this much with tags.
const MAX_LINE: usize = 8 << 10;

/// Something that was said in the channel.
#[derive(Debug, PartialEq)]
pub(crate) struct Message {
    pub(crate) time: SystemTime,
    pub(crate) nick: String,
    /// Without colours or other control characters.
    pub(crate) text: String,
}

impl Message {
    pub(crate) fn is_from(&self, nick: &str) -> bool {
        self.nick.eq_ignore_ascii_case(nick)
    }
}

/// What a source reports.
pub(crate) enum Heard {
    Message(Message),
    LogLines(Vec<String>),
    /// The lines that follow are those of another file.
    NewLog,
    /// Whether the source would now hear of a move.
    Listening(bool),
}

pub(crate) type Reports = mpsc::Sender<Heard>;

/// Cuts a stream into lines, however it arrives and whichever way its lines end.
#[derive(Default)]
struct Splitter(Vec<u8>);

impl Splitter {
    /// The lines that `bytes` complete, except empty ones.
    fn lines(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for &byte in bytes {
            if matches!(byte, b'\n' | b'\r') {
                if (1..=MAX_LINE).contains(&self.0.len()) {
                    lines.push(String::from_utf8_lossy(&self.0).into_owned());
                }
                self.0.clear();
            } else if self.0.len() <= MAX_LINE {
                self.0.push(byte);
            }
        }
        lines
    }
}

/// `text` without IRC's formatting, a terminal's colours, or any control character but tab.
fn plain(mut text: &str) -> String {
    let is_code = |c: char| c.is_control() && c != '\t' || c == '\u{feff}';
    let mut kept = String::new();
    while let Some((start, code)) = text.char_indices().find(|&(_, c)| is_code(c)) {
        kept.push_str(&text[..start]);
        let rest = &text[start + code.len_utf8()..];
        text = match code {
            '\x03' => after_colours(rest, 2, u8::is_ascii_digit),
            '\x04' => after_colours(rest, 6, u8::is_ascii_hexdigit),
            '\x1b' => rest.strip_prefix('[').map_or(rest, |sequence| {
                let end = sequence.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
                end.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(end)
            }),
            _ => rest,
        };
    }
    kept + text
}

/// What follows `FOREGROUND[,BACKGROUND]`, each of up to `width` digits.
fn after_colours(text: &str, width: usize, is_digit: fn(&u8) -> bool) -> &str {
    let digits = |text: &str| text.bytes().take(width).take_while(is_digit).count();
    let rest = &text[digits(text)..];
    match rest.strip_prefix(',') {
        Some(background) if digits(text) > 0 && digits(background) > 0 => {
            &background[digits(background)..]
        }
        _ => rest,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_goes_and_the_text_stays() {
        for (formatted, text) in [
            ("\x02roll\x0f is \x03043\x03, \x034,124", "roll is 3, 4"),
            ("\x034,x \x03,5", ",x ,5"),
            ("\x04FF0000,00ff00é\x1b[1;31m\t!\x1b", "é\t!"),
        ] {
            assert_eq!(plain(formatted), text);
        }
    }

    #[test]
    fn lines_survive_any_cut_and_long_ones_are_dropped() {
        let stream = ["é\r\n".as_bytes(), &[b'x'; MAX_LINE + 1], b"\n\xff\rlast\nhalf"].concat();
        for size in [1, 2, 1000, stream.len()] {
            let mut splitter = Splitter::default();
            let lines: Vec<_> = stream.chunks(size).flat_map(|it| splitter.lines(it)).collect();
            assert_eq!(lines, ["é", "\u{fffd}", "last"]);
        }
    }
}
