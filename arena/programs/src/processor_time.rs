//! How long a program has run, and how long a busy machine has kept it waiting. Only Linux says.

use std::fs;
use std::time::Duration;

/// A program with more threads than this is measured in part, so that measuring stays quick.
const MAX_THREADS: usize = 512;

/// Linux counts a whole process's time in these.
const TICK: Duration = Duration::from_millis(10);

/// Sums over a process and all its descendants.
#[derive(Clone, Copy, Default)]
pub struct ProcessorTime {
    pub running: Duration,
    /// The time for which they were ready to run, but had no processor.
    pub waiting: Duration,
    /// Whether a thread wants a processor now. Linux counts a wait only once it is over.
    pub is_runnable: bool,
}

impl ProcessorTime {
    pub(crate) fn of_tree(root: u32) -> Option<Self> {
        let mut total = None::<Self>;
        let mut processes = vec![root.to_string()];
        let mut room = MAX_THREADS;
        let mut ticks = 0;
        while let Some(process) = processes.pop() {
            ticks += ticks_of(&process);
            let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten();
            for thread in threads.flatten().take(room) {
                room -= 1;
                let read = |file| fs::read_to_string(thread.path().join(file)).unwrap_or_default();
                processes.extend(read("children").split_whitespace().map(String::from));
                let times = read("schedstat");
                let mut times = times.split_whitespace().flat_map(str::parse);
                if let (Some(running), Some(waiting)) = (times.next(), times.next()) {
                    let total = total.get_or_insert_default();
                    total.running += Duration::from_nanos(running);
                    total.waiting += Duration::from_nanos(waiting);
                    total.is_runnable |= fields_after_name(&read("stat")).starts_with('R');
                }
            }
        }
        // The threads' own figures are exact, but only the ticks include those that have ended.
        total.map(|total| Self { running: total.running.max(TICK * ticks), ..total })
    }
}

/// What a process has run, with its threads and children that have ended: fields 14 to 17 of its `stat`.
fn ticks_of(process: &str) -> u32 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    fields_after_name(&stat).split(' ').skip(11).take(4).flat_map(str::parse::<u32>).sum()
}

fn fields_after_name(stat: &str) -> &str {
    stat.rsplit(") ").next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn the_work_of_children_that_have_ended_is_counted() {
        let work = "import time\nwhile time.process_time() < 0.2: pass";
        let mut shell = Command::new("sh")
            .args(["-c", r#"python3 -c "$0"; echo; read line"#, work])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        shell.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let running = ProcessorTime::of_tree(shell.id()).unwrap().running;
        shell.wait().unwrap();
        assert!(running >= 15 * TICK, "{running:?}");
    }
}
