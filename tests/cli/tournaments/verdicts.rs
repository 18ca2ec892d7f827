//! Stopping, verdicts and the figures behind them.

use super::*;

const POKER: &str = "--game texas_holdem --set texas_holdem.max_hands=20 --seed 1";

#[test]
fn each_line_up_plays_until_its_pair_is_decided_whatever_the_jobs() {
    let arena = Arena::new();
    let line = format!(
        "{POKER} --agent bot:caller --agent bot:grinder --agent twin=bot:grinder --agent bot:maniac"
    );
    let found = standings(&arena, &format!("{line} --jobs 1"));
    assert_eq!(column(&found["pairs"], "verdict"), ["b", "b", "b", "equal", "b", "b"]);
    assert_eq!((&found["ending"], &found["more_matches"]), (&json!("decided"), &json!(0)));
    let blocks = column(&found["pairs"], "blocks");
    assert!(blocks[0].as_u64() < Some(100) && blocks[5].as_u64() > Some(100), "{blocks:?}");
    assert!(findings(&found).contains("bot:grinder beats bot:caller by"));
    assert_eq!(
        arena.json("list tournaments")[0]["matches"],
        arena.json("list matches").as_array().unwrap().len()
    );
    assert_eq!(standings(&arena, &format!("{line} --jobs 5")), found);
}

#[test]
fn a_lopsided_pair_is_decided_in_a_few_matches_and_its_interval_is_no_point() {
    let arena = Arena::new();
    let sweep =
        standings(&arena, "--game liars_dice --agent bot:house --agent bot:random --seed 1");
    let lead = &sweep["pairs"][0]["lead"];
    assert!(
        sweep["pairs"][0]["verdict"] == "a" && sweep["matches"].as_u64() <= Some(40),
        "{sweep}"
    );
    assert!(lead["value"] == 1.0 && lead["low"].as_f64() < Some(0.5), "{lead}");

    let poker =
        standings(&arena, "--game texas_holdem --agent bot:house --agent bot:caller --seed 1");
    assert!(
        poker["pairs"][0]["verdict"] == "a" && poker["matches"].as_u64() <= Some(30),
        "{poker}"
    );
}

#[test]
fn too_few_blocks_decide_nothing_and_name_no_winner() {
    let arena = Arena::new();
    let few = standings(
        &arena,
        "--game texas_holdem --game liars_dice --agent bot:house --agent bot:random --blocks 2 --seed 1",
    );
    assert_eq!(column(&few["pairs"], "verdict"), ["undecided"; 2]);
    assert_eq!(column(&few["overall"], "provisional"), [true, true]);
    for sentence in ["too few blocks", "no winner is proven"] {
        assert!(findings(&few).contains(sentence), "{few}");
    }
    assert_eq!(column(&arena.json("list tournaments"), "winner"), [Value::Null]);
}

#[test]
fn two_copies_of_a_bot_tie() {
    let found = standings(
        &Arena::new(),
        "--game texas_holdem --game liars_dice --agent one=bot:house --agent two=bot:house \
         --margin texas_holdem=50 --margin liars_dice=0.2 --seed 1",
    );
    assert_eq!(column(&found["pairs"], "verdict"), ["equal"; 2]);
    assert_eq!(column(&found["overall"], "place"), [1, 1]);
    assert!(findings(&found).contains(" tie."), "{found}");
}

#[test]
fn a_table_follows_its_verdicts() {
    let field = "--agent bot:turtle --agent bot:professor --agent bot:shark --agent bot:random";
    let found = standings(&Arena::new(), &format!("--game monopoly --seed 1 {field}"));
    let order = column(&found["games"]["monopoly"], "agent");
    assert_eq!(order, ["bot:shark", "bot:professor", "bot:turtle", "bot:random"]);
    assert_eq!(column(&found["pairs"], "verdict"), ["b", "b", "a", "b", "a", "a"]);
}

#[test]
fn a_wide_margin_makes_a_small_lead_equal() {
    let found = standings(
        &Arena::new(),
        &format!("{POKER} --agent bot:grinder --agent bot:rock --margin texas_holdem=200"),
    );
    assert_eq!(found["pairs"][0]["verdict"], "equal");
}

#[test]
fn a_gauntlet_plays_and_judges_only_its_challenger() {
    let arena = Arena::new();
    let found = standings(&arena, "--game texas_holdem --gauntlet bot:house --seed 1");
    assert_eq!(
        column(&found["pairs"], "verdict"),
        ["b", "a", "a", "a", "a", "a", "a"],
        "house beats all"
    );
    assert_eq!(found["overall"][0]["matches"], found["matches"]);
    arena.refuses("tournament --gauntlet bot:rock", 2, "bot:rock has nobody to play at monopoly");
    arena.refuses("tournament --gauntlet mine", 2, "is not among bot:random, bot:house");
}

