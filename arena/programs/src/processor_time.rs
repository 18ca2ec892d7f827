//! How long a program has run, and how long a busy machine has kept it waiting. Only Linux says.

use std::fs;
use std::time::Duration;

/// A program with more threads than this is measured in part, so that measuring stays quick.
const MAX_THREADS: usize = 512;

/// Sums over the threads that are alive, in a process and all its descendants.
#[derive(Clone, Copy, Default)]
pub struct ProcessorTime {
    pub running: Duration,
    /// The time for which they were ready to run, but had no processor.
    pub waiting: Duration,
}

impl ProcessorTime {
    pub(crate) fn of_tree(root: u32) -> Option<Self> {
        let mut total = None::<Self>;
        let mut processes = vec![root.to_string()];
        let mut room = MAX_THREADS;
        while let Some(process) = processes.pop() {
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
                }
            }
        }
        total
    }
}
