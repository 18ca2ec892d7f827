//! Whether the methods keep their promises, on made-up results whose truth is known.
//! `cargo bench --bench verdicts` asks the same of real matches.

use arena_core::{Seed, Stream};

use super::*;

type Block = fn(&mut Stream) -> f64;

/// Results with a mean of zero.
const EVEN: [(&str, Block); 4] = [
    ("poker", poker),
    ("lopsided poker", lopsided_poker),
    ("twins", twins),
    ("four seats", four_seats),
];

fn uniform(random: &mut Stream) -> f64 {
    (f64::from(random.below(u32::MAX)) + 0.5) / f64::from(u32::MAX)
}

/// A few pots, each way, whose sizes follow a power law up to the stack.
fn poker(random: &mut Stream) -> f64 {
    let pot =
        |_| uniform(random).powf(-0.8).min(200.0) * if random.chance(50) { 1.0 } else { -1.0 };
    (0..4).map(pot).sum()
}

/// It steals blinds, and in one block of ten pays for that with a stack.
fn lopsided_poker(random: &mut Stream) -> f64 {
    poker(random) + if random.chance(10) { -90.0 } else { 10.0 }
}

/// Two versions of a bot, which seldom play differently.
fn twins(random: &mut Stream) -> f64 {
    if random.chance(10) { poker(random) } else { 0.0 }
}

/// The gap in win share between two of four equal players.
fn four_seats(random: &mut Stream) -> f64 {
    (0..4).map(|_| random.choose(&[0.25, -0.25, 0.0, 0.0])).sum()
}

/// The largest lead of one of those blocks.
const LARGEST: f64 = 900.0;

/// The first verdict on one pair, and the blocks that it took. A block has the units that `block` gives.
fn judge<const UNITS: usize>(
    sequence: Sequence,
    limit: u32,
    mut block: impl FnMut() -> [f64; UNITS],
) -> (Verdict, u32) {
    let mut lead = Lead::default();
    for blocks in 1..=limit {
        let units = block();
        let count = UNITS as f64;
        sequence.add(&mut lead, (units.iter().sum(), count), &units, count);
        // This is more often than a tournament looks.
        if blocks < 100 || blocks % 10 == 0 {
            match sequence.verdict(&lead) {
                Verdict::Undecided => {}
                verdict => return (verdict, blocks),
            }
        }
    }
    (Verdict::Undecided, limit)
}

fn has_winner((verdict, _): (Verdict, u32)) -> bool {
    matches!(verdict, Verdict::A | Verdict::B)
}

fn percent(trials: u32, mut happens: impl FnMut(&mut Stream) -> bool) -> f64 {
    let mut random = Seed::from_number(1).stream("simulation", 0);
    100.0 * (0..trials).filter(|_| happens(&mut random)).count() as f64 / f64::from(trials)
}

#[test]
fn equal_agents_get_a_winner_in_at_most_5_percent_of_tournaments() {
    let bounds = [LARGEST, LARGEST, LARGEST, 1.0];
    for ((name, block), bound) in EVEN.into_iter().zip(bounds) {
        for (pairs, bound) in [(1, Some(bound)), (6, Some(bound)), (1, None)] {
            let sequence = Sequence { pairs, margin: 0.0, bound };
            let wrong = percent(300 / pairs as u32, |random| {
                (0..pairs).any(|_| has_winner(judge(sequence, 1000, || [block(random)])))
            });
            assert!(wrong <= 5.0, "{name}, {pairs} pairs, bound {bound:?}: {wrong}%");
        }
    }
}

#[test]
fn an_agent_whose_form_changes_between_matches_gets_no_false_winner() {
    let sequence = Sequence { pairs: 1, margin: 0.0, bound: Some(1.0) };
    let wrong = percent(1000, |random| {
        has_winner(judge(sequence, 60, || [*random.choose(&[0.5, -0.5]); 20]))
    });
    assert!(wrong <= 5.0, "{wrong}%");
}

