//! Hand histories in the PHH format: one hand in a `.phh` file, or one table per hand in a `.phhs`.
//!
//! Players are numbered from the button's left, so the last is the button. Heads-up that makes `p1`
//! the big blind, and the format lists the forced bets in reverse.

mod amount;
mod export;
mod file;
mod history;
mod notation;
mod replay;
mod seating;

pub use amount::Amount;
pub use export::{export, export_hands};
pub use file::{Hand, Unreadable, read};
pub use history::Played;
