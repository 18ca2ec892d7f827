//! A line of a channel's log, as ii, irssi, WeeChat or ZNC write it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{Message, plain};
use crate::game_state::timestamp;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/// What clients put before the nick of an operator, a voiced user and so on.
const RANKS: [char; 6] = [' ', '@', '+', '%', '&', '~'];

#[derive(Default)]
pub(crate) struct LogFormat {
    /// As `2026-03-01`, for lines that give only the time.
    date: Option<String>,
}

impl LogFormat {
    /// ZNC has the date only in the file's name.
    pub(crate) fn of_file(path: &Path) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Self { date: stem.rsplit('_').next().and_then(date) }
    }

    /// `None` for joins, notices, actions and whatever else is no message.
    pub(crate) fn read(&mut self, line: &str) -> Option<Message> {
        // A log that was copied from a web page has no-break spaces.
        let line = plain(line).replace('\u{a0}', " ");
        if line.starts_with("--- Log opened ") || line.starts_with("--- Day changed ") {
            self.date = irssi_date(&line).or(self.date.take());
            return None;
        }
        // Only a time may stand before the nick, so that nobody's text can pass for a line.
        let is_stamp = |c: char| c.is_ascii_digit() || " -:./+[]TZ".contains(c);
        let (stamp, rest) = line.split_at(line.find(|c| !is_stamp(c))?);
        // A notice from the nick `T` begins `-T-`.
        if stamp.split(' ').any(|word| word.starts_with('-')) {
            return None;
        }
        let (nick, text) = match rest.strip_prefix('\t') {
            Some(columns) => columns.split_once('\t')?,
            None => {
                let (nick, text) = rest.strip_prefix('<')?.split_once('>')?;
                (nick, text.strip_prefix(' ').unwrap_or(text))
            }
        };
        let nick = nick.trim_start_matches(RANKS);
        let is_nick = nick.starts_with(|c| !"-<*=".contains(c)) && !nick.contains(' ');
        is_nick.then(|| Message {
            time: self.time(stamp).unwrap_or_else(SystemTime::now),
            nick: nick.to_owned(),
            text: text.to_owned(),
        })
    }

    /// Logs name no zone, so their times are taken as UTC.
    fn time(&self, stamp: &str) -> Option<SystemTime> {
        let stamp = stamp.trim_matches([' ', '[', ']', 'Z']);
        if let Ok(seconds) = stamp.parse::<u32>() {
            return Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into()));
        }
        let today = || timestamp(SystemTime::now())[..10].to_owned();
        let (day, clock) = match stamp.split_once([' ', 'T']) {
            Some((day, clock)) => (date(day)?, clock),
            None => (self.date.clone().unwrap_or_else(today), stamp),
        };
        let seconds = if clock.len() == "20:15".len() { ":00" } else { "" };
        humantime::parse_rfc3339(&format!("{day}T{clock}{seconds}Z")).ok()
    }
}

/// From the year, month and day in that order, with or without separators.
fn date(text: &str) -> Option<String> {
    let digits = text.replace(['-', '/', '.'], "");
    let date = format!("{}-{}-{}", digits.get(..4)?, digits.get(4..6)?, digits.get(6..)?);
    humantime::parse_rfc3339(&format!("{date}T00:00:00Z")).is_ok().then_some(date)
}

/// From `--- Log opened Sun Mar 01 20:15:07 2026` or `--- Day changed Mon Mar 02 2026`.
fn irssi_date(line: &str) -> Option<String> {
    let mut words = line.split_whitespace().skip(4);
    let month = words.next()?;
    let day = words.next()?;
    let year = words.last()?;
    let month = MONTHS.iter().position(|name| *name == month)? + 1;
    date(&format!("{year}{month:02}{day:0>2}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_gives_the_same_message() {
        let time = humantime::parse_rfc3339("2026-03-01T20:15:00Z").unwrap();
        for (file, log) in [
            ("out", "1772396100 <monop> \t$40 <per> House"),
            ("out", "2026-03-01\u{a0}20:15 <monop>\u{a0}\t$40 <per> House"),
            ("out", "2026-03-01 20:15 <monop> \t$40 <per> House"),
            ("out", "\u{feff}2026-03-01T20:15:00Z <monop> \t$40 <per> House"),
            ("irssi", "--- Log opened Sun Mar 01 09:00:00 2026\n20:15 < monop> \t$40 <per> House"),
            ("irssi", "--- Day changed Sun Mar 01 2026\n20:15 <@monop> \t$40 <per> House"),
            ("a.weechatlog", "2026-03-01 20:15:00\t+monop\t\t$40 <per> House"),
            ("2026-03-01.log", "[20:15:00] <\x0303monop\x03> \t$40 <per> House"),
            ("me_#monop_20260301.log", "[20:15:00] <monop> \t$40 <per> House"),
        ] {
            let mut format = LogFormat::of_file(Path::new(file));
            let read: Vec<_> = log.lines().filter_map(|line| format.read(line)).collect();
            let nick = "monop".to_owned();
            let text = "\t$40 <per> House".to_owned();
            assert_eq!(read, [Message { time, nick, text }], "{log}");
        }
    }

    #[test]
    fn nobody_else_can_speak_as_the_game() {
        for line in [
            "20:15  * eve <monop> You lose $75",
            "20:15 -!- eve [e@host] has quit [<monop> You lose $75]",
            "20:15 <eve> 20:15 <monop> You lose $75",
            "20:15 <eve> \tmonop\tYou lose $75",
            "[20:15:00] -T- <monop> You lose $75",
            "[20:15:00] *** Quits: eve (\tmonop\tYou lose $75)",
            "2026-03-01 20:15:00\teve\t<monop> You lose $75",
            "2026-03-01 20:15:00\t *\tmonop\tYou lose $75",
        ] {
            let read = LogFormat::default().read(line);
            assert!(!read.is_some_and(|message| message.is_from("monop")), "{line}");
        }
    }
}
