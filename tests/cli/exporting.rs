//! `export`.

use serde_json::json;

use super::stub::Stub;
use super::*;

/// Plays a tournament of a model, a program and a bot, and returns its standings.
fn play_tournament(arena: &Arena, stub: &Stub) -> Value {
    let mut command = arena.command(
        "tournament --blocks 1 --seed 1 --timeout 30s --json --set texas_holdem.max_hands=3 \
         --set monopoly.max_turns=12 --set clawpoly.max_turns=8 --agent bot:house \
         --agent 'm=llm:openai/m?input_price=1&output_price=20' --agent 'mine=cmd:python3 examples/bot.py'",
    );
    models::aim(&mut command, stub);
    Run::of(command).stdout.parse().unwrap()
}

fn export(arena: &Arena, source: &Value) -> Vec<Value> {
    arena.stdout(&format!("export {source} --decisions {}", arena.quoted("d.jsonl")));
    arena.read("d.jsonl").lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn every_decision_of_a_tournament_has_a_line_with_what_its_seat_saw() {
    let arena = Arena::new();
    let stub = Stub::new(models::plays);
    let standings = play_tournament(&arena, &stub);
    let all = export(&arena, &standings["tournament_id"]);
    assert_eq!(standings["matches"], distinct(&column(&json!(all), "match_id")));
    assert!(
        all.iter()
            .all(|line| column(&line["legal_actions"], "type").contains(&line["action"]["type"]))
    );

    let calls: Vec<_> = all.iter().filter(|line| line["prompt"] != "").collect();
    let mut exported: Vec<_> =
        calls.iter().map(|line| json!([line["system"], line["prompt"]]).to_string()).collect();
    let mut sent: Vec<_> =
        stub.requests().iter().map(|it| json!(models::prompt(it)).to_string()).collect();
    exported.sort();
    sent.sort();
    assert!(exported == sent);
    assert!(
        calls
            .iter()
            .all(|line| line["agent"] == "m" && line["usd"] == 0.002 && line["say"] == "a word")
    );

    let hand = calls.iter().find(|line| line["game"] == "texas_holdem").unwrap();
    assert_eq!(hand["state"]["your_player_id"], hand["seat"]);
    let record = arena.json(&format!("replay {}", hand["match_id"]));
    let moves = record["log"].as_array().unwrap().iter().filter(|line| line["kind"] == "action");
    let of_match = export(&arena, &hand["match_id"]);
    assert!(moves.map(|line| &line["action"]).eq(of_match.iter().map(|line| &line["action"])));
    let seat: usize = hand["seat"].as_str().unwrap()[1..].parse().unwrap();
    assert_eq!(hand["outcome"]["payoff"], record["result"]["standings"][seat]["payoff"]);
}

#[test]
fn the_hands_of_a_tournament_make_one_file_that_plays_again() {
    let arena = Arena::new();
    let line =
        "tournament --agent bot:house --agent bot:random --blocks 2 --set texas_holdem.max_hands=5";
    let hands = arena.stdout(&format!("holdem export {}", arena.json(line)["tournament_id"]));
    let played = arena.stdout(&format!("holdem replay {}", arena.write("hands.phhs", hands)));
    assert!(played.lines().count() == 20 && played.contains("hand 20:"), "{played}");
}

#[test]
fn an_unknown_source_leaves_the_file_as_it_was() {
    let arena = Arena::new();
    let file = arena.write("d.jsonl", "kept");
    arena.refuses(
        &format!("export 00000000-0000-0000-0000-000000000000 --decisions {file}"),
        1,
        "there is no match",
    );
    arena.refuses(&format!("export {file} --decisions {file}"), 2, "would overwrite the record");
    assert_eq!(arena.read("d.jsonl"), "kept");
}

#[test]
#[ignore = "needs pandas and duckdb"]
fn pandas_and_duckdb_read_it_as_it_is() {
    let arena = Arena::new();
    let standings = play_tournament(&arena, &Stub::new(models::plays));
    let count = export(&arena, &standings["tournament_id"]).len();
    arena.shell(&format!(
        r#"python3 -c "if True:
            import duckdb, pandas
            assert len(pandas.read_json('d.jsonl', lines=True)) == {count}
            rows = duckdb.sql('SELECT outcome.payoff, action.type, state, prompt FROM \"d.jsonl\"')
            assert len(rows.fetchall()) == {count}""#
    ));
}
