//! Starting a tournament on a server, and following it.

use std::time::Duration;

use anyhow::{Context as _, Result};
use arena_agents::AgentSpec;
use arena_tournament::{Spec, Standings, Venue};
use indicatif::ProgressBar;
use reqwest::Url;
use uuid::Uuid;

use super::choices::Choices;
use super::output::Output;
use crate::remote::{Failure, Remote};
use crate::signals::until_interrupted;
use crate::terminal::note;
use crate::{Context, wrong_usage};

const POLLING: Duration = Duration::from_millis(500);

pub(super) fn run(
    context: &Context,
    url: Url,
    show: Option<Uuid>,
    choices: Choices,
    output: &Output,
) -> Result<()> {
    let spec = if show.is_none() { Some(spec_to_send(context, choices)?) } else { None };
    let remote = Remote::new(url)?;
    let following = async {
        let mut standings: Standings = match (spec, show) {
            (Some(spec), _) => {
                let token = remote.admin_token(&context.data_folder()?);
                parse(remote.start_tournament(&spec, token.as_deref()).await.map_err(
                    |failure| match failure {
                        Failure::Refused(why) => wrong_usage(why),
                        other => other.into(),
                    },
                )?)?
            }
            (None, id) => {
                parse(remote.get(&format!("api/tournaments/{}", id.unwrap_or_default())).await?)?
            }
        };
        let path = format!("api/tournaments/{}", standings.tournament_id);
        if show.is_none() {
            note(&format!(
                "It has begun: {}tournaments/{}\nCtrl-C leaves it running.",
                remote.url, standings.tournament_id
            ));
            let bar = ProgressBar::new_spinner();
            while !standings.ending.is_final() {
                bar.set_message(standings.findings.last().cloned().unwrap_or_default());
                tokio::time::sleep(POLLING).await;
                match remote.get(&path).await {
                    // It goes on when the server is back.
                    Err(Failure::Passing(_)) => {}
                    reply => standings = parse(reply?)?,
                }
            }
            bar.finish_and_clear();
        }
        let page = match output.report {
            Some(_) => {
                Some(String::from_utf8(remote.get(&format!("{path}/report?commands=true")).await?)?)
            }
            None => None,
        };
        output.write(&standings, page)
    };
    until_interrupted(following)?
        .context("no longer following it; see it again with --server URL --show ID")?
}

fn parse(reply: Vec<u8>) -> Result<Standings> {
    serde_json::from_slice(&reply).context("the server's standings cannot be read")
}

/// The spec is checked here too, where a file's lines are known.
fn spec_to_send(context: &Context, choices: Choices) -> Result<Spec> {
    let (mut spec, plan) = choices.check(context, Venue::Hosted)?;
    // Unless the entrants are named, only the server knows how many they are.
    if !spec.agents.is_empty() {
        plan.outlook(0).iter().for_each(|sentence| note(sentence));
    }
    // Agents are sent as they are typed, which does not say who is trusted.
    spec.trusted.extend(spec.agents.iter().filter(|agent| agent.trusted).map(AgentSpec::name));
    Ok(Spec { startup: None, budget: None, ..spec })
}
