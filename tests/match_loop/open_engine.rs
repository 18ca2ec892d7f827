//! A game that is no Rust `Game`: a manifest that is read from JSON, and a match whose steps can fail.

use std::borrow::Cow;

use arena_core::{Outcome, Refusal, Rules, Seat, Viewer};
use arena_engine::{
    BotLimit, Dealer, Engine, GameFailure, GameType, Manifest, Match, Progress, Registry, Scoring,
    StepError, Variant,
};
use arena_protocol::{Json, Tagged};
use arena_referee::replay;

use super::*;

/// Each seat in turn picks a number below 10, and the higher wins. A 7 makes the game fail.
struct Highest(Manifest);

struct HighestMatch {
    picks: Vec<i64>,
    log: Vec<(u32, Entry)>,
}

fn highest() -> GameType {
    let data = json!({"type": "object", "properties": {"number": {"type": "integer"}}});
    let pick = json!({"oneOf": [{"properties": {"type": {"const": "pick"}, "data": data}}]});
    let schemas = json!({"config": {}, "state": {}, "offer": pick, "action": pick, "event": {}});
    let manifest = json!({
        "revision": 1, "seats": {"start": 2, "end": 2}, "default_seats": 2, "bots": [], "schemas": schemas,
        "abilities": {"talk": true},
    });
    GameType::new(Highest(serde_json::from_value(manifest).unwrap()))
}

fn number_in(action: &Value) -> Result<i64, Refusal> {
    let number = action["data"]["number"].as_i64().filter(|number| *number < 10);
    number.ok_or(Refusal::new("too_high", "pick 0 to 9"))
}

fn zero() -> Result<Tagged, GameFailure> {
    Ok(Tagged::of(&json!({"type": "pick", "data": {"number": 0}})))
}

impl Engine for Highest {
    fn name(&self) -> &str {
        "highest"
    }

    fn manifest(&self) -> &Manifest {
        &self.0
    }

    fn configure(
        &self,
        _: Value,
        _: usize,
        _: Option<&arena_core::Settings>,
    ) -> Result<Variant, GameFailure> {
        let rules = Rules::new("Highest", "Pick high.");
        Ok(Variant {
            config: Default::default(),
            rules,
            scoring: Scoring::WinShare,
            turn_range: None,
            layout: None,
            dealer: Box::new(Opening),
        })
    }
}

struct Opening;

impl Dealer for Opening {
    fn start(&self, _: &Seed, _: &[Option<&str>], _: bool) -> Result<Box<dyn Match>, GameFailure> {
        Ok(Box::new(HighestMatch { picks: Vec::new(), log: Vec::new() }))
    }
}

impl Match for HighestMatch {
    fn progress(&self) -> Progress {
        let is_over = self.picks.len() == 2;
        let to_act = (!is_over).then(|| Seat::new(self.picks.len())).into();
        Progress { to_act, turn: 0, outcome: is_over.then(|| Outcome::ranked(&self.picks, 1)) }
    }

    fn view(&self, _: Viewer) -> Result<Json, GameFailure> {
        Ok(Json::of(&json!({"picks": self.picks})))
    }

    fn status(&self, _: Seat) -> Cow<'static, str> {
        "active".into()
    }

    fn wealth(&self, _: Seat) -> Option<i64> {
        None
    }

    fn offers(&mut self, _: Seat) -> Result<Vec<Tagged>, GameFailure> {
        Ok(vec![zero()?])
    }

    fn default_action(&self, _: Seat) -> Result<Tagged, GameFailure> {
        zero()
    }

    fn bot_action(&mut self, _: Seat) -> Result<Tagged, GameFailure> {
        zero()
    }

    fn advice(&mut self, _: Seat, _: &str) -> Result<Tagged, GameFailure> {
        zero()
    }

    fn check(&self, _: Seat, action: Value) -> Result<Tagged, StepError> {
        Ok(number_in(&action).map(|_| Tagged::of(&action))?)
    }

    fn apply(&mut self, seat: Seat, action: &Tagged) -> Result<(), StepError> {
        match number_in(&json!(action))? {
            7 => return Err(GameFailure("its process has gone".into()).into()),
            number => self.picks.push(number),
        }
        self.log.push((0, Entry::Action { seat, action: action.clone() }));
        Ok(())
    }

    fn play_bots(&mut self, _: BotLimit) -> Result<(), GameFailure> {
        Ok(())
    }

    fn take_log(&mut self) -> Vec<(u32, Entry)> {
        std::mem::take(&mut self.log)
    }

    fn moves_digest(&self) -> u64 {
        self.picks.iter().fold(0, |digest, &pick| 10 * digest + pick as u64)
    }
}

/// The second seat tries a fraction and then a 10 before it picks `number`.
async fn play_highest(number: u32) -> (Result<Record, MatchError>, Inbox) {
    let (first, _) = scripted(|request| vec![(0, pick(request, 5))]);
    let (second, inbox) = scripted(move |request| {
        let tries = [json!(1.5), json!(10), json!(number)];
        let number = &tries[request.request_id.parse::<usize>().unwrap() - 1];
        vec![(0, reply(request, json!({"type": "pick", "data": {"number": number}})))]
    });
    let setup = highest().set_up(&Default::default(), 2).unwrap();
    (play_at(&setup, [first, second], Options::default()).await, inbox)
}

#[tokio::test(start_paused = true)]
async fn it_is_validated_refereed_recorded_and_verified_like_any_other() {
    let (record, inbox) = play_highest(8).await;
    let record = record.unwrap();
    assert_eq!(inbox.field("error", "code"), ["invalid_action", "too_high"]);
    assert_eq!([result(&record, 0), result(&record, 1)], [(-1, 0), (1, 0)]);
    assert_eq!(replay::verify(&Registry::default().with(highest()), &record).unwrap(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_step_that_fails_ends_the_match_and_blames_no_agent() {
    let error = play_highest(7).await.0.err().unwrap();
    assert!(matches!(error, MatchError::GameFailed { .. }));
    assert!(error.to_string().ends_with("its process has gone"), "{error}");
}
