//! What the games' analysts find, held against the events and results of the same matches.

use arena_core::{Analysis, Outcome, Seed};
use arena_engine::{BotLimit, Entry, GameType, Setup};
use arena_stats::{Mean, Sample};
use serde_json::{Value, json};

struct Played {
    outcome: Outcome,
    analysis: Analysis,
    /// Each with its `player`, `type` and `data`.
    events: Vec<Value>,
}

fn set_up(game: impl Into<GameType>, settings: Value, seats: usize) -> Setup {
    game.into().set_up(settings.as_object().unwrap(), seats).unwrap()
}

fn play(setup: &Setup, bots: &[&str], number: u64, is_logged: bool) -> Played {
    let seed = Seed::from_number(number);
    let bots: Vec<_> = bots.iter().copied().map(Some).collect();
    let mut table = setup.start(&seed, &bots, is_logged).unwrap();
    table.begin_analysis(&seed).unwrap();
    table.play_bots(BotLimit::NONE).unwrap();
    let event = |(_, entry)| match entry {
        Entry::Event { player, event, .. } => {
            let mut event = json!(event);
            event["player"] = json!(player);
            Some(event)
        }
        _ => None,
    };
    let events = table.take_log().into_iter().filter_map(event).collect();
    Played {
        analysis: table.take_analysis().unwrap(),
        outcome: table.outcome().unwrap().clone(),
        events,
    }
}

impl Played {
    /// The first seat's amounts and occasions, over the breakdowns whose heading or name starts so.
    fn counted(&self, setup: &Setup, start: &str) -> (i64, i64) {
        let all = setup.game().manifest().breakdowns.iter().zip(&self.analysis.seats[0].counts);
        all.filter(|(it, _)| it.group.starts_with(start) || it.name.starts_with(start))
            .fold((0, 0), |sum, (_, &(amount, occasions))| {
                (sum.0 + amount, sum.1 + i64::from(occasions))
            })
    }

    fn events(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |event| event["type"] == kind)
    }
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

#[test]
fn luck_is_nothing_on_average_and_makes_results_steadier() {
    let cash = json!({ "format": "cash", "max_hands": 4 });
    let short = json!({ "max_turns": 40 });
    let cases: [(Setup, &[&str]); 4] = [
        (set_up(arena_holdem::texas_holdem(), cash.clone(), 2), &["grinder", "raiser"]),
        (set_up(arena_holdem::texas_holdem(), cash, 3), &["rock", "shover", "maniac"]),
        (set_up(arena_monopoly::monopoly(), short.clone(), 2), &["shark", "turtle"]),
        (set_up(arena_monopoly::clawpoly(), short, 4), &["shark", "turtle", "hustler", "shark"]),
    ];
    for (setup, bots) in cases {
        let [mut raw, mut luck, mut rest] = [Sample::default(); 3];
        for number in 0..1500 {
            let Played { outcome, analysis, .. } = play(&setup, bots, number, false);
            let in_all: f64 = analysis.seats.iter().map(|seat| seat.luck).sum();
            assert!(in_all.abs() < 1e-3, "one seat's good luck is the others' bad luck: {in_all}");
            let seat = arena_core::Seat::new(0);
            let (total, weight) = setup.score(&outcome, seat);
            let lucky = setup.luck(&outcome, Some(&analysis), seat);
            raw.add(total, weight);
            luck.add(lucky, weight);
            rest.add(total - lucky, weight);
        }
        let [raw, luck, rest] = [raw, luck, rest].map(|sample| Mean::of([&sample]).unwrap());
        assert!(luck.value.abs() < 3.0 * luck.error.unwrap(), "{bots:?}: {luck:?}");
        assert!(rest.error.unwrap() < 0.95 * raw.error.unwrap(), "{bots:?}: {rest:?} {raw:?}");
    }
}

