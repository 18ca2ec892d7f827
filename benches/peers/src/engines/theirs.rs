//! Hands in rs_poker's arena, which plays one to a simulation, with no historian.

use std::sync::atomic::{AtomicU32, Ordering};

use async_trait::async_trait;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rs_poker::arena::action::AgentAction;
use rs_poker::arena::{Agent, GameState, GameStateBuilder, HoldemSimulationBuilder};

use super::{Policy, Work};

const HANDS: u32 = 20_000;

static ACTIONS: AtomicU32 = AtomicU32::new(0);

struct Player(Policy, SmallRng);

#[async_trait]
impl Agent for Player {
    async fn act(&mut self, _: u128, state: &GameState) -> AgentAction {
        // There is one thread, and this is quicker than an atomic addition.
        ACTIONS.store(ACTIONS.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        let Self(Policy::Uniform, random) = self else { return AgentAction::Call };
        let bet = state.current_round_bet();
        let may_fold = bet > state.current_round_current_player_bet();
        match random.random_range(0..2 + u8::from(may_fold)) {
            0 => AgentAction::Call,
            1 => AgentAction::Bet(bet + state.current_round_min_raise()),
            _ => AgentAction::Fold,
        }
    }

    fn name(&self) -> &str {
        "player"
    }
}

/// Returns how many actions they took.
fn play(seats: usize, policy: Policy) -> u32 {
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("it starts");
    let mut random = SmallRng::seed_from_u64(0);
    runtime.block_on(async {
        for hand in 0..HANDS as usize {
            let table = GameStateBuilder::new().num_players_with_stack(seats, 10_000.0);
            let table =
                table.blinds(100.0, 50.0).dealer_idx(hand % seats).max_raises_per_round(None);
            let player = |_| Box::new(Player(policy, SmallRng::from_rng(&mut random))) as _;
            let simulation = HoldemSimulationBuilder::default()
                .game_state(table.build().expect("a valid table"))
                .agents((0..seats).map(player).collect())
                .build_with_rng(SmallRng::from_rng(&mut random));
            simulation.expect("a valid simulation").run().await;
        }
    });
    ACTIONS.swap(0, Ordering::Relaxed)
}

pub fn hands(seats: usize, policy: Policy) -> Work {
    Box::new(move || {
        play(seats, policy);
        HANDS
    })
}

pub fn actions(seats: usize, policy: Policy) -> Work {
    Box::new(move || play(seats, policy))
}
