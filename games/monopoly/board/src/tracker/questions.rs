//! Which input answered which question.
//!
//! The program reads inputs strictly in order, however early they were typed, and says so whenever
//! it rejects one. So the answer to a question is settled only by the first other line after it: it
//! is the oldest input that is left. Inputs that cannot have been the answer are passed over, which
//! brings the queue back in step after missed lines.

use std::collections::VecDeque;

use arena_monopoly::SpaceSet;
use serde::{Deserialize, Serialize};

use super::line::{Line, Question, Rejection};
use crate::squares;

const MAX_QUEUED: usize = 256;

/// These also work at a yes-or-no question, which is then asked again.
const INQUIRIES: [&str; 5] = ["quit", "print", "where", "own holdings", "holdings"];
const DEALINGS: [&str; 10] = [
    "mortgage",
    "unmortgage",
    "buy houses",
    "sell houses",
    "card",
    "pay",
    "trade",
    "resign",
    "save game",
    "restore game",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Input {
    pub(super) nick: String,
    pub(super) text: String,
}

impl Input {
    /// Whether it abbreviates `choice`.
    pub(super) fn means(&self, choice: &str) -> bool {
        let start = choice.get(..self.text.len());
        !self.text.is_empty() && start.is_some_and(|start| start.eq_ignore_ascii_case(&self.text))
    }

    pub(super) fn deeds_meant(&self) -> SpaceSet {
        let deeds = SpaceSet::ALL.iter().filter(|space| space.price() > 0);
        deeds.filter(|&space| self.means(squares::printed_name(space))).collect()
    }

    fn could_answer(&self, question: Question, next: &Line<'_>) -> bool {
        use Question::*;
        let means_any = |choices: &[&str]| choices.iter().any(|choice| self.means(choice));
        match question {
            Name(_) => true,
            Command if matches!(next, Line::Rolls(_)) => self.text.is_empty() || self.means("roll"),
            Command => means_any(&INQUIRIES) || means_any(&DEALINGS),
            Buy if *next == Line::Auction => self.means("no"),
            Buy | ConfirmBuilding | ConfirmTrade | YesOrNo => {
                means_any(&["yes", "no"]) || means_any(&INQUIRIES)
            }
            Deed => self.means("done") || !self.deeds_meant().is_empty(),
            Heir | Choice => !self.text.is_empty(),
            PlayerCount | Houses(_) | Number => {
                *next == Line::NotANumber || self.text.bytes().all(|byte| byte.is_ascii_digit())
            }
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Questions {
    /// The open question, and who must answer it if that is known.
    open: Option<(Question, Option<String>)>,
    queue: VecDeque<Input>,
    /// The list of valid answers goes on in the next line.
    is_helping: bool,
}

impl Questions {
    pub(super) fn ask(&mut self, question: Question, of: Option<String>) {
        self.open = Some((question, of));
    }

    pub(super) fn push(&mut self, input: Input) {
        if self.queue.len() >= MAX_QUEUED {
            self.queue.pop_front();
        }
        self.queue.push_back(input);
    }

    /// The program has read an input without checking it.
    pub(super) fn skip(&mut self) {
        self.queue.pop_front();
    }

    /// Whether `line` leaves the question open, because it only rejects an input.
    pub(super) fn absorbs(&mut self, line: &Line<'_>, text: &str) -> bool {
        let was_helping = std::mem::take(&mut self.is_helping);
        if let Line::Rejects(rejection) = *line {
            self.take(|input| match rejection {
                Rejection::From(nick) => input.nick == nick,
                Rejection::Of(text) => input.text.eq_ignore_ascii_case(text.trim()),
                Rejection::Help => input.text == "?",
            });
        } else if !was_helping {
            return false;
        }
        self.is_helping = text.ends_with(',');
        true
    }

    /// The open question and its answer, now that the program has gone on to `next`.
    pub(super) fn settle(&mut self, next: &Line<'_>) -> Option<(Question, Input)> {
        let (question, asked) = self.open.take()?;
        let answer = self.take(|input| {
            asked.as_ref().is_none_or(|nick| *nick == input.nick)
                && input.could_answer(question, next)
        });
        if answer.is_none() {
            self.queue.clear();
        }
        Some((question, answer?))
    }

    /// The oldest such input. All before it have been read too.
    fn take(&mut self, is_it: impl Fn(&Input) -> bool) -> Option<Input> {
        let index = self.queue.iter().position(is_it)?;
        self.queue.drain(..=index).next_back()
    }
}
