//! Tests that need to set the stacks or the cards.

mod pokerkit;
mod scenarios;
