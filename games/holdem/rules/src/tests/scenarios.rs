//! Rule scenarios on a stacked deck. Seats are in hand-history order: the last has the button.

use arena_core::{Events, Game, Seat, Seed, Viewer};
use serde_json::json;

use crate::deal::Deal;
use crate::{Action, Card, Chips, Event, Holdem, Offer};

const BOARD: &str = "2c 7d 9h Js 3s";

struct Hand {
    game: Holdem,
    events: Events<Event>,
}

/// One hand. `seats` lists each seat's stack and cards, such as `100 As Ad`.
fn hand(blinds: (Chips, Chips), seats: &[&str]) -> Hand {
    deal(json!({"small_blind": blinds.0, "big_blind": blinds.1, "max_hands": 1}), BOARD, seats)
}

fn deal(config: serde_json::Value, board: &str, seats: &[&str]) -> Hand {
    let mut cards: Vec<Card> = board.split(' ').map(|card| card.parse().unwrap()).collect();
    let mut stacks = Vec::new();
    for seat in seats {
        let mut words = seat.split(' ');
        stacks.push(words.next().unwrap().parse().unwrap());
        cards.extend(words.map(|card| card.parse::<Card>().unwrap()));
    }
    let config = serde_json::from_value(config).unwrap();
    let seed = Seed::from_number(0);
    let button = Seat::new(seats.len() - 1);
    let mut events = Events::kept();
    let game =
        Holdem::start(&config, &seed, 1, &stacks, button, Deal::stacked(&cards), &mut events);
    Hand { game, events }
}

impl Hand {
    /// Plays moves such as `p1 call, p2 40, p1 allin`, where a number is a raise to it.
    fn play(mut self, moves: &str) -> Self {
        for (player, word) in moves.split(", ").map(|entry| entry.split_once(' ').unwrap()) {
            assert_eq!(format!("p{}", self.actor().index() + 1), player, "before {player} {word}");
            self.attempt(word).unwrap();
        }
        self
    }

    fn attempt(&mut self, word: &str) -> Result<(), &'static str> {
        let action = match word {
            "fold" => Action::Fold,
            "check" => Action::Check,
            "call" => Action::Call { amount: None },
            "allin" => Action::AllIn,
            amount => Action::Raise { amount: amount.parse().unwrap() },
        };
        self.game.apply(self.actor(), &action, &mut self.events).map_err(|refusal| refusal.code)
    }

    fn check_down(mut self) -> Self {
        while !self.game.is_over() {
            self.attempt("check").unwrap();
        }
        self
    }

    fn actor(&self) -> Seat {
        self.game.to_act().first().unwrap()
    }

    fn offers(&self) -> Vec<Offer> {
        let mut offers = Vec::new();
        self.game.offers(self.actor(), &mut offers);
        offers
    }

    fn min_raise(&self) -> Option<Chips> {
        self.offers()
            .iter()
            .find_map(|o| if let Offer::Raise { min, .. } = o { Some(*min) } else { None })
    }

    fn stacks(&self) -> &[Chips] {
        assert!(self.game.is_over());
        &self.game.betting.stacks[..self.game.seats.len()]
    }

    /// The pot and the winners of the `hand_result`.
    fn result(&mut self) -> (Chips, Vec<usize>) {
        let result = self.events.take().into_iter().find_map(|emitted| match emitted.event {
            Event::HandResult { pot, winners, .. } => Some((pot, winners)),
            _ => None,
        });
        result.map(|(pot, winners)| (pot, winners.iter().map(|s| s.index() + 1).collect())).unwrap()
    }
}

#[test]
fn side_pots_go_to_the_best_hand_that_paid_for_them() {
    let hand = hand((5, 10), &["100 As Ad", "300 Ks Kd", "500 Qs Qd"]);
    assert_eq!(hand.play("p3 allin, p1 allin, p2 allin").stacks(), [300, 400, 200]);
}

#[test]
fn an_all_in_seat_stays_in_the_pot() {
    let hand = hand((5, 10), &["50 As Ad", "500 Ks Kd", "500 Qs Qd"])
        .play("p3 50, p1 call, p2 call, p2 check, p3 check, p2 100, p3 call");
    assert_eq!(hand.check_down().stacks(), [150, 550, 350]);
}

#[test]
fn a_folded_seat_wins_nothing() {
    let hand = hand((5, 10), &["50 Ks Kd", "500 As Ad", "500 Qs Qd"])
        .play("p3 50, p1 call, p2 call, p2 100, p3 call, p2 check, p3 200, p2 fold");
    assert_eq!(hand.stacks(), [150, 350, 550]);
}

#[test]
fn a_refund_is_no_win() {
    let mut hand = hand((1, 2), &["98 As Ad", "102 Ks Kd"]).play("p2 allin, p1 call");
    assert_eq!(hand.stacks(), [196, 4]);
    assert_eq!(hand.result(), (196, vec![1]));
}

