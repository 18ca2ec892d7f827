//! Writing the longest matches, reading them back, and making pages of them.

use crate::process::{Process, arena, seconds};

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    for hands in [10_000, 100_000] {
        let play = format!(
            "play texas_holdem bot:grinder bot:maniac --set format=cash --set max_hands={hands} \
             --seed 1 --json --record match.json"
        );
        let replays = ["replay match.json --verify", "replay match.json --html match.html"];
        for (name, words) in [("play", &*play), ("--verify", replays[0]), ("--html", replays[1])] {
            let mut peak = 0.0;
            let took =
                seconds(|| peak = Process::start(arena(words).current_dir(&folder)).finish());
            println!("{hands:>7} hands, {name:9}{took:>6.1} s{peak:>6.0} MB");
        }
    }
}
