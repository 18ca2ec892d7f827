//! What limits allow, and what is done within them.

use super::*;

#[test]
fn a_limit_is_never_passed_and_what_it_cannot_do_is_said_first() {
    let arena = Arena::new();
    for most in [10, 100] {
        let run = arena.run(&format!("tournament --max-matches {most} --json"));
        assert!(run.stderr.starts_with(&format!("In {most} matches not every pair can meet")));
        let found: Value = run.stdout.parse().unwrap();
        assert!(found["ending"] == "max_matches" && found["matches"] == most, "{found}");
    }
    assert_eq!(arena.json("list matches").as_array().unwrap().len(), 110);
    let run = arena.run("tournament --game liars_dice --blocks 3");
    assert!(run.stderr.contains("or more, and this gives 3."), "{}", run.stderr);
}

#[test]
fn a_limit_says_how_much_more_is_needed_and_can_be_raised() {
    let arena = Arena::new();
    let poker = "tournament --game texas_holdem --set texas_holdem.max_hands=20 --seed 1";
    let line = format!("{poker} --agent bot:grinder --agent bot:maniac");
    let cut = arena.json(&format!("{line} --max-matches 61"));
    let whole = arena.json(&line);
    assert_eq!((&cut["ending"], &cut["matches"]), (&json!("max_matches"), &json!(60)));
    assert!(
        cut["more_matches"].as_u64() > Some(0)
            && findings(&cut).contains("more matches would decide it")
    );
    let resumed = arena.json(&format!("tournament --resume {} --max-matches 50000", id_of(&cut)));
    assert_eq!((&resumed["pairs"], &resumed["games"]), (&whole["pairs"], &whole["games"]));

    let endless = arena.json(&format!(
        "{poker} --agent bot:caller --agent bot:random --blocks 1000000 --until 300ms"
    ));
    assert_eq!(endless["ending"], "until");
}

#[test]
fn like_agents_rest_while_unlike_ones_are_told_apart() {
    let bots = ["house", "hopeful", "random"];
    let agents: String =
        (0..9).map(|number| format!(" --agent {0}{number}=bot:{0}", bots[number % 3])).collect();
    let found =
        standings(&Arena::new(), &format!("--game liars_dice --seed 1 --max-matches 4000{agents}"));
    for pair in found["pairs"].as_array().unwrap() {
        let [a, b] =
            ["a", "b"].map(|key| pair[key].as_str().unwrap().trim_end_matches(char::is_numeric));
        assert_eq!(pair["verdict"] == "undecided", a == b, "{pair}");
    }
}

#[test]
fn a_slow_start_is_pointed_out_with_the_flag_that_avoids_it() {
    let arena = Arena::new();
    arena.write_bot("bot.py", "import time; time.sleep(0.2)");
    let line = "tournament --game liars_dice --blocks 2 --timeout 30s \
        --agent 'mine=cmd:python3 bot.py' --agent bot:house";
    assert!(arena.run_here(line).stderr.contains("`--persistent mine` keeps it running"));
    let kept = arena.run_here(&format!("{line} --persistent mine"));
    assert!(kept.code == 0 && !kept.stderr.contains("starting up"), "{}", kept.stderr);
}