#[test]
fn twins_that_differ_rarely_and_by_much_are_not_called_equal() {
    let sequence = Sequence { pairs: 1, margin: 0.002, bound: Some(1.0) };
    let wrong = percent(200, |random| {
        judge(sequence, 2000, || [f64::from(random.below(400) == 0)]).0 == Verdict::Equal
    });
    assert!(wrong <= 5.0, "{wrong}%");
    assert_eq!(judge(sequence, 3000, || [0.0]).0, Verdict::Equal);
}

#[test]
fn a_clean_sweep_is_decided_within_20_blocks_even_among_thirty() {
    for pairs in [1, 435] {
        let sequence = Sequence { pairs, margin: 0.03, bound: Some(1.0) };
        let (verdict, blocks) = judge(sequence, 20, || [1.0]);
        assert!(verdict == Verdict::A && blocks >= sequence.min_blocks(), "{pairs}: {blocks}");
    }
}

#[test]
fn a_plain_interval_would_not_keep_that_promise() {
    let wrong = percent(200, |random| {
        let mut sample = Sample::default();
        (0..1500).any(|blocks| {
            sample.add(poker(random), 1.0);
            let interval = Mean::of([&sample]).unwrap().interval().filter(|_| blocks >= 100);
            interval.is_some_and(|(low, high)| low > 0.0 || high < 0.0)
        })
    });
    assert!(wrong > 20.0, "{wrong}%");
}

#[test]
fn a_real_lead_is_found_about_when_it_was_forecast_and_a_tiny_one_is_equal() {
    let sequence = Sequence { pairs: 1, margin: 0.03, bound: Some(1.0) };
    let forecast = sequence.blocks_needed(Trend { lead: 0.06, spread: 0.35, units: 1.0 }) as u32;
    let with_lead = |lead, limit, verdict| {
        percent(100, |random| judge(sequence, limit, || [lead + four_seats(random)]).0 == verdict)
    };
    assert!((40.0..75.0).contains(&with_lead(0.06, forecast, Verdict::A)), "{forecast}");
    assert_eq!(with_lead(-0.06, 5000, Verdict::B), 100.0);
    assert!(with_lead(0.0, 9000, Verdict::Equal) >= 95.0);
}

#[test]
fn from_300_blocks_intervals_of_scores_cover_at_least_93_percent() {
    let mean = |random: &mut Stream, block: &dyn Fn(&mut Stream) -> f64| {
        let mut sample = Sample::default();
        (0..300).for_each(|_| sample.add(block(random), 1.0));
        Mean::of([&sample]).unwrap()
    };
    let covers = |interval: Option<(f64, f64)>, truth| {
        interval.is_some_and(|(low, high)| (low..=high).contains(&truth))
    };
    for (name, block) in EVEN {
        let covered = percent(2000, |random| covers(mean(random, &block).interval(), 0.0));
        assert!((93.0..98.0).contains(&covered), "{name}: {covered}%");
    }
    for share in [1, 25] {
        let block =
            |random: &mut Stream| (0..4).filter(|_| random.chance(share)).count() as f64 / 4.0;
        let truth = f64::from(share) / 100.0;
        let covered = percent(2000, |random| covers(mean(random, &block).share_interval(), truth));
        assert!((93.0..98.0).contains(&covered), "a share of {share}%: {covered}%");
    }
}

#[test]
fn from_300_blocks_intervals_of_ratings_cover_at_least_93_percent() {
    let truth = [1400.0, 1480.0, 1620.0];
    let mut covered = 0;
    let mut random = Seed::from_number(2).stream("simulation", 0);
    for _ in 0..400 {
        let mut table = Comparisons::new(&[0, 1, 2]);
        for _ in 0..300 {
            // A race, in which any two finish as their ratings say.
            let times = truth.map(|elo| -uniform(&mut random).ln() / 10f64.powf(elo / 400.0));
            table.add(|a, b| f64::from(times[a] < times[b]) / 2.0);
        }
        let ratings =
            rate(&[true; 3], &[(1.0, vec![&table])]).overall.into_iter().flatten().zip(truth);
        covered += ratings
            .filter(|(rating, truth)| (rating.interval.0..rating.interval.1).contains(truth))
            .count();
    }
    assert!((1116..1176).contains(&covered), "{covered} of 1200");
}
