//! Reading PHH files.

use arena_holdem::phh;

const SETUP: &str = "variant = 'NT'\nantes = [0, 0, 0]\nblinds_or_straddles = [1, 2, 0]\n\
                     min_bet = 2\nstarting_stacks = [100, 100, 100]\n";
const DEAL: &str = "d dh p1 AsAd, d dh p2 KsKd, d dh p3 ????";
const TO_SHOWDOWN: &str = "p3 cbr 100, p1 cc, p2 cc, d db 2c7d9h, d db Js, d db 3s";

fn file(actions: &str) -> String {
    format!("{SETUP}actions = {:?}\n", actions.split(", ").collect::<Vec<_>>())
}

fn play(text: &str) -> Result<phh::Played, String> {
    phh::read(text).map_err(|error| error.to_string())?.remove(0).played
}

/// The finishing stacks of a hand that is played in whole chips.
fn stacks(text: &str) -> Result<Vec<u64>, String> {
    let played = play(text)?;
    assert_eq!(played.unfinished, None);
    Ok(played.stacks.iter().map(|stack| stack.unwrap().to_string().parse().unwrap()).collect())
}

fn gains(text: &str) -> String {
    play(text).unwrap().gains.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn unknown_cards_may_be_shown_later_and_a_muck_loses() {
    let play = |ending: &str| stacks(&file(&format!("{DEAL}, {TO_SHOWDOWN}{ending}")));
    assert_eq!(play(""), Ok(vec![300, 0, 0]));
    assert_eq!(play(", p3 sm JhJd"), Ok(vec![0, 0, 300]));
    assert_eq!(play(", p1 sm, p2 sm -"), Ok(vec![0, 300, 0]));
}

#[test]
fn a_straddle_acts_last() {
    let text = file("p1 f, p2 cc, p3 cbr 12, p2 f").replace("[1, 2, 0]", "[1, 2, 4]");
    assert_eq!(stacks(&text), Ok(vec![99, 96, 105]));
}

#[test]
fn cents_are_exact_and_an_odd_cent_goes_left_of_the_button() {
    let cents =
        |actions| file(actions).replace("[1, 2, 0]", "[0.05, 0.1, 0]").replace("= 2", "= 0.1");
    assert_eq!(gains(&cents("p3 cbr 0.3, p1 f, p2 cbr 0.7, p3 f")), "-0.05 0.35 -0.3");
    let split =
        "d dh p2 AsKd, d dh p3 AhKc, p3 cbr 100, p1 f, p2 cc, d db 2c7d9h, d db Js, d db 3s";
    assert_eq!(gains(&cents(split)), "-0.05 0.03 0.02");
}

#[test]
fn a_late_post_is_live_and_does_not_move_the_action() {
    let text = file("p3 cc, p1 f, p2 cc, d db 2c7d9h, p2 cbr 2, p3 f");
    assert_eq!(stacks(&text.replace("[1, 2, 0]", "[1, 2, -2]")), Ok(vec![99, 103, 98]));
}

#[test]
fn without_stacks_an_all_in_shows_in_a_short_raise_or_in_turns_that_are_left_out() {
    let unknown = |actions: &str| file(&format!("{DEAL}, {actions}")).replace("100", "inf");
    let played = play(&unknown("p3 f, p1 f")).unwrap();
    assert_eq!(played.stacks, [None; 3]);
    let board = "d db 2c7d9h, d db Js, d db 3s";
    assert_eq!(gains(&unknown(&format!("p3 f, p1 cbr 50, p2 cc, {board}"))), "50 -50 0");
    let side_pot =
        "p3 cbr 10, p1 cbr 12, p2 cc, p3 cc, d db 2c7d9h, p2 cbr 5, p3 f, d db Js, d db 3s";
    assert_eq!(gains(&unknown(side_pot)), "24 -12 -12");
    assert!(play(&unknown("p1 f")).unwrap_err().contains("p3 is to act"));
}

#[test]
fn ten_may_play() {
    let folds: Vec<_> = (3..=10).chain([1]).map(|player| format!("p{player} f")).collect();
    let text = file(&folds.join(", ")).replace("0]", &format!("0{}]", ", 0".repeat(7)));
    let text = text.replace("100, 0, 0, 0, 0, 0, 0, 0]", &format!("100{}]", ", 100".repeat(7)));
    assert_eq!(gains(&text), "-1 1 0 0 0 0 0 0 0 0");
}

#[test]
fn an_unfinished_hand_says_why_and_what_is_in_the_pot() {
    for (actions, why, pot) in [
        ("p3 cc", "the actions end while p1 is still to act", "5"),
        ("p3 cbr 100, p1 cc, p2 f", "the actions end before the board is complete", "202"),
        (TO_SHOWDOWN, "the cards of the showdown are unknown", "300"),
    ] {
        let played = play(&file(actions)).unwrap();
        assert_eq!((played.unfinished.as_deref(), &*played.pot.to_string()), (Some(why), pot));
    }
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = file(&format!("{DEAL}, {TO_SHOWDOWN}"));
    let loose = format!("{DEAL}, # a comment, , {TO_SHOWDOWN} # the river").to_uppercase();
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n")),
        clean.replace("'NT'", "'nt'").replace("100", "100.0"),
        file(&loose.replace("2C7D9H", "2c  7d 9h")),
        format!("[first]\n{clean}"),
    ] {
        assert_eq!(stacks(&text), Ok(vec![300, 0, 0]), "{text}");
    }
}

