//! What a model is reminded of, and prompts of the user's own.

use super::*;

/// Checks or calls. `chatty` also talks at each move, and `m` writes a note at its first.
fn passive(request: &Request) -> Reply {
    let [_, user] = prompt(request);
    let action = if user.contains("\ncheck\n") { "check" } else { "call" };
    let is_chatty = request.body["model"] == "chatty";
    let say = if is_chatty { "blah" } else { "" };
    let notes = if is_chatty || user.contains("Your notes") { "" } else { "p1 is\ntame" };
    saying(request, &json!({"action": action, "say": say, "notes": notes}).to_string())
}

/// The two parts of the last prompt that `m` gets in ten hands against `chatty`.
fn last_prompt(settings: &str) -> [String; 2] {
    let stub = Stub::new(passive);
    let agents = format!("'llm:openai/m?{settings}' llm:openai/chatty");
    let line = format!("play texas_holdem {agents} --set format=cash --set max_hands=10 --seed 1");
    json(&Arena::new(), &stub, &line);
    let (own, others): (Vec<_>, _) =
        stub.requests().into_iter().partition(|it| it.body["model"] == "m");
    assert!(others.iter().all(|request| !prompt(request)[1].contains("tame")));
    prompt(own.last().unwrap())
}

fn part<'a>(user: &'a str, heading: &str) -> Vec<&'a str> {
    let after = user.split_once(&format!("{heading}:\n")).unwrap().1;
    after.lines().take_while(|line| !line.is_empty()).collect()
}

#[test]
fn it_keeps_notes_and_is_told_of_habits_and_earlier_showdowns() {
    let [_, user] = last_prompt("");
    assert_eq!(part(&user, "Your notes"), [r#""p1 is\ntame""#]);
    assert_eq!(part(&user, "Counts so far")[1], "p1: big_blind 5, call 5, check 34, small_blind 5");
    let earlier = part(&user, "Earlier");
    assert!(earlier.len() == 5 && earlier.iter().all(|line| line.contains("shows")), "{user}");
}

#[test]
fn talk_takes_no_room_from_play() {
    for (settings, events) in [("", 20), ("history=50", 50)] {
        let [_, user] = last_prompt(settings);
        let (talk, play): (Vec<&str>, Vec<_>) =
            part(&user, "Recently").into_iter().partition(|line| line.contains("says"));
        assert_eq!((talk.len(), play.len()), (3, events), "{user}");
    }
}

#[test]
fn both_parts_of_the_prompt_can_be_replaced() {
    let [system, user] = last_prompt("system_prompt=Win at {game}.&turn_prompt=Pick:\n{moves}\n");
    assert_eq!(system, "Win at No-Limit Texas Hold'em.");
    assert!(user.starts_with("Pick:\ncheck\n") && !user.contains("Your cards"), "{user}");
}

#[test]
fn monopolys_view_has_the_whole_board_with_groups_and_prices() {
    let stub = Stub::new(plays);
    json(&Arena::new(), &stub, "play monopoly llm:openai/m bot:house --set max_turns=6 --seed 1");
    let [_, user] = prompt(&stub.requests()[0]);
    assert!((0..40).all(|space| user.contains(&format!("#{space} "))), "{user}");
    assert!(user.contains("dark_blue, 2 deeds: #37 Park Place ($350, unsold)"), "{user}");
}
