//! The benchmarks that `benches/run` starts. docs/performance.md has their method and figures.

mod engines;
mod pipes;
mod process;
mod records;
mod servers;
mod starts;
mod tournaments;
mod workers;

const SECTIONS: [(&str, fn()); 13] = [
    ("engines", engines::run),
    ("tournaments", tournaments::beside_the_engine),
    ("growth", tournaments::growth),
    ("pipes", pipes::run),
    ("starts", starts::run),
    ("server", servers::beside_boardgame_io),
    ("spectators", servers::spectators),
    ("memory", servers::memory),
    ("leaderboard", servers::leaderboard),
    ("records", records::run),
    ("viewers", servers::long_matches::viewers),
    ("reconnecting", servers::long_matches::reconnecting),
    ("workers", workers::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if wanted == [pipes::AS_AGENT] {
        return pipes::answer_at_once();
    }
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("{unknown} is not one of {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n== {name}");
            run();
        }
    }
}
