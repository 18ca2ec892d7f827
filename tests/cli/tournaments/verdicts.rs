//! Stopping, verdicts and the figures behind them.

use super::*;

const POKER: &str = "--game texas_holdem --set texas_holdem.max_hands=20 --seed 1";

fn findings(standings: &Value) -> String {
    standings["findings"].to_string()
}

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
    assert!(blocks[0] == 106 && blocks[5].as_u64() > Some(200), "{blocks:?}");
    assert!(findings(&found).contains("bot:grinder beats bot:caller by"));
    assert_eq!(
        arena.json("list tournaments")[0]["matches"],
        arena.json("list matches").as_array().unwrap().len()
    );
    assert_eq!(standings(&arena, &format!("{line} --jobs 5")), found);
}

#[test]
fn too_few_blocks_decide_nothing_however_clear_the_lead() {
    let arena = Arena::new();
    let line = format!("{POKER} --agent bot:house --agent bot:caller --blocks");
    let few = standings(&arena, &format!("{line} 99"));
    assert!(few["pairs"][0]["lead"]["low"].as_f64() > Some(0.0));
    assert_eq!(
        (&few["pairs"][0]["verdict"], &few["more_matches"]),
        (&json!("undecided"), &json!(2))
    );
    assert_eq!(column(&few["overall"], "provisional"), [true, true]);
    assert!(findings(&few).contains("too few blocks"));
    assert_eq!(standings(&arena, &format!("{line} 100"))["pairs"][0]["verdict"], "a");
}

#[test]
fn a_limit_says_how_much_more_is_needed_and_can_be_raised() {
    let arena = Arena::new();
    let line = format!("tournament {POKER} --agent bot:grinder --agent bot:maniac");
    let cut = arena.json(&format!("{line} --max-matches 221"));
    let whole = arena.json(&line);
    assert_eq!((&cut["ending"], &cut["matches"]), (&json!("max_matches"), &json!(220)));
    assert!(
        cut["more_matches"].as_u64() > Some(0)
            && findings(&cut).contains("more matches would decide it")
    );
    let resumed = arena.json(&format!("tournament --resume {} --max-matches 50000", id_of(&cut)));
    assert_eq!((&resumed["pairs"], &resumed["games"]), (&whole["pairs"], &whole["games"]));

    let endless = arena.json(&format!(
        "tournament {POKER} --agent bot:caller --agent bot:random --blocks 1000000 --until 300ms"
    ));
    assert_eq!(endless["ending"], "until");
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
fn all_in_equity_adds_a_tighter_figure_and_changes_no_other() {
    let arena = Arena::new();
    let line = format!("{POKER} --agent bot:house --agent bot:shover --blocks 200");
    let [plain, mut adjusted] = ["", "--all-in-equity"].map(|flag| {
        standings(&arena, &format!("{line} {flag}"))["games"]["texas_holdem"][0].take()
    });
    let figure = adjusted.as_object_mut().unwrap().shift_remove("without_luck").unwrap();
    assert_eq!(plain, adjusted);
    let [low, high, raw_low, raw_high] =
        [&figure["low"], &figure["high"], &plain["score_low"], &plain["score_high"]]
            .map(|end| end.as_f64().unwrap());
    assert!(
        high - low < 0.6 * (raw_high - raw_low) && raw_low < high && low < raw_high,
        "{figure} {plain}"
    );
    arena.refuses(
        "tournament --game monopoly --all-in-equity",
        2,
        "none of these games has all-in equity",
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
    let line = "tournament --game liars_dice --agent bot:house --agent bot:honest --seed 1";
    let lead = Arena::new().json(line)["pairs"][0]["lead"].take();
    assert!(lead["value"].as_f64() < Some(1.0) && lead["high"] == 1.0, "{lead}");
}