#[test]
fn an_uncalled_bet_is_no_part_of_the_pot() {
    let mut hand = hand((5, 10), &["100 As Ad", "100 Ks Kd"]).play("p2 allin, p1 fold");
    assert_eq!(hand.stacks(), [90, 110]);
    assert_eq!(hand.result(), (20, vec![2]));
}

#[test]
fn the_odd_chip_goes_to_the_first_winner_left_of_the_button() {
    let hand = hand((1, 2), &["100 4c 5d", "100 As Kd", "100 Ad Ks"]).play("p3 call, p1 fold");
    assert_eq!(hand.check_down().stacks(), [99, 101, 100]);
}

#[test]
fn several_odd_chips_go_one_each() {
    let hand = hand((2, 4), &["100 4c 5d", "100 As Kd", "100 Ad Ks", "100 Ah Kc"]);
    assert_eq!(hand.play("p3 call, p4 call, p1 fold").check_down().stacks(), [98, 101, 101, 100]);
}

#[test]
fn layers_with_the_same_contenders_are_divided_as_one_pot() {
    // Divided apart, the layers of 5, 4, 9 and 4 would give p3 both odd chips.
    let hand = hand((1, 2), &["100 4c 5d", "100 4d 5c", "100 As Kd", "100 Ad Ks", "100 4h 6c"])
        .play("p3 5, p4 call, p5 call, p1 fold, p2 fold, p3 2, p4 call, p5 fold");
    assert_eq!(hand.check_down().stacks(), [99, 98, 104, 104, 95]);
}

#[test]
fn pots_with_the_same_winners_are_divided_as_one() {
    // The main pot of 51 and the side pot of 15 are both odd.
    let seats = ["100 4c 5d", "100 As Kd", "100 Ad Ks", "12 Qh Tc", "17 Qd Th"];
    let hand = hand((3, 6), &seats).play("p3 17, p4 call, p5 call, p1 fold, p2 call");
    assert_eq!(hand.check_down().stacks(), [97, 116, 116, 0, 0]);
}

#[test]
fn a_tie_among_unequal_stacks() {
    let hand = hand((5, 10), &["50 As Kd", "100 Ad Ks", "100 Qh Tc"]);
    assert_eq!(hand.play("p3 allin, p1 allin, p2 allin").stacks(), [75, 175, 0]);
}

#[test]
fn a_raise_is_to_a_total() {
    let mut hand = hand((10, 25), &["1000 As Ad", "1000 Ks Kd"]);
    for total in [50, 75, 100, 125] {
        assert_eq!(hand.min_raise(), Some(total));
        hand.attempt(&total.to_string()).unwrap();
    }
}

#[test]
fn the_minimum_raise_follows_the_last_raise_and_resets_each_street() {
    let mut hand = hand((50, 100), &["5000 As Ad", "5000 Ks Kd"]).play("p2 300");
    assert_eq!(hand.min_raise(), Some(500));
    assert_eq!(hand.attempt("499"), Err("raise_too_small"));
    assert_eq!(hand.attempt("5001"), Err("raise_too_large"));
    let hand = hand.play("p1 call");
    assert_eq!(hand.min_raise(), Some(100));
    assert_eq!(hand.play("p1 100").min_raise(), Some(200));
}

#[test]
fn a_short_all_in_does_not_reopen_the_betting() {
    let hand = hand((1, 2), &["19 As Ad", "200 Ks Kd", "16 Qs Qd", "200 Ts Td"])
        .play("p3 allin, p4 call, p1 allin");
    assert_eq!(hand.min_raise(), Some(33));
    let mut hand = hand.play("p2 call");
    assert_eq!(hand.offers(), [Offer::Fold, Offer::Call { amount: 3 }]);
    assert_eq!(hand.attempt("allin"), Err("betting_not_reopened"));
}

#[test]
fn short_all_ins_add_up_to_a_raise() {
    let hand = hand((1, 2), &["200 As Ad", "200 Ks Kd", "15 Qs Qd", "22 Ts Td", "200 8s 8d"])
        .play("p3 call, p4 call, p5 call, p1 call, p2 check")
        .play("p1 10, p2 call, p3 allin, p4 allin, p5 call");
    assert_eq!(hand.min_raise(), Some(30));
}

#[test]
fn heads_up_the_button_acts_first_only_before_the_flop() {
    let hand = hand((10, 20), &["100 As Ad", "100 Ks Kd"]);
    assert!(hand.offers().contains(&Offer::Call { amount: 10 }));
    let hand = hand.play("p2 call");
    assert_eq!(hand.min_raise(), Some(40));
    hand.play("p1 check, p1 check, p2 check");
}

#[test]
fn the_others_owe_the_whole_of_a_short_big_blind() {
    let hand = hand((5, 10), &["100 Ks Kd", "4 As Ad", "100 Qs Qd"]);
    assert!(hand.offers().contains(&Offer::Call { amount: 10 }));
    assert_eq!(hand.play("p3 call, p1 call").check_down().stacks(), [102, 12, 90]);
}

