//! `tournament`.

mod growing;
mod keeping;
mod limits;
mod verdicts;
mod versions;
mod withdrawals;

use serde_json::json;

use super::*;

/// The standings without the id, which differs from run to run.
fn standings(arena: &Arena, line: &str) -> Value {
    let mut standings = arena.json(&format!("tournament {line}"));
    standings["tournament_id"].take();
    standings
}

fn findings(standings: &Value) -> String {
    standings["findings"].to_string()
}

fn id_of(standings: &Value) -> &str {
    standings["tournament_id"].as_str().unwrap()
}

#[test]
fn by_default_every_bot_plays_every_game_that_has_it_and_house_leads() {
    let arena = Arena::new();
    let standings = arena.json("tournament --blocks 6 --seed 1");
    assert_eq!(standings["matches"], 6 * (10 * 2 + 15 * 4 + 15 * 4 + 6 * 2));
    assert_eq!(arena.json("list matches").as_array().unwrap().len(), standings["matches"]);
    for (game, bots) in [("texas_holdem", 5), ("monopoly", 6), ("clawpoly", 6), ("liars_dice", 4)] {
        let agents = column(&standings["games"][game], "agent");
        assert_eq!((&agents[0], agents.len()), (&json!("bot:house"), bots));
    }
    assert_eq!(column(&standings["overall"], "agent"), ["bot:house", "bot:random"]);
    assert_eq!(column(&standings["overall"], "faults"), [0; 2]);
    assert_eq!(column(&arena.json("list tournaments"), "finished"), [true]);
}

#[test]
fn the_seed_decides_the_result_whatever_the_jobs() {
    let arena = Arena::new();
    let line = format!(
        "--agent {} --agent bot:house --agent bot:random --blocks 2 --timeout 30s --set \
         monopoly.max_turns=20 --set clawpoly.max_turns=20",
        arena.actor("plays")
    );
    let one = standings(&arena, &format!("{line} --seed 5 --jobs 1"));
    assert_eq!(standings(&arena, &format!("{line} --seed 5 --jobs 3")), one);
    let bots = |flags: &str| standings(&arena, &format!("--blocks 3 {flags}"))["games"].take();
    assert_eq!(bots("--seed 5 --jobs 1"), bots("--seed 5 --jobs 7"));
    assert_ne!(bots("--seed 5"), bots("--seed 6"));
}

#[test]
fn scores_are_what_the_stored_matches_add_up_to() {
    let arena = Arena::new();
    let standings = standings(
        &arena,
        "--game texas_holdem --game clawpoly --agent bot:house --agent bot:random --blocks 6",
    );
    let matches = arena.json("list matches");
    let seats_of = |game: &str| -> Vec<Value> {
        let played = matches.as_array().unwrap().iter().filter(|played| played["game"] == game);
        played
            .flat_map(|played| played["seats"].as_array().unwrap())
            .filter(|seat| seat["agent"] == "bot:house")
            .cloned()
            .collect()
    };
    let score = |game: &str| {
        let rows = standings["games"][game].as_array().unwrap();
        assert_eq!(rows.len(), 2, "fillers appear in no standings");
        rows.iter().find(|row| row["agent"] == "bot:house").unwrap()["score"].as_f64().unwrap()
    };
    let chips: i64 =
        seats_of("texas_holdem").iter().map(|seat| seat["payoff"].as_i64().unwrap()).sum();
    assert!((score("texas_holdem") - chips as f64 / 100.0 / 12.0).abs() < 1e-9);
    let wins = seats_of("clawpoly").iter().filter(|seat| seat["rank"] == 1).count();
    assert!((score("clawpoly") - wins as f64 / 24.0).abs() < 1e-9);
}

#[test]
fn each_block_has_its_own_deal_and_two_copies_of_a_bot_net_nothing() {
    let arena = Arena::new();
    let standings =
        standings(&arena, "--game texas_holdem --agent bot:house --agent bot:house --blocks 5");
    assert_eq!(column(&standings["games"]["texas_holdem"], "score"), [0.0, 0.0]);
    assert_eq!(column(&standings["overall"], "agent"), ["bot:house", "bot:house #2"]);
    assert_eq!(column(&standings["overall"], "score"), [0.5, 0.5]);
    assert_eq!(column(&standings["overall"], "place"), [1, 1]);
    let matches = arena.json("list matches");
    assert_eq!(
        (column(&matches, "turns"), distinct(&column(&matches, "seed"))),
        (vec![json!(100); 10], 5)
    );
}

