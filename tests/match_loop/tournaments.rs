//! Tournaments of the test game.

use std::num::NonZeroUsize;

use arena_core::Registry;
use arena_runtime::store::Store;
use arena_runtime::tournament::{self, Request, Stop, Threads};

use super::*;

#[test]
fn a_panic_in_a_game_ends_that_match_alone() {
    let file = "seed = 1\nblocks = 30\nagents = ['a=bot:random', 'b=bot:random']\n\
                games = [{ name = 'picks', config = { rounds = 2, panics_every = 3 } }]";
    let plan = Request::from_toml(file, "file")
        .unwrap()
        .check(&Registry::default().with(game::picks()))
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path()).unwrap();
    let (results, _) = tournament::run(
        uuid::Uuid::now_v7(),
        &plan.into(),
        Box::new(Threads(NonZeroUsize::MIN)),
        models(),
        &mut store,
        &Stop::default(),
        |_| {},
    )
    .unwrap();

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
    assert_eq!(store.matches(None, 100).unwrap().len() as u64, standings.matches);
}