#[test]
fn a_small_blind_that_covers_the_only_opponent_is_not_asked() {
    let hand = hand((5, 10), &["100 Ks Kd", "4 As Ad", "100 Qs Qd"]);
    assert_eq!(hand.play("p3 fold").stacks(), [96, 8, 100]);
}

#[test]
fn an_all_in_needs_an_answer() {
    let hand = hand((30, 60), &["1880 As Ad", "2120 Ks Kd"]).play("p2 180, p1 allin");
    assert_eq!(hand.offers(), [Offer::Fold, Offer::Call { amount: 1700 }]);
    assert_eq!(hand.play("p2 fold").stacks(), [2060, 1940]);
}

#[test]
fn cards_stay_hidden_after_a_fold() {
    let mut hand = hand((5, 10), &["100 As Ad", "100 Ks Kd"])
        .play("p2 call, p1 check, p1 check, p2 check, p1 check, p2 check, p1 10, p2 fold");
    let events = hand.events.take();
    for (seat, own, other) in [(0, "As", "Ks"), (1, "Ks", "As")] {
        let viewer = Viewer::Seat(Seat::new(seat));
        let seen = events.iter().filter(|emitted| emitted.audience.includes(viewer));
        let seen =
            json!([hand.game.view(viewer), seen.map(|e| &e.event).collect::<Vec<_>>()]).to_string();
        assert!(seen.contains(own) && !seen.contains(other), "{seen}");
    }
}

#[test]
fn the_last_showdown_is_in_the_final_state() {
    let hand =
        hand((5, 10), &["100 As Ad", "100 Ks Kd", "100 Qs Qd"]).play("p3 fold, p1 allin, p2 call");
    let state = json!(hand.game.view(Viewer::Spectator));
    assert_eq!((&state["phase"], &state["player_1_hand"]), (&json!("done"), &json!(["Ks", "Kd"])));
    assert_eq!((state.get("player_2_hand"), state.get("your_hand")), (None, None));
}

#[test]
fn an_ace_plays_low_in_a_straight() {
    let config = json!({"small_blind": 5, "max_hands": 1});
    let hand = deal(config, "3c 4d 5h 9s Jc", &["100 As 2d", "100 Ks Kd"]);
    assert_eq!(hand.play("p2 allin, p1 call").stacks(), [200, 0]);
}

#[test]
fn a_seat_short_of_the_ante_wins_only_as_much_from_each() {
    let config = json!({"small_blind": 5, "ante": 4, "max_hands": 1});
    let hand = deal(config, BOARD, &["100 Ks Kd", "100 Qs Qd", "3 As Ad"]).play("p1 call");
    assert_eq!(hand.check_down().stacks(), [108, 86, 9]);
}

#[test]
fn moves_that_do_not_fit_the_bet_are_refused() {
    let mut hand = hand((5, 10), &["100 As Ad", "100 Ks Kd"]);
    assert_eq!(hand.attempt("check"), Err("bet_to_call"));
    let wrong = hand.game.apply(hand.actor(), &Action::Call { amount: Some(10) }, &mut hand.events);
    assert_eq!(wrong.unwrap_err().code, "wrong_call_amount");
    let mut hand = hand.play("p2 call");
    assert_eq!([hand.attempt("fold"), hand.attempt("call")], [Err("nothing_to_call"); 2]);
}

#[test]
fn nobody_posts_the_big_blind_twice_when_play_becomes_heads_up() {
    let hand = deal(json!({"small_blind": 5}), BOARD, &["100 As Ad", "100 Qs Qd", "50 Ks Kd"])
        .play("p3 allin, p1 call, p2 fold");
    assert_eq!(hand.game.betting.blind_seats(), (Seat::new(1), Seat::new(0)));
}

#[test]
fn of_two_seats_out_in_one_hand_the_larger_stack_ranks_higher() {
    let hand = deal(json!({"small_blind": 5}), BOARD, &["90 As Ad", "90 Qs Qd", "90 Ks Kd"]);
    let mut hand = hand.play("p3 fold, p1 fold");
    // Seat 2 is now the small blind with 95, seat 3 the big blind with 90, seat 1 has 85.
    hand.game.deal = Deal::stacked(
        &"2c 7d 9h Js 3s Qs Qd As Ad Ks Kd"
            .split(' ')
            .map(|c| c.parse().unwrap())
            .collect::<Vec<_>>(),
    );
    let outcome = hand.play("p1 allin, p2 allin, p3 call").game.outcome().unwrap();
    let places: Vec<_> =
        outcome.standings.iter().map(|s| (s.rank, s.payoff.get() as i64)).collect();
    assert_eq!(places, [(3, -90), (1, 180), (2, -90)]);
}
