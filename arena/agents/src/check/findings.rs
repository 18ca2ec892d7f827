//! What was wrong with an agent's answers in one game.

use std::time::Duration;

const STDERR_LINES: usize = 10;

#[derive(Default)]
pub struct Findings {
    pub(super) game: String,
    pub(super) moves: u32,
    pub(super) matches: u32,
    pub(super) slowest: Duration,
    /// The first of each kind.
    pub(super) problems: Vec<Problem>,
    /// Of the last match.
    pub(super) stderr: String,
    /// Whether it has crashed or hung, so that more matches would only take time.
    pub(super) is_stuck: bool,
}

pub(super) struct Problem {
    pub(super) code: String,
    pub(super) message: String,
    pub(super) offers: Option<String>,
    pub(super) answer: Option<String>,
    pub(super) count: u32,
}

impl Findings {
    pub fn is_ok(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn has_crashed(&self) -> bool {
        self.problems.iter().any(|problem| problem.code == "agent_gone")
    }

    pub(super) fn note(
        &mut self,
        code: &str,
        message: &str,
        offers: Option<String>,
        answer: Option<String>,
    ) {
        match self.problems.iter_mut().find(|problem| problem.code == code) {
            Some(problem) => problem.count += 1,
            None => self.problems.push(Problem {
                code: code.into(),
                message: message.into(),
                offers,
                answer,
                count: 1,
            }),
        }
    }
}

impl Findings {
    /// The report. It quotes the agent, so a line may hold any character.
    pub fn lines(&self) -> Vec<String> {
        let Self { game, moves, matches, slowest, problems, stderr, .. } = self;
        let verdict = if self.is_ok() { "ok" } else { "FAILED" };
        let slowest = slowest.as_secs_f64() * 1000.0;
        let mut lines = vec![format!(
            "{game}: {verdict} (moves: {moves}, matches: {matches}, slowest answer: {slowest:.0} ms)"
        )];
        for Problem { code, message, offers, answer, count } in problems {
            let times =
                if *count > 1 { format!(", {count} times; the first") } else { String::new() };
            lines.push(format!("  {code}{times}: {message}"));
            for (label, text) in [("was offered", offers), ("answered", answer)] {
                lines.extend(text.as_ref().map(|text| format!("    {label:>11}: {text}")));
            }
        }
        if !self.is_ok() && !stderr.is_empty() {
            lines.push("  Its stderr ends:".into());
            let last = stderr.lines().skip(stderr.lines().count().saturating_sub(STDERR_LINES));
            lines.extend(last.map(|line| format!("    | {line:.200}")));
        }
        lines
    }
}
