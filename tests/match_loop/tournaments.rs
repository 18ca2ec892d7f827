//! Tournaments of the test game.

use std::num::NonZeroUsize;

use arena_engine::Registry;
use arena_store::SharedStore;
use arena_tournament::{Coordinator, SpecFile, Stop, Threads, Venue};

use super::*;

#[test]
fn a_panic_in_a_game_ends_that_match_alone() {
    let file = "seed = 1\nblocks = 30\nagents = ['a=bot:random', 'b=bot:random']\n\
                games = [{ name = 'picks', config = { rounds = 2, panics_every = 3 } }]";
    let spec = SpecFile::parse(file.into(), "file".into(), &[]).unwrap().spec;
    let plan = spec.check(&Registry::default().with(game::picks()), Venue::Local).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let store = SharedStore::open(folder.path()).unwrap();
    let coordinator = Coordinator::open(uuid::Uuid::now_v7(), plan.into(), store.clone()).unwrap();
    let threads = Box::new(Threads(NonZeroUsize::MIN));
    let (results, _) = coordinator.run(threads, models(), &Stop::default(), |_| {}).unwrap();

    let standings = results.standings;
    let failed = standings.failures.len() as u64;
    assert!((3..20).contains(&failed), "{failed}");
    assert!(
        standings
            .failures
            .iter()
            .all(|failure| failure.starts_with("picks failed") && failure.ends_with("a bug"))
    );
    assert_eq!(standings.matches, 2 * (30 - failed));
    assert_eq!(
        store.read_now(|store| store.summaries(None, 100)).unwrap().len() as u64,
        standings.matches
    );
}
