//! Finding the one move in a model's reply.

use arena_core::{Remark, Schemas, Settings};
use arena_protocol::{Json, Tagged};
use itertools::Itertools;
use serde_json::Value;

use super::{notation, reply_text};

#[derive(Debug)]
pub(super) struct Reply {
    pub(super) action: Tagged,
    pub(super) remark: Remark,
    pub(super) notes: Option<String>,
}

/// The moves that a reply may name.
pub(super) struct Menu<'a> {
    pub(super) offers: &'a [Tagged],
    /// `None` for a game that this binary does not have.
    pub(super) schemas: Option<&'a Schemas>,
}

impl Menu<'_> {
    /// A lone move is returned even if it is not legal, so that the rules can say why.
    pub(super) fn find_move(&self, text: &str, is_cut_off: bool) -> Result<Reply, String> {
        let answer = reply_text::answer_in(text);
        let named =
            reply_text::moves_in(answer, is_cut_off, |name| self.legal_kind(name).is_some());
        if let [only] = &named[..] {
            return self.read(only);
        }
        let legal = named.iter().filter_map(|object| self.read(object).ok());
        let legal = legal.filter(|reply| self.legal_kind(&reply.action.kind).is_some());
        match legal.unique_by(|reply| notation::print(&reply.action)).at_most_one() {
            Ok(Some(reply)) => Ok(reply),
            Ok(None) => Err(format!(
                "the reply {:?} has no JSON object with a legal \"action\"",
                arena_referee::excerpt(answer)
            )),
            Err(_) => Err("the reply has several moves; give one".into()),
        }
    }

    /// The legal move that `name` means, in any letter case and with or without hyphens.
    fn legal_kind(&self, name: &str) -> Option<&str> {
        let letters = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        self.offers.iter().map(|offer| &*offer.kind).find(|kind| letters(kind) == letters(name))
    }

    /// Only an object's `action` and `params` are the move. What the model weighed or said on the way is not.
    fn read(&self, object: &Value) -> Result<Reply, String> {
        let (action, params) = match &object["action"] {
            nested @ Value::Object(_) => (&nested["type"], &nested["data"]),
            Value::Null => (&object["type"], &object["data"]),
            action => (action, object.get("params").unwrap_or(&object["data"])),
        };
        let action =
            action.as_str().ok_or("the reply's \"action\" is not the name of a move")?.trim();
        let (kind, inline) = action.split_once(' ').unwrap_or((action, ""));
        let kind = self.legal_kind(kind).map_or_else(|| kind.to_lowercase(), str::to_owned);
        let parameters =
            self.schemas.map(|schemas| schemas.parameters_of(&kind)).unwrap_or_default();
        let only_parameter = parameters.iter().copied().exactly_one().ok();
        let beside_action = |&name: &&str| Some((name.to_owned(), object.get(name)?.clone()));
        let mut data: Settings = parameters.iter().filter_map(beside_action).collect();
        let is_text = |name: &&str| {
            self.offers
                .iter()
                .any(|offer| offer.kind == kind && notation::data_of(offer)[name].is_string())
        };
        let parse = |text: &str| match only_parameter.filter(is_text) {
            Some(name) => Ok(notation::parse_text(text, name)),
            None => notation::parse_params(text, only_parameter),
        };
        data.extend(parse(inline)?);
        let params = match params {
            Value::Null => String::new(),
            Value::String(text) => {
                let without_name =
                    text.trim().strip_prefix(&kind).filter(|rest| rest.starts_with(' '));
                without_name.unwrap_or(text).into()
            }
            other => other.to_string(),
        };
        data.extend(parse(&params)?);

        for (name, value) in &mut data {
            let is_number =
                |offer: &Tagged| offer.kind == kind && notation::data_of(offer)[name].is_number();
            if let Some(number) = value.as_str().and_then(notation::parse_number)
                && self.offers.iter().any(is_number)
            {
                *value = number;
            }
        }

        let words = |key: &str| object[key].as_str().map(str::to_owned);
        let mut remark = Remark::default();
        remark.say = words("say");
        remark.thought = words("thought");
        let action = Tagged { kind, data: (!data.is_empty()).then(|| Json::of(&data)) };
        Ok(Reply { action, remark, notes: words("notes") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(text: &str, is_cut_off: bool) -> Result<String, String> {
        let offers =
            ["fold", "check", "raise"].map(|kind| Tagged { kind: kind.into(), data: None });
        let reply = Menu { offers: &offers, schemas: None }.find_move(text, is_cut_off)?;
        Ok(notation::print(&reply.action))
    }

    #[test]
    fn a_move_is_read_in_the_forms_that_models_give() {
        for reply in [
            r#"{"thought": "", "action": "raise", "params": "amount=400", "say": ""}"#,
            r#"{"action": "raise amount=400"}"#,
            r#"{"action": "Raise", "params": "raise amount = 400"}"#,
            r#"{"action": "raise", "params": {"amount": 400}}"#,
            r#"{"action": {"type": "raise", "data": {"amount": 400}}}"#,
            r#"{"type": "raise", "data": {"amount": 400}}"#,
            "With {good} odds:\n```JSON\n{\"action\": \"raise amount=400\"}\n```\nGood luck!",
            r#"The form is {"action": "NAME"}, so {"action": "raise amount=400"}."#,
            r#"{"action": "raise amount=400"} I repeat: {"action": "raise amount=400"}"#,
            r#"{"response": {"action": "raise amount=400"}}"#,
            "{\"thought\": \"one\ntwo\", \"action\": \"raise\", \"params\": \"amount=400\",}",
            "{\n\"action\": \"raise\",\n\"params\": \"amount: 400\"\n}",
            "Final answer: raise amount=400",
            "<action>raise amount=400</action>",
            "Fold or check are weak.\n\n**Action:** `raise amount=400`",
        ] {
            assert_eq!(find(reply, false).as_deref(), Ok("raise amount=400"), "{reply}");
        }
    }

    #[test]
    fn a_move_of_free_text_is_taken_as_it_is_written() {
        for params in [
            "[a1 b2]",
            "text=[a1 b2]",
            "\"[a1 b2]\"",
            "text=\"[a1 b2]\"",
            "{\"text\": \"[a1 b2]\"}",
        ] {
            assert_eq!(notation::parse_text(params, "text")["text"], "[a1 b2]", "{params}");
        }
        assert_eq!(notation::parse_text("Note: x=1 [4]", "text")["text"], "Note: x=1 [4]");
    }

    #[test]
    fn no_move_is_taken_from_reasoning() {
        for reply in [
            r#"<think>{"action": "fold"}</think>{"action": "check"}"#,
            r#"Perhaps {"action": "fold"}?</think>{"action": "check"}"#,
            "<Reasoning>{\"action\": \"fold\"}? No.</Reasoning>\n- check",
            "```json\n{\"thought\": \"no <think> needed\", \"action\": \"check\"}\n```",
            "[THINK]\nfold\n[/THINK]\ncheck",
            r#"{"thought": "</think> {\"action\": \"fold\"}", "action": "check", "say": "fold"}"#,
        ] {
            assert_eq!(find(reply, false).as_deref(), Ok("check"), "{reply}");
        }
        assert!(find(r#"<think>So {"action": "fold"}"#, false).is_err());
        assert!(find(r#"One option is {"action": "fold"}"#, true).is_err());
        assert_eq!(find(r#"{"action": "fold", "notes": "bla"#, true).as_deref(), Ok("fold"));
        assert_eq!(find(r#"{"action": "fold"} because the"#, true).as_deref(), Ok("fold"));
    }

    #[test]
    fn a_reply_with_no_move_or_with_two_is_refused() {
        for reply in [
            r#"Either {"action": "fold"} or {"action": "check"}."#,
            r#"{"thought": "fold"}"#,
            "I will not fold.",
            "fold\ncheck",
            "I could {\"action\": \"check\"}, but no.\nAction: fold",
            r#"{"action": "raise", "params": "amount=lots"}"#,
        ] {
            assert!(find(reply, false).is_err(), "{reply}");
        }
    }
}
