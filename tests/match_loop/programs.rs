//! Real programs and a view that is larger than a pipe's buffer.

use arena_agents::prepare;
use arena_programs::{Surroundings, WardenCommand};
use arena_referee::Timeout;

use super::*;

const PADDING: usize = 300_000;

/// Picks 1 if the whole view arrived.
fn reader() -> SeatedAgent {
    let code = format!(
        "import json, sys\nfor request in (m['data'] for m in map(json.loads, sys.stdin) if \
         m['type'] == 'action_request'):\n pick = dict(type='pick', \
         data=dict(number=int(len(request['state']['padding']) == {PADDING})))\n ids = \
         dict(match_id=request['match_id'], request_id=request['request_id'])\n \
         print(json.dumps(dict(type='action', data=pick, **ids)), flush=True)"
    );
    let spec: AgentSpec = format!("cmd:python3 -c \"{code}\"").parse().unwrap();
    program(AgentSpec { timeout: "30s".parse().ok(), ..spec })
}

fn program(spec: AgentSpec) -> SeatedAgent {
    let warden = env!("CARGO_BIN_EXE_arena").into();
    let mut field = [spec];
    prepare(
        &mut field,
        &Surroundings {
            warden: WardenCommand::Executable(warden),
            data_folders: vec![],
            secret_files: vec![],
        },
    )
    .unwrap();
    field[0].seated(&models())
}

#[tokio::test]
async fn a_large_view_arrives_whole_while_a_program_that_never_reads_times_out_alone() {
    let brief = Some(Timeout(Duration::from_millis(50)));
    let deaf =
        program(AgentSpec { timeout: brief, startup: brief, .."cmd:sleep 600".parse().unwrap() });
    let config = json!({"rounds": 20, "padding": PADDING});
    let record = run(config, [deaf, reader()], Options::default()).await.unwrap();
    assert_eq!([result(&record, 0), result(&record, 1)], [(0, 20), (20, 0)]);
}