const FILE: &str = "blocks = 2\nseed = 9\nagents = ['a=bot:house', { name = 'b', agent = \
    'bot:random' }]\n[[games]]\nname = 'texas_holdem'\nseats = 3\nconfig = { max_hands = 7 \
    }\n[[games]]\nname = 'clawpoly'\n";

#[test]
fn a_file_means_the_same_as_flags_however_it_is_saved() {
    let arena = Arena::new();
    let flags = "--blocks 2 --seed 9 --agent a=bot:house --agent b=bot:random --game \
        texas_holdem --game clawpoly --seats texas_holdem=3 --set texas_holdem.max_hands=7";
    let expected = standings(&arena, flags);
    let windows = format!("\u{feff}{}", FILE.replace('\n', "\r\n\r\n"));
    let shouted = FILE.to_uppercase().replace("'A=", "'a=").replace("'B'", "'b'");
    for text in [FILE, &windows, &shouted] {
        assert_eq!(standings(&arena, &arena.write("t.toml", text)), expected, "{text}");
    }
    let narrowed = standings(
        &arena,
        &format!(
            "{} --game texas_holdem --blocks 1 --agent bot:caller",
            arena.write("t.toml", FILE)
        ),
    );
    assert_eq!((&narrowed["matches"], column(&narrowed["overall"], "agent").len()), (&json!(3), 3));
}

#[test]
fn the_example_file_runs() {
    let standings =
        Arena::new().json("tournament examples/tournament.toml --blocks 1 --timeout 30s");
    assert_eq!(
        (&standings["matches"], column(&standings["overall"], "faults")),
        (&json!(7), vec![json!(0); 3])
    );
}

#[test]
fn what_cannot_be_played_is_refused_before_any_match_with_its_line() {
    let arena = Arena::new();
    for (from, to, reason) in [
        ("blocks = 2", "blocks = 0", "t.toml, line 1: blocks must be from 1"),
        (
            "blocks = 2",
            "blocs = 2",
            "unknown field `blocs`, expected one of `games`, `agents`, `trusted`",
        ),
        ("blocks = 2", "blocks = 2\nBlocks = 3", "unknown field `Blocks`"),
        ("seed = 9", "seed = -9", "a seed is a whole number"),
        ("seed = 9", "seed = ", "line 2"),
        ("seed = 9", "until = 'soon'", "\"soon\" is not a time"),
        ("seed = 9", "until = 2020-01-01T00:00:00Z", "line 2: 2020-01-01T00:00:00.000Z has passed"),
        ("seed = 9", "max_matches = 0", "line 2: the limit of matches"),
        ("seed = 9", "gauntlet = 'c'", "line 2: the gauntlet's \"c\" is not among a, b"),
        ("bot:house", "remote:ann", "line 3: remote:ann plays only on a server"),
        ("seats = 3", "weight = 0", "line 4: the weight of texas_holdem must be"),
        ("'clawpoly'", "'clawpoly'\nmargin = 3", "line 8: the margin of clawpoly must be a share"),
        ("seed = 9", "timeout = 2", r#"a time in quotes, such as "2s""#),
        (FILE, "\n", "t.toml: it sets nothing"),
        ("bot:house", "bot:shark", r#"line 3: texas_holdem has no bot "shark""#),
        ("name = 'b'", "name = 'a'", r#"line 3: two agents are called "a""#),
        ("seats = 3", "seets = 3", "line 6"),
        ("max_hands", "hands", "line 4: texas_holdem config: unknown key hands; the keys are"),
        ("'clawpoly'", "'chess'", r#"line 8: there is no game "chess""#),
        ("'clawpoly'", "'clawpoly'\nseats = 2", "line 8: clawpoly seats 4, not 2"),
        ("'clawpoly'", "'texas_holdem'", "line 8: texas_holdem is listed twice"),
    ] {
        arena.refuses(
            &format!("tournament {}", arena.write("t.toml", FILE.replace(from, to))),
            2,
            reason,
        );
    }
    arena.refuses(
        &format!("tournament {}", arena.write("t.toml", b"\xff\xfeb\0")),
        1,
        "save it as UTF-8",
    );
    arena.refuses(
        "tournament --game clawpoly --set monopoly.max_turns=5",
        2,
        "its games are clawpoly",
    );
    arena.refuses("tournament --set max_turns=5", 2, "GAME.KEY=VALUE");
    arena.refuses("tournament --agent bot:house --persistent mine", 2, "the agents are bot:house");
    arena.refuses("tournament --jobs 0", 2, "--jobs");
    assert_eq!(arena.json("list tournaments"), json!([]));
}
