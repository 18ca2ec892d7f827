use super::*;

const BALTIC: &str = "roll is 1, 2 | That puts you on Baltic ave. (P) | That would cost $60
    Do you want to buy?";
const NEXT: &str = "ben (2) (cash $1500) on === GO === | -- Command:";

#[test]
fn only_the_movers_accepted_yes_buys() {
    let mut table = Table::new();
    table.play("ada> .").play(BALTIC).play(
        "ben> .n | Illegal action: bad player (ada's turn, not ben)
        Ada> .n | ada> no | ada> . | eve> You lose $75
        ada> .nope | Illegal response: \"nope\".  Use '?' to get list of valid answers
        ada> .? | Valid inputs are: yes, no, quit, | print, where
        ada> .own | ada's (1) holdings (Total worth: $1500): | $1500 | Do you want to buy?
        ada> .YE",
    );
    table.play(NEXT).has_money(&[1440, 1500, 1500]);
    assert_eq!(table.players("properties"), json!([[3], [], []]));
    assert_eq!(table.state()["currentPlayer"], 1);
}

#[test]
fn early_inputs_wait_their_turn() {
    let mut table = Table::new();
    table.play("ada> .roll | ben> .y | ada> .n | ada> .50 | ben> .70 | cy> .0 | ada> .0");
    table.play("ben> . | ben> .y").play(BALTIC).play(
        "Illegal action: bad player (ada's turn, not ben)
        So it goes up for auction.  Type your bid after your name | ada: | ben: | cy: | ada:
        It goes to ben (2) for $70 | ben (2) (cash $1430) on === GO === | -- Command:
        roll is 1, 4 | That puts you on Reading RR | That would cost $200 | Do you want to buy?
        cy (3) (cash $1500) on === GO ===",
    );
    table.has_money(&[1500, 1230, 1500]);
    assert_eq!(table.players("properties"), json!([[], [3, 5], []]));
    assert_eq!(table.players("numRailroads"), json!([0, 1, 0]));
}

#[test]
fn an_input_whose_question_was_missed_answers_no_other() {
    let mut table = Table::new();
    table.play("ada> .y | ada> .roll").play(BALTIC).play("ada> .n").play(NEXT);
    table.has_money(&[1500, 1500, 1500]);
}

#[test]
fn taxes_rents_and_cards_move_money_once() {
    for (lines, money) in [
        ("You were worth $1500, so you pay $150 | Good guess.", [1350, 1500, 1500]),
        ("You were worth $1500.  Good try, but not quite.", [1300, 1500, 1500]),
        ("You lose $75", [1425, 1500, 1500]),
        ("Income Tax Refund. | Collect $20.", [1520, 1500, 1500]),
        ("(Collect $200) | You pass === GO === and get $200", [1700, 1500, 1500]),
        (">> GRAND OPERA OPENING <<", [1600, 1450, 1450]),
        ("You have been elected Chairman of the Board.", [1400, 1550, 1550]),
        ("$40 per House | You had 2 Houses and 0 Hotels, so that cost you $80", [1420, 1500, 1500]),
        (
            "That puts you on Water Works | Owned by cy | rent is 4 * roll (7) = 28",
            [1472, 1500, 1528],
        ),
    ] {
        Table::new().owning(3, &[28], 0).play(lines).has_money(&money);
    }
}

#[test]
fn there_are_four_ways_out_of_jail() {
    for (lines, money, cards) in [
        ("ada> .c | ada (1) (cash $1500) on Just Visiting", 1500, 0),
        ("ada> .pay | That cost you $50", 1450, 1),
        ("ada> . | roll is 2, 2 | Double roll gets you out.", 1500, 1),
        ("It's your third turn and you didn't roll doubles.  You have to pay $50", 1450, 1),
    ] {
        let mut table = Table::new();
        table.play(
            ">> GET OUT OF JAIL FREE << | -- Command: | ada> .card | But you're not IN Jail
            That puts you on GO TO JAIL | Sorry, that doesn't get you out | -- Command:",
        );
        let ada = table.state()["players"][0].take();
        assert_eq!(json!([ada["location"], ada["inJail"], ada["jailTurns"]]), json!([10, true, 1]));
        table.play(lines).has_money(&[money, 1500, 1500]);
        let ada = table.state()["players"][0].take();
        assert_eq!(json!([ada["inJail"], ada["goJailFreeCards"]]), json!([false, cards]));
    }
}

#[test]
fn the_plainer_wording_is_read_too() {
    let mut table = Table::default();
    table.play(
        "Ada is player 1 | Ben is player 2 | Ben's turn | roll is 5, 6
        That puts you on St. Charles Place | You owe Ada $10 | roll is 5, 6
        That puts you on Chance | You pass Go and get $200 | Ada's turn | You're in jail
        Boardwalk 2 Dark Blue 400 * 50",
    );
    assert_eq!(table.players("money"), json!([1510, 1690]));
    assert_eq!(table.players("location"), json!([10, 22]));
    assert_eq!(table.players("properties"), json!([[11], [39]]));
}

#[test]
fn a_final_board_stays_until_the_next_game_is_seated() {
    let mut table = Table::new().owning(1, &[1], 0);
    table.play("The party is over. | How many players?");
    assert_eq!(table.squares("owner", &[1]), json!([0]));
    table.play("cy> .2 | Player 1, say ''me'' please. | cy> .me | Player 2, say ''me'' please.");
    table.has_money(&[1500]);
    assert_eq!(table.players("name"), json!(["cy"]));
    assert_eq!(table.squares("owner", &[1]), json!([-1]));
    assert_eq!(Table::new().play("How many players?").players("name"), json!([]));
}
