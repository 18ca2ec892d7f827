//! One run of the tracker: what is heard goes in, and the files follow.

use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use arena_cli::note;
use tokio::sync::{mpsc, watch};
use tokio::time::{self, Instant, MissedTickBehavior};

use crate::channel::log_format::LogFormat;
use crate::channel::{Heard, Message};
use crate::files::Files;
use crate::game_state::timestamp;
use crate::progress::Progress;

const SAVE_EVERY: Duration = Duration::from_millis(100);
/// A quiet game's state is written again this often, so that the page can tell it from a dead one.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub(crate) struct Session {
    files: Files,
    format: LogFormat,
    game_nick: String,
    progress: Progress,
    /// It stands still while no move would be heard.
    last_updated: String,
    saved: watch::Sender<String>,
    has_news: bool,
    is_listening: bool,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    log_lines: u64,
    messages: u64,
    game_lines: u64,
}

impl Session {
    pub(crate) fn resume(files: Files, format: LogFormat, game_nick: String) -> Result<Self> {
        let (progress, last_updated) = files.load()?;
        let counts = Counts::default();
        let saved = watch::Sender::new(files.save(&progress, &last_updated)?);
        let has_news = false;
        let is_listening = false;
        Ok(Self {
            files,
            format,
            game_nick,
            progress,
            last_updated,
            saved,
            has_news,
            is_listening,
            counts,
        })
    }

    /// The state's JSON, as it was last written.
    pub(crate) fn watch(&self) -> watch::Receiver<String> {
        self.saved.subscribe()
    }

    /// Runs until the source has nothing more to report.
    pub(crate) async fn follow(&mut self, mut reports: mpsc::Receiver<Heard>) -> Result<()> {
        let mut ticks = time::interval(SAVE_EVERY);
        let mut saved_at = Instant::now();
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                heard = reports.recv() => match heard {
                    Some(heard) => self.take(heard),
                    None => return self.save_news(),
                },
                now = ticks.tick() => {
                    self.has_news |= self.is_listening && now > saved_at + HEARTBEAT;
                    if self.has_news {
                        self.save_news()?;
                        saved_at = now;
                    }
                }
            }
        }
    }

    fn take(&mut self, heard: Heard) {
        match heard {
            Heard::Message(message) => self.hear(&message),
            Heard::LogLines(lines) => {
                self.progress.approach(&lines);
                self.counts.log_lines += lines.len() as u64;
                for line in &lines {
                    if let Some(message) = self.format.read(line) {
                        self.hear(&message);
                    }
                }
            }
            Heard::NewLog => self.progress.end_log(),
            Heard::Listening(is_listening) => {
                self.is_listening = is_listening;
                self.has_news |= is_listening;
            }
        }
    }

    fn hear(&mut self, message: &Message) {
        self.counts.messages += 1;
        self.counts.game_lines += u64::from(message.is_from(&self.game_nick));
        self.has_news = true;
        for warning in self.progress.tracker.hear(message, &self.game_nick) {
            note(&format!(
                "warning: {}: {warning}",
                humantime::format_rfc3339_seconds(message.time)
            ));
        }
    }

    pub(crate) fn save_news(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_news) {
            if self.is_listening {
                self.last_updated = timestamp(SystemTime::now());
            }
            self.saved.send_replace(self.files.save(&self.progress, &self.last_updated)?);
        }
        Ok(())
    }

    /// Says why a log that has been read to its end changed nothing.
    pub(crate) fn conclude(&self) -> Result<()> {
        let Counts { log_lines, messages, game_lines } = self.counts;
        ensure!(
            messages > 0 || log_lines == 0,
            "no line of the log is a message, such as `2026-03-01 20:15:07 <nick> text` in UTF-8"
        );
        if game_lines == 0 {
            note(&format!("warning: {} says nothing in the log; see --game-nick", self.game_nick));
        }
        Ok(())
    }
}
