//! Chips, and how many seats may hold them.

/// An amount of chips.
pub type Chips = u64;

/// The most seats in one hand. Hand histories have tables of ten.
pub(crate) const MAX_SEATS: usize = 10;
pub(crate) const MAX_MATCH_SEATS: usize = 9;

/// Chips by seat number.
pub(crate) type PerSeat = [Chips; MAX_SEATS];
