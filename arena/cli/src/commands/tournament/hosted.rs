//! Starting or scheduling a tournament on a server, and following it.

use std::time::Duration;

use anyhow::{Context as _, Result};
use arena_agents::AgentSpec;
use arena_server::{NewSchedule, ScheduleRow};
use arena_tournament::{Spec, Standings, Until, Venue};
use clap::Args;
use indicatif::ProgressBar;
use reqwest::Url;
use uuid::Uuid;

use super::choices::Choices;
use super::output::Output;
use crate::remote::{Failure, Remote};
use crate::signals::until_interrupted;
use crate::terminal::{note, print_json, printable};
use crate::{Context, wrong_usage};

const POLLING: Duration = Duration::from_millis(500);

#[derive(Args)]
pub(super) struct Timing {
    /// Have the server start it at this moment, such as 2027-01-31T18:00:00Z, or after this long
    #[arg(long, value_name = "TIME", requires = "server", conflicts_with_all = ["show", "report", "csv"])]
    at: Option<Until>,

    /// Have it start again this often, such as 1week
    #[arg(long, value_name = "TIME", requires = "at")]
    every: Option<String>,
}

pub(super) fn run(
    context: &Context,
    url: Url,
    show: Option<Uuid>,
    choices: Choices,
    timing: Timing,
    output: &Output,
) -> Result<()> {
    let remote = Remote::new(url)?;
    let following = async {
        if let Some(id) = show {
            let standings = remote.get(&["tournaments", &id.to_string()]).json().await?;
            return write(&remote, &standings, output).await;
        }
        let tournament = spec_to_send(context, choices)?;
        let remote = remote.into_admin(&context.data_folder()?);
        let Some(at) = timing.at else {
            let started = remote.post(&["tournaments"], &tournament).json().await;
            return follow(&remote, started.map_err(as_usage)?, output).await;
        };
        let schedule = NewSchedule { at, every: timing.every, tournament };
        let row: ScheduleRow =
            remote.post(&["schedules"], &schedule).json().await.map_err(as_usage)?;
        let next_at = row.next_at.as_deref().unwrap_or_default();
        note(&format!(
            "Schedule {} starts it at {next_at}: {}tournaments",
            row.schedule_id, remote.url
        ));
        Ok(if output.json { print_json(&row) } else { Ok(()) }?)
    };
    until_interrupted(following)?
        .context("no longer following it; see it again with --server URL --show ID")?
}

fn as_usage(failure: Failure) -> anyhow::Error {
    match failure {
        Failure::Refused(why) => wrong_usage(why),
        other => other.into(),
    }
}

/// Waits for the end of a tournament that has just begun, and writes its results.
pub(crate) async fn follow(
    remote: &Remote,
    mut standings: Standings,
    output: &Output,
) -> Result<()> {
    let id = standings.tournament_id.to_string();
    note(&format!("It has begun: {}tournaments/{id}\nCtrl-C leaves it running.", remote.url));
    let bar = ProgressBar::new_spinner();
    while !standings.ending.is_final() {
        let mut news = standings.findings.last().cloned().unwrap_or_default();
        if !standings.waiting_for.is_empty() {
            news += &format!(" It is waiting for {}.", standings.waiting_for.join(", "));
        }
        bar.set_message(printable(&news));
        tokio::time::sleep(POLLING).await;
        match remote.get(&["tournaments", &id]).json().await {
            // It goes on when the server is back.
            Err(Failure::Passing(_)) => {}
            reply => standings = reply?,
        }
    }
    bar.finish_and_clear();
    write(remote, &standings, output).await
}

async fn write(remote: &Remote, standings: &Standings, output: &Output) -> Result<()> {
    let report = remote.get(&["tournaments", &standings.tournament_id.to_string(), "report"]);
    let page = match output.report {
        Some(_) => Some(String::from_utf8(report.bytes().await?)?),
        None => None,
    };
    output.write(standings, page)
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