#[test]
fn house_beats_every_monopoly_bot_and_wins_two_in_five_against_the_personalities() {
    let arena = Arena::new();
    let found = standings(&arena, "--game monopoly --game clawpoly --gauntlet bot:house --seed 1");
    assert_eq!(column(&found["pairs"], "verdict"), [["b", "a", "a", "a", "a"]; 2].concat());
    let field = "--agent bot:house --agent bot:shark --agent bot:hustler --agent bot:professor";
    let found = standings(&arena, &format!("--game monopoly --seed 1 --blocks 600 {field}"));
    let house = &found["games"]["monopoly"][0];
    assert!(
        house["score"].as_f64() > Some(0.4) && house["mean_place"]["value"].as_f64() < Some(2.3),
        "{house}"
    );
    assert_eq!(house["by_seat"].as_array().unwrap().len(), 4);
}

#[test]
fn weights_move_only_the_overall_ranking() {
    let arena = Arena::new();
    let line = "--game texas_holdem --game monopoly --agent bot:house --agent bot:random \
        --blocks 12 --seed 1 --set monopoly.max_turns=1";
    let [even, tilted] =
        ["", "--weight texas_holdem=9"].map(|flag| standings(&arena, &format!("{line} {flag}")));
    assert_eq!(even["games"], tilted["games"]);
    assert!(tilted["overall"][0]["rating"].as_f64() > even["overall"][0]["rating"].as_f64());
}

#[test]
fn luck_is_taken_out_of_leads_and_the_raw_figure_stands_beside_them() {
    let arena = Arena::new();
    let line = format!("{POKER} --agent bot:house --agent bot:shover --blocks 200");
    let [usual, all_in_only] =
        ["", "--all-in-equity"].map(|flag| standings(&arena, &format!("{line} {flag}")));
    for found in [&usual, &all_in_only] {
        let row = &found["games"]["texas_holdem"][0];
        let figure = &row["without_luck"];
        let [low, high, raw_low, raw_high] =
            [&figure["low"], &figure["high"], &row["score_low"], &row["score_high"]]
                .map(|end| end.as_f64().unwrap());
        assert!(
            high - low < 0.6 * (raw_high - raw_low) && raw_low < high && low < raw_high,
            "{row}"
        );
        let pair = &found["pairs"][0];
        let differs =
            |a: &Value, b: &Value| (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() > 1e-3;
        assert!(!differs(&pair["lead"]["value"], &figure["value"]), "{pair}");
        assert!(!differs(&pair["raw_lead"], &row["score"]), "{pair}");
    }
    assert_eq!(usual["pairs"][0]["raw_lead"], all_in_only["pairs"][0]["raw_lead"]);
    assert_ne!(usual["pairs"][0]["lead"], all_in_only["pairs"][0]["lead"]);
    arena.refuses(
        "tournament --game monopoly --all-in-equity",
        2,
        "none of these games has the setting all_in_equity",
    );
}

#[test]
fn whoever_could_remember_a_deal_gets_fresh_ones_unless_trusted() {
    let deals = |flags: &str| {
        let arena = Arena::new();
        let agent = arena.actor("plays");
        standings(
            &arena,
            &format!(
                "--game texas_holdem --set texas_holdem.max_hands=1 --blocks 2 \
                 --timeout 30s --agent {agent} --agent bot:rock {flags}"
            ),
        );
        distinct(&column(&arena.json("list matches"), "seed"))
    };
    assert_eq!(
        ["", "--fresh-deals", "--persistent plays", "--persistent plays --trusted plays"]
            .map(deals),
        [2, 4, 4, 2]
    );
}

#[test]
fn fifty_agents_get_a_balanced_schedule() {
    let agents: String = (0..50).map(|number| format!(" --agent a{number}=bot:random")).collect();
    let found = standings(
        &Arena::new(),
        &format!("--game clawpoly --set clawpoly.max_turns=4 --blocks 1{agents}"),
    );
    let matches: Vec<_> =
        column(&found["overall"], "matches").iter().filter_map(Value::as_u64).collect();
    assert!(
        found["matches"].as_u64() < Some(1200)
            && matches.iter().max().unwrap() - matches.iter().min().unwrap() <= 8
    );
    assert!(column(&found["pairs"], "blocks").iter().all(|blocks| blocks != 0));
}

#[test]
fn no_interval_reaches_beyond_all_the_wins() {
    let line = "tournament --game liars_dice --agent bot:house --agent bot:hopeful --seed 1";
    let lead = Arena::new().json(line)["pairs"][0]["lead"].take();
    assert!(lead["value"].as_f64() < Some(1.0) && lead["high"] == 1.0, "{lead}");
}