#[test]
fn holdems_hands_and_breakdowns_add_up_to_the_result() {
    let short_stacks =
        json!({ "max_hands": 30, "big_blind": 100, "starting_chips": 250, "ante": 40 });
    for settings in [json!({ "format": "cash", "max_hands": 30 }), short_stacks] {
        let is_cash = settings["format"] == "cash";
        let setup = set_up(arena_holdem::texas_holdem(), settings, 4);
        for seed in 0..40 {
            let played = play(&setup, &["maniac", "random", "rock", "grinder"], seed, true);
            let payoff = played.outcome.standings[0].payoff;
            let own = &played.analysis.seats[0];
            assert_eq!(own.turns.len() as u32, played.outcome.turns);
            let after_luck = own.turns.iter().sum::<i64>() as f64;
            assert!((after_luck + own.luck - payoff.get()).abs() <= 15.0, "each hand is rounded");
            for group in
                ["Result in each", "Result, divided by where", "Result, divided by showdown"]
            {
                assert_eq!(payoff, played.counted(&setup, group).0, "{group}");
            }
            if is_cash {
                let shown =
                    played.events("hand_result").filter(|it| it["data"]["hands"]["p0"].is_object());
                let folds = played.events("player_action");
                let folds =
                    folds.filter(|it| it["player"] == "p0" && it["data"]["action"] == "fold");
                assert!(shown.count() > 0 || payoff == played.counted(&setup, "Without").0);
                assert!(played.counted(&setup, "Folds").0 <= folds.count() as i64);
                assert_eq!(played.counted(&setup, "Button").1, 8);
            }
        }
    }
}

#[test]
fn holdems_habits_tell_a_caller_from_a_raiser() {
    let setup =
        set_up(arena_holdem::texas_holdem(), json!({ "format": "cash", "max_hands": 10 }), 2);
    let habits = |bots: [&str; 2]| {
        let played = play(&setup, &bots, 1, false);
        ["Enters", "Raises", "Re-raises", "Folds"].map(|name| played.counted(&setup, name))
    };
    assert_eq!(habits(["caller", "raiser"]), [(10, 10), (0, 10), (0, 10), (0, 30)]);
    assert_eq!(habits(["raiser", "caller"]), [(10, 10), (10, 10), (0, 0), (0, 0)]);
}

#[test]
fn monopolys_rents_trades_and_auctions_are_those_of_its_events() {
    let setup = set_up(arena_monopoly::monopoly(), json!({ "max_turns": 300 }), 4);
    let mut in_all = [0; 3];
    for seed in 0..30 {
        let played = play(&setup, &["hustler", "random", "shark", "house"], seed, true);
        let amounts = |is_meant: fn(&&Value) -> bool| -> i64 {
            played
                .events("rent_paid")
                .filter(is_meant)
                .map(|it| number(&it["data"]["amount"]))
                .sum()
        };
        assert_eq!(played.counted(&setup, "Rent paid").0, amounts(|it| it["player"] == "p0"));
        let received = amounts(|it| it["data"]["to_player"] == "p0");
        assert_eq!(played.counted(&setup, "Rent received").0, received);

        let price = |id: &Value| arena_monopoly::Space::try_from(number(id) as u8).unwrap().price();
        let gain =
            |it: &Value| i64::from(price(&it["data"]["space_id"])) - number(&it["data"]["bid"]);
        let gained: i64 =
            played.events("auction_won").filter(|it| it["player"] == "p0").map(gain).sum();
        assert_eq!(played.counted(&setup, "Auctions").0, gained);

        let is_own = |it: &&Value| it["player"] == "p0" || it["data"]["proposer"] == "p0";
        let trades = played.events("trade_accepted").filter(is_own).count() as i64;
        assert_eq!(played.counted(&setup, "Trades").1, trades);
        in_all = [in_all[0] + received, in_all[1] + gained.abs(), in_all[2] + trades];
    }
    assert!(in_all.iter().all(|&sum| sum > 0), "{in_all:?}");
}

#[test]
fn the_challenges_of_liars_dice_are_those_of_its_events() {
    let setup = set_up(arena_liars_dice::liars_dice(), json!({}), 3);
    for seed in 0..20 {
        let played = play(&setup, &["house", "random", "hopeful"], seed, true);
        let challenges = |role: &str, bid_met: bool| {
            let all = played.events("challenge").map(|event| &event["data"]);
            all.filter(|data| data[role] == "p0" && data["bid_met"] == bid_met).count() as i64
        };
        let won = challenges("challenger", false);
        assert_eq!(
            played.counted(&setup, "Challenges that"),
            (won, won + challenges("challenger", true))
        );
        assert_eq!(played.counted(&setup, "False bids that").0, won);
        assert_eq!(played.counted(&setup, "Its false bids").0, challenges("bidder", false));
    }
}
