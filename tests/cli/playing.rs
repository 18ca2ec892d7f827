//! `games` and `play`.

use serde_json::json;

use super::*;

#[test]
fn the_published_schemas_are_current() {
    let publish = |path: String, schema: &Value| {
        let path = Path::new(ROOT).join("schemas").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        expect_test::expect_file![path].assert_eq(&format!("{schema:#}\n"));
    };
    let games = Arena::new().json("games");
    assert_eq!(column(&games, "name"), ["texas_holdem", "monopoly", "clawpoly", "liars_dice"]);
    for game in games.as_array().unwrap() {
        for (kind, schema) in game["schemas"].as_object().unwrap() {
            publish(format!("games/{}/{kind}.schema.json", game["name"].as_str().unwrap()), schema);
        }
    }
    publish("client_message.schema.json".into(), arena_protocol::ClientMessage::schema().json());
    let server = arena_protocol::Schema::sending::<arena_protocol::ServerMessage>();
    publish("server_message.schema.json".into(), server.json());
    for (name, schema) in arena_plugins::schemas() {
        publish(format!("plugin/{name}.schema.json"), schema.json());
    }
}

#[test]
fn the_example_bot_plays_every_game_without_a_fault() {
    let arena = Arena::new();
    for game in ["texas_holdem", "monopoly", "clawpoly", "liars_dice"] {
        let result = arena.json(&format!(
            "play {game} 'mine=cmd:python3 examples/bot.py' bot:random --seats 4 --timeout 30s"
        ));
        assert_eq!(column(&result["seats"], "agent"), ["mine", "bot:random", "filler", "filler"]);
        assert_eq!(column(&result["seats"], "faults"), [0; 4]);
        assert_eq!(
            column(&result["seats"], "payoff").iter().filter_map(Value::as_i64).sum::<i64>(),
            0
        );
    }
}

#[test]
fn a_seed_repeats_a_match_and_no_seed_does_not() {
    let arena = Arena::new();
    let story = |seed: &str| {
        let text = arena.stdout(&format!(
            "play monopoly {} bot:hustler --set max_turns=30 --timeout 30s {seed}",
            arena.actor("plays")
        ));
        let (story, ids) = text.split_once("\nMatch ").unwrap();
        (story.to_owned(), ids.split_once("Seed ").unwrap().1.trim().to_owned())
    };
    let (first, seed) = story("");
    assert_eq!(story(&format!("--seed {seed}")).0, first);
    assert_ne!(story("").0, first);
}

