//! Child processes, and what Linux says that they have used.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// No load runs for longer.
pub const TIME_LIMIT: Duration = Duration::from_secs(600);

/// It has a data folder of its own, and is killed when dropped.
pub struct Process(Child, TempDir);

pub fn arena(words: &str) -> Command {
    let mut arena = Command::new(std::env::var_os("ARENA").expect("benches/run sets ARENA"));
    arena.args(words.split_whitespace());
    arena
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let data = TempDir::new().unwrap();
        command.env("ARENA_DATA", data.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")), data)
    }

    /// The `HOST:PORT` that ends its first line.
    pub fn address(&mut self) -> String {
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.trim().rsplit('/').next().unwrap().into()
    }

    /// Waits for its success, and returns its peak memory in megabytes.
    pub fn finish(&mut self) -> f64 {
        let began = Instant::now();
        let mut peak = 0.0;
        loop {
            peak = self.peak_megabytes().unwrap_or(peak);
            if let Some(status) = self.0.try_wait().unwrap() {
                assert!(status.success(), "it failed, with its data in {:?}", self.1);
                return peak;
            }
            assert!(began.elapsed() < TIME_LIMIT, "it takes too long");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn peak_megabytes(&self) -> Option<f64> {
        let status = self.read("status");
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(kibibytes.trim_end_matches("kB").trim().parse::<f64>().ok()? * 1024.0 / 1e6)
    }

    /// Of all its threads, in user and kernel mode.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = self.read("stat");
        let ticks = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
        ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.0.id())).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// Times each piece of work in turn, and keeps the pass that the rest of the machine disturbed least.
pub fn best_of<const N: usize>(passes: usize, works: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..passes {
        best.iter_mut().zip(works).for_each(|(best, work)| *best = best.min(seconds(work)));
    }
    best
}
