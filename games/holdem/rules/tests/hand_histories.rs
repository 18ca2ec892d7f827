//! Reading PHH files.

use arena_holdem::phh;

const SETUP: &str = "variant = 'NT'\nantes = [0, 0, 0]\nblinds_or_straddles = [1, 2, 0]\n\
                     min_bet = 2\nstarting_stacks = [100, 100, 100]\n";
const DEAL: &str = "d dh p1 AsAd, d dh p2 KsKd, d dh p3 ????";
const TO_SHOWDOWN: &str = "p3 cbr 100, p1 cc, p2 cc, d db 2c7d9h, d db Js, d db 3s";

fn file(actions: &str) -> String {
    format!("{SETUP}actions = {:?}\n", actions.split(", ").collect::<Vec<_>>())
}

fn stacks(text: &str) -> Result<Vec<u64>, String> {
    phh::read(text).map_err(|error| error.to_string())?.remove(0).finishing_stacks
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
        (file("p3 cbr 4.5"), "4.5 is not a whole number of chips"),
        (file("p3 bet 4"), "the forms are"),
        (file("d dh p4 AsAd"), "only 3 players"),
        (file("d dh p1 AsXd"), "is not a card"),
        (file("d dh p1 AsAd, d dh p2 AsKd"), "As is dealt twice"),
        (file("d dh p1 AsAd, p1 sm KsKd"), "not the cards that were dealt"),
        (file("p3 cc, d db 2c7d9h"), "p1 is still to act"),
        (file("p3 cc, p1 cc, p2 cc, d db 2c7d"), "the flop is 3 of the board's cards, not 2"),
        (file("p3 f, p1 f, d db 2c7d9h"), "the hand is over"),
        (file("p3 cc"), "the actions end while p1 is still to act"),
        (file("p3 cbr 100, p1 cc, p2 f"), "before the board is complete"),
        (file(TO_SHOWDOWN), "its cards are unknown"),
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
    let results: Vec<_> = hands.iter().map(|h| (&*h.name, h.finishing_stacks.is_ok())).collect();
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
            let expected = expected.iter().map(|&stack| stack as u64).collect();
            assert_eq!(hand.finishing_stacks, Ok(expected), "{name} {}", hand.name);
        }
    }
    assert_eq!(half_chip_hands, ["280", "3326", "4081", "5807", "7342", "8417", "8803", "8814"]);
}
