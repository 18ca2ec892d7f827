//! A match that was stored without its moves.

use arena_core::{Definition, Measure, Stream};
use arena_engine::{GameType, Registry};
use arena_referee::replay;

use super::game::{Action, Picks, View};
use super::*;

/// A game whose bot picks these two numbers in turn.
fn with_bot(numbers: [u32; 2]) -> Registry {
    let bot = move |view: &View, _: &[Action], _: &mut Stream| Action::Pick {
        number: numbers[view.round as usize % 2],
    };
    Registry::default().with(Definition::<Picks>::new("picks", 2..=2).bot("steady", bot))
}

#[tokio::test]
async fn a_bot_that_has_changed_is_found_out_even_where_the_result_is_the_same() {
    let before = with_bot([2, 7]);
    let setup = before.get("picks").unwrap().set_up(json!({"rounds": 4}).as_object().unwrap(), 2);
    let options = Options { skip_log: true, ..Options::default() };
    let agents = [player("bot:steady"), player("bot:random")];
    let mut summary = play_at(&setup.unwrap(), agents, options).await.unwrap().summary;

    let record = replay::recreate(&before, summary.clone()).unwrap();
    assert_eq!(replay::verify(&before, &record).unwrap(), 8);
    let after = with_bot([7, 2]);
    let refusal = replay::recreate(&after, summary.clone()).err().unwrap();
    assert!(refusal.to_string().contains("the built-in bots have changed"), "{refusal}");

    // The other match has the same result, so nothing but the digest tells them apart.
    let digest = summary.moves_digest.take();
    let mut other = replay::recreate(&after, summary).unwrap();
    other.summary.moves_digest = digest;
    assert!(replay::verify(&after, &other).unwrap_err().to_string().contains("digest"));
}

#[test]
fn a_measure_that_panics_is_refused_before_any_match_could_be_scored() {
    let measure = Measure::PayoffPer100Turns { label: "points", unit: |_| panic!("no unit") };
    let game = GameType::from(Definition::<Picks>::new("picks", 2..=2).measure(measure));
    let refusal = game.set_up(&Default::default(), 2).err().unwrap();
    assert_eq!(refusal.to_string(), "picks config: no unit");
}