#[test]
fn the_play_by_play_reads_well() {
    let text = Arena::new()
        .stdout("play texas_holdem ann=bot:house bob=bot:caller --set max_hands=1 --seed 4");
    expect_test::expect![[r#"
        Hand 1, blinds 100/200, button ann: ann 10000, bob 10000
        ann posts the small blind, 100
        bob posts the big blind, 200
        ann is dealt 8d Td
        bob is dealt 9d 7h
        ann makes it 480
        bob calls 280
        The flop is As 9s 2c
        bob checks
        ann checks
        The turn is Ts
        bob checks
        ann makes it 480
        bob calls 480
        The river is 4s
        bob checks
        ann checks
        ann shows 8d Td (One Pair); bob shows 9d 7h (One Pair); ann wins the pot of 1920
        ann wins the match after hand 1

          Rank  Seat  Agent  Payoff  Faults
             1  p0    ann      +960       0
             2  p1    bob      -960       0

    "#]]
    .assert_eq(text.split_once("Match ").unwrap().0);
}

#[test]
fn holdem_settings_default_by_format() {
    let arena = Arena::new();
    let config = |settings: &str| {
        let played = arena.json(&format!("play TEXAS_HOLDEM bot:caller Bot:Caller {settings}"));
        let config = &arena.json(&format!("replay {}", id(&played)))["config"];
        json!(["small_blind", "big_blind", "starting_chips", "max_hands"].map(|key| &config[key]))
    };
    assert_eq!(config(""), json!([100, 200, 10_000, 10]));
    assert_eq!(config("--set format=cash"), json!([50, 100, 10_000, 10]));
    assert_eq!(config("--set big_blind=20.0 --set max_hands=2"), json!([10, 20, 10_000, 2]));
}

#[test]
fn wrong_usage_names_the_place_and_the_choices() {
    let arena = Arena::new();
    let holdem = "play texas_holdem bot:house bot:house";
    for (line, reason) in [
        (
            "play chess bot:house",
            r#"no game "chess"; the games are texas_holdem, monopoly, clawpoly, liars_dice"#,
        ),
        (
            "play texas_holdem bot:shark bot:house",
            r#"no bot "shark"; its bots are random, house, caller"#,
        ),
        ("play texas_holdem house bot:house", "write bot:NAME, cmd:COMMAND"),
        ("play clawpoly bot:house bot:house", "clawpoly seats 4, not 2; add agents, or --seats 4"),
        (&format!("{holdem} --seats 10"), "texas_holdem seats 2 to 9, not 10"),
        (
            &format!("{holdem} --set hands=3"),
            "unknown key hands; the keys are format, small_blind, big_blind, ante",
        ),
        (
            &format!("{holdem} --set format=limit"),
            r#"format: "limit" is not one of tournament, cash"#,
        ),
        (&format!("{holdem} --set max_hands=0"), "max_hands: 0 is less than the minimum of 1"),
        (&format!("{holdem} --set ante=2.5"), "ante: 2.5 is not"),
        (
            &format!("{holdem} --set small_blind=9 --set big_blind=8"),
            "small_blind 9 is more than big_blind 8",
        ),
        (&format!("{holdem} --set ante"), "KEY=VALUE"),
        (&format!("{holdem} --timeout 2"), "not a time such as 500ms"),
        (
            "play monopoly bot:house --seats 8 --set opening_deeds=4",
            "opening_deeds can be 3 at most",
        ),
        (
            "play monopoly bot:house --seats 4 --set edition=clawpoly",
            r#"edition: "classic" was expected"#,
        ),
    ] {
        arena.refuses(line, 2, reason);
    }
    assert_eq!(arena.json("list matches"), json!([]));
}

#[test]
fn a_newcomers_mistakes_are_told_what_to_do_next() {
    let arena = Arena::new();
    arena.refuses("tournament texas_holdem", 2, "write --game texas_holdem");
    arena.refuses("tournament --resume 123", 2, "`arena list tournaments`");
    arena.refuses("replay 01a2b1f1-efd9", 1, "`arena list matches`");
    arena.refuses("play texas_holdem cmd:python3 bot.py bot:house", 2, "Put quotes around");
    let nowhere = stub::nowhere();
    arena.refuses(&format!("tournament --server {nowhere}"), 1, &format!("running at {nowhere}?"));
}

#[test]
fn the_help_of_every_command_has_an_example_and_is_plain() {
    let arena = Arena::new();
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        let help = arena.stdout(&format!("{command} --help"));
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        // The one-line requests to a server share their command's examples.
        let is_whole = help.contains("<URL> <COMMAND>");
        let within: Vec<_> = names.filter(|name| *name != "help" && !is_whole).collect();
        assert!(
            !within.is_empty()
                || help.contains(&format!("arena{command} ")) && help.contains("Example"),
            "{command}"
        );
        assert!(!help.contains('\x1b'));
        commands.extend(within.iter().map(|name| format!("{command} {name}")));
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let arena = Arena::new();
    let script = arena.write("script", arena.stdout("completions bash"));
    let complete = |words: &str| {
        let ask = format!(
            "source {script}; COMP_WORDS=(arena {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _arena arena ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        let mut bash = Command::new("bash");
        bash.args(["-c", &ask]);
        Run::of(bash).stdout
    };
    assert_eq!(["tour", "holdem replay --js"].map(complete), ["tournament\n", "--json\n"]);
}