#[test]
fn a_bad_hand_names_its_fault() {
    for (text, fault) in [
        (file("p1 cc"), r#"action 1, "p1 cc": p3 is to act"#),
        (file("p3 cbr 3"), "the minimum raise is to 4"),
        (file("p3 cbr 3.99"), "the minimum raise is to 4"),
        (file("p3 cbr 4.0000001"), "more than 6 decimal places"),
        (file("p3 cbr -4"), "-4 is not an amount"),
        (file("").replace("[1, 2, 0]", "[1, nan, 0]"), "NaN is not an amount"),
        (file("p3 bet 4"), "the forms are"),
        (file("d dh p4 AsAd"), "only 3 players"),
        (file("d dh p1 AsXd"), "is not a card"),
        (file("d dh p1 AsAd, d dh p2 AsKd"), "As is dealt twice"),
        (file("d dh p1 AsAd, p1 sm KsKd"), "not the cards that were dealt"),
        (file("p3 cc, d db 2c7d9h"), "p1 is still to act"),
        (file("p3 cc, p1 cc, p2 cc, d db 2c7d"), "the flop is 3 of the board's cards, not 2"),
        (file("p3 f, p1 f, d db 2c7d9h"), "the hand is over"),
        (file("").replace("'NT'", "'FT'"), r#"variant "FT" is not "NT""#),
        (file("").replace("[0, 0, 0]", "[0, 0]"), "antes: 2 amounts for 3 players"),
        (file("").replace("min_bet = 2\n", ""), "missing field `min_bet`"),
        (file("").replace("min_bet = 2", "min_bet = "), "line 4"),
        (String::new(), "there is no hand in it"),
    ] {
        let error = stacks(&text).unwrap_err();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_bad_hand_does_not_hide_the_others() {
    let hands = phh::read(&format!("[10]\n{}\n[9]\n{}", file("p1 f"), file("p3 f, p1 f"))).unwrap();
    let results: Vec<_> = hands.iter().map(|h| (&*h.name, h.played.is_ok())).collect();
    assert_eq!(results, [("10", false), ("9", true)]);
}

#[test]
#[ignore = "needs ../shared/hands"]
fn real_hands_come_out_as_recorded() {
    let mut half_chip_hands = Vec::new();
    for (name, count) in [("pluribus", 10_000), ("wsop", 11)] {
        let path = format!("{}/../../../../shared/hands/{name}.phhs", env!("CARGO_MANIFEST_DIR"));
        let hands = phh::read(&std::fs::read_to_string(path).unwrap()).unwrap();
        assert_eq!(hands.len(), count);
        for hand in hands {
            let mut expected = hand.recorded_stacks.unwrap();
            // The earlier of two winners, counting from the button's left, takes the odd chip.
            if let Some(first) = expected.iter().position(|stack| stack.fract() != 0.0) {
                expected[first] += 0.5;
                half_chip_hands.push(hand.name.clone());
            }
            let found =
                hand.played.unwrap().stacks.into_iter().map(|stack| stack.unwrap().to_f64());
            assert!(found.eq(expected.into_iter().map(f64::floor)), "{name} {}", hand.name);
        }
    }
    assert_eq!(half_chip_hands, ["280", "3326", "4081", "5807", "7342", "8417", "8803", "8814"]);
}
