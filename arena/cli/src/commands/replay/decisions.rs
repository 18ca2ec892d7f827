//! One seat's decisions: what it was asked, and how it and perhaps another agent answered.

use std::io::{self, Write};

use arena_agents::match_loop::ReviewedMove;
use arena_engine::Entry;
use arena_protocol::Json;

use crate::terminal::printable;

/// `other` names the agent that gave the second opinions.
pub(super) fn write(
    out: &mut impl Write,
    agent: &str,
    decision: &ReviewedMove,
    other: Option<&str>,
) -> io::Result<()> {
    let request = &decision.request;
    writeln!(out, "\nRequest {}, in turn {}", request.request_id, decision.turn)?;
    field(out, "state", &request.state.to_string())?;
    field(out, "legal_actions", &Json::of(&request.legal_actions).to_string())?;
    request
        .new_events
        .iter()
        .try_for_each(|event| field(out, "new event", &Json::of(event).to_string()))?;
    answer(out, agent, &decision.lines)?;
    match other {
        Some(other) if decision.differs() => {
            answer(out, &format!("{other} DIFFERS"), &decision.second_opinion)
        }
        Some(other) => answer(out, &format!("{other} agrees"), &decision.second_opinion),
        None => Ok(()),
    }
}

fn answer(out: &mut impl Write, heading: &str, entries: &[Entry]) -> io::Result<()> {
    writeln!(out, "  {}:", printable(heading))?;
    for entry in entries {
        match entry {
            Entry::Answer { micros, refused, stderr, .. } => {
                field(out, "  took", &format!("{:.1} ms", *micros as f64 / 1000.0))?;
                refused.iter().try_for_each(|reason| field(out, "  tried", reason))?;
                field(out, "  stderr", stderr)?;
            }
            Entry::Call { call, .. } => {
                field(out, "  reply", call.reply.as_deref().unwrap_or_default())?
            }
            Entry::Thought { text, .. } => field(out, "  thought", text)?,
            Entry::Talk { text, .. } => field(out, "  said", text)?,
            Entry::Fault { code, message, .. } => {
                field(out, "  fault", &format!("{code}: {message}"))?
            }
            Entry::Action { action, .. } => field(out, "  action", &action.to_string())?,
            Entry::Event { .. } => {}
        }
    }
    Ok(())
}

fn field(out: &mut impl Write, name: &str, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(out, "  {name:14} {}", printable(line)))
}
