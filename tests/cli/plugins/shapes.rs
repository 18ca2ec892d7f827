//! Solo, cooperative, team, sealed and deterministic games, each with a true ranking that is known.

use super::*;

const FIELD: &str = "--agent bot:p30 --agent bot:p90 --agent bot:p60";

fn tournament(game: &str, arguments: &str) -> Value {
    Arena::new()
        .json(&format!("tournament {PLUGIN} --game {game} --seed 1 --timeout 60s {arguments}"))
}

#[track_caller]
fn assert_near(figure: &Value, truth: f64, within: f64) {
    assert!((figure.as_f64().unwrap() - truth).abs() < within, "{figure} is not about {truth}");
}

#[track_caller]
fn assert_ranked(standings: &Value, game: &str) {
    assert_eq!(standings["ending"], "decided");
    assert_eq!(column(&standings["games"][game], "agent"), ["bot:p90", "bot:p60", "bot:p30"]);
    assert_eq!(column(&standings["pairs"], "verdict"), ["b", "b", "a"]);
}

#[test]
fn solo_agents_are_compared_on_the_same_seeds_and_may_score_fractions() {
    let standings = tournament("solo", FIELD);
    assert_ranked(&standings, "solo");
    assert_near(&standings["games"]["solo"][0]["score"], 0.45, 0.06);

    let arena = Arena::new();
    let twins = arena.json(&format!(
        "tournament {PLUGIN} --game solo --agent bot:p60 --agent bot:p60 --blocks 20"
    ));
    assert_eq!(twins["pairs"][0]["lead"]["value"], 0.0);
    let matches = arena.json("list matches");
    assert_eq!(distinct(&column(&matches, "seed")), 20);
    assert!(column(&matches, "seats").iter().any(|seats| seats[0]["payoff"] == 0.5));
}

#[test]
fn cooperation_is_scored_by_self_play_and_by_cross_play() {
    assert_ranked(&tournament("together", FIELD), "together");
    let standings = tournament("together", "--agent bot:p90 --agent bot:p30 --blocks 150");
    let rows = &standings["games"]["together"];
    assert_near(&rows[0]["score"], 0.9, 0.06);
    assert_near(&rows[1]["score"], 0.3, 0.08);
    assert_near(&rows[0]["cross_play"]["value"], 0.6, 0.06);
    assert_near(&standings["pairs"][0]["together"], 0.6, 0.06);
}

#[test]
fn a_program_plays_with_a_copy_of_itself_and_cannot_talk_to_it() {
    let standings = tournament("together", &format!("--agent {SAYER} --agent bot:p30 --blocks 2"));
    let mine = &standings["games"]["together"][0];
    assert_eq!(
        [&mine["score"], &mine["matches"], &mine["faults"]],
        [&json!(1.0), &json!(6), &json!(0)]
    );
    let record = play(&Arena::new(), &format!("together {SAYER} {SAYER}"));
    assert_eq!(lines_of(&record, "talk"), [] as [Value; 0]);
    assert_eq!(record["result"]["teams"], json!([0, 0]));
}

#[test]
fn team_mates_change_and_only_opponents_are_compared() {
    assert_ranked(&tournament("teams", FIELD), "teams");
    // Against the same filler on each side, p90 wins 63% and loses 3%, unless the fillers decide it.
    let standings = tournament("teams", "--agent bot:p90 --agent bot:p30 --blocks 150");
    let pair = &standings["pairs"][0];
    assert_near(&pair["lead"]["value"], 0.53, 0.12);
    assert_near(&pair["blocks"], 100.0, 20.0);
    let roles = standings["games"]["teams"][0]["by_role"].as_object().unwrap();
    assert_eq!(roles.keys().collect::<Vec<_>>(), ["first", "second"]);
}

#[test]
fn only_a_team_hears_its_talk_and_its_secrets() {
    let record = play(&Arena::new(), &format!("teams {SAYER} {SAYER} {SAYER} {SAYER}"));
    let speakers = |seat: usize| {
        let heard: Value = record["stderr"][seat].as_str().unwrap().parse().unwrap();
        column(&heard["events"], "player")
    };
    assert_eq!([1, 2, 3].map(speakers), [vec![], vec![json!("p0"); 2], vec![json!("p1"); 2]]);
}

#[test]
fn an_agent_is_asked_for_a_sealed_move_before_a_bot_has_made_its_own() {
    let arena = Arena::new();
    for (seats, own_seat) in [(format!("bot:p90 {SAYER}"), 1), (format!("{SAYER} bot:p90"), 0)] {
        let record = play(&arena, &format!("sealed {seats}"));
        let asked: Value = record["stderr"][own_seat].as_str().unwrap().parse().unwrap();
        assert_eq!(asked["state"]["waiting"], json!([0, 1]));
        assert_eq!(column(&lines_of(&record, "action").into(), "seat"), ["p0", "p1"]);
    }
}

#[test]
fn copies_of_one_match_are_no_evidence_and_openings_make_new_ones() {
    let pair = "--agent bot:p90 --agent bot:p30";
    let copies = tournament("fixed", &format!("{pair} --set fixed.opening_moves=0"));
    assert_eq!([&copies["ending"], &copies["pairs"][0]["verdict"]], ["stalled", "undecided"]);
    assert_eq!(copies["pairs"][0]["blocks"], 1);
    assert_eq!(copies["game_info"][0]["copies"], copies["matches"].as_u64().unwrap() - 2);

    let varied = tournament("fixed", &format!("{pair} --set fixed.opening_moves=1 --blocks 200"));
    assert_eq!(varied["pairs"][0]["blocks"], 10, "there are ten openings");

    let chancy =
        tournament("fixed", "--agent bot:p90 --agent bot:random --set fixed.opening_moves=0");
    assert_eq!([&chancy["ending"], &chancy["pairs"][0]["verdict"]], ["decided", "a"]);
}
