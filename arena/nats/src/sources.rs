//! The code of entrants' hand-ins, on its way to the workers that opt in. It lies in the tournament's stream,
//! each part under a subject of its own.

use arena_referee::to_json;
use arena_submissions::{BuildLimits, Source};
use async_nats::jetstream::Context;
use async_nats::jetstream::stream::Stream;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Tell;
use crate::broker::publish;
use crate::messages::{ENVELOPE_BYTES, subject};

#[derive(Serialize, Deserialize)]
pub struct HandIn {
    pub source: Source,
    pub limits: BuildLimits,
    /// A game in which it has passed its check on the server.
    pub game: String,
}

fn part_subject(tournament: Uuid, agent: usize, part: usize) -> String {
    subject(tournament, &format!("source-{agent}-{part}"))
}

/// Stores the hand-in of the entrant with index `agent`. An empty part marks its end.
pub(crate) async fn send(
    context: &Context,
    tournament: Uuid,
    agent: usize,
    hand_in: &HandIn,
    tell: Tell<'_>,
) -> std::io::Result<()> {
    let text = to_json(hand_in);
    let parts = text
        .as_bytes()
        .chunks(context.client().max_payload().saturating_sub(ENVELOPE_BYTES).max(1));
    for (number, part) in parts.chain([&[][..]]).enumerate() {
        publish(context, &part_subject(tournament, agent, number), part, tell).await?;
    }
    Ok(())
}

pub(crate) async fn fetch(
    stream: &Stream<()>,
    tournament: Uuid,
    agent: usize,
) -> Result<HandIn, async_nats::Error> {
    let mut text = Vec::new();
    for number in 0.. {
        let part = stream
            .get_last_raw_message_by_subject(&part_subject(tournament, agent, number))
            .await?;
        if part.payload.is_empty() {
            break;
        }
        text.extend(part.payload);
    }
    Ok(serde_json::from_slice(&text)?)
}
