//! A running hash of a match's moves. It is stored, so it never changes.
//!
//! Writing each action as JSON would take as long as playing it, so this hashes the values straight
//! from `Serialize`. It takes in the names of variants and not their numbers, so that a game may gain
//! an action. It guards against accidents, not against forgery.

use arena_core::Seat;
use serde::ser::{self, Serialize, Serializer};
use serde_json::Error;

#[derive(Clone, Copy, Default)]
pub(super) struct Digest(u64);

impl Digest {
    #[inline]
    pub(super) fn add_move(&mut self, seat: Seat, action: &impl Serialize) {
        // Each action is hashed from a fresh start, so that the compiler works out the part for its names.
        let mut of_action = Self::default();
        action.serialize(&mut of_action).expect("an action has a JSON form");
        self.add(of_action.0 ^ seat.index() as u64);
    }

    pub(super) fn value(&self) -> u64 {
        self.0
    }

    /// Each step is a bijection of the state, so one changed number always changes the digest.
    #[inline]
    fn add(&mut self, number: u64) {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        self.0 = (self.0.rotate_left(23) ^ number).wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
    }

    #[inline]
    fn add_bytes(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            self.add(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }
}

/// Writes methods of `Serializer`, each from its arguments, its result and its body.
macro_rules! methods {
    ($this:ident; $($name:ident $(<$value:ident>)? ($($argument:tt: $kind:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline]
        fn $name $(<$value: Serialize + ?Sized>)? (self, $($argument: $kind),*) -> Result<$result, Error> {
            let $this = self;
            Ok($body)
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut Digest {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! { digest;
        serialize_bool(value: bool) -> () { digest.add(value.into()) }
        serialize_char(value: char) -> () { digest.add(value.into()) }
        serialize_i8(value: i8) -> () { digest.add(value as u64) }
        serialize_i16(value: i16) -> () { digest.add(value as u64) }
        serialize_i32(value: i32) -> () { digest.add(value as u64) }
        serialize_i64(value: i64) -> () { digest.add(value as u64) }
        serialize_u8(value: u8) -> () { digest.add(value.into()) }
        serialize_u16(value: u16) -> () { digest.add(value.into()) }
        serialize_u32(value: u32) -> () { digest.add(value.into()) }
        serialize_u64(value: u64) -> () { digest.add(value) }
        serialize_i128(value: i128) -> () { digest.add_bytes(&value.to_le_bytes()) }
        serialize_u128(value: u128) -> () { digest.add_bytes(&value.to_le_bytes()) }
        serialize_f32(value: f32) -> () { digest.add(value.to_bits().into()) }
        serialize_f64(value: f64) -> () { digest.add(value.to_bits()) }
        serialize_str(value: &str) -> () { digest.add_bytes(value.as_bytes()) }
        serialize_bytes(value: &[u8]) -> () { digest.add_bytes(value) }
        serialize_none() -> () { digest.add(u64::MAX) }
        serialize_some<T>(value: &T) -> () { value.serialize(digest)? }
        serialize_unit() -> () { digest.add(u64::MAX) }
        serialize_unit_struct(_: Name) -> () { digest.add(u64::MAX) }
        serialize_unit_variant(_: Name, _: u32, variant: Name) -> () { variant.serialize(digest)? }
        serialize_newtype_struct<T>(_: Name, value: &T) -> () { value.serialize(digest)? }
        serialize_newtype_variant<T>(_: Name, _: u32, variant: Name, value: &T) -> () {
            (variant, value).serialize(digest)?
        }
        serialize_seq(_: Option<usize>) -> Self { digest }
        serialize_tuple(_: usize) -> Self { digest }
        serialize_tuple_struct(_: Name, _: usize) -> Self { digest }
        serialize_tuple_variant(_: Name, _: u32, variant: Name, _: usize) -> Self {
            digest.add_bytes(variant.as_bytes());
            digest
        }
        serialize_map(_: Option<usize>) -> Self { digest }
        serialize_struct(_: Name, _: usize) -> Self { digest }
        serialize_struct_variant(_: Name, _: u32, variant: Name, _: usize) -> Self {
            digest.add_bytes(variant.as_bytes());
            digest
        }
    }
}

/// Implements the traits of compound values. The end of each is hashed, so that `[1], [2]` and
/// `[1, 2], []` differ, and so are the names of fields, since a field may be left out.
macro_rules! compounds {
    ($($compound:ident { $($method:ident($($key:ident)?)),* })*) => {$(
        impl ser::$compound for &mut Digest {
            type Ok = ();
            type Error = Error;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), Error> {
                $(self.add_bytes($key.as_bytes());)?
                value.serialize(&mut **self)
            })*

            #[inline]
            fn end(self) -> Result<(), Error> {
                self.serialize_unit()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[derive(serde::Serialize)]
    #[serde(tag = "type", content = "data", rename_all = "snake_case")]
    enum Move {
        Fold,
        Call,
        Raise { to: u32 },
        Swap { give: Vec<u8>, take: Vec<u8> },
    }

    fn digest(moves: &[(usize, Move)]) -> u64 {
        let mut digest = Digest::default();
        moves.iter().for_each(|(seat, action)| digest.add_move(Seat::new(*seat), action));
        digest.value()
    }

    #[test]
    fn any_change_to_the_moves_changes_the_digest() {
        let digests = [
            digest(&[]),
            digest(&[(0, Move::Fold)]),
            digest(&[(1, Move::Fold)]),
            digest(&[(0, Move::Call), (1, Move::Fold)]),
            digest(&[(1, Move::Fold), (0, Move::Call)]),
            digest(&[(0, Move::Raise { to: 2 })]),
            digest(&[(0, Move::Raise { to: 3 })]),
            digest(&[(0, Move::Swap { give: vec![1], take: vec![2] })]),
            digest(&[(0, Move::Swap { give: vec![1, 2], take: vec![] })]),
        ];
        assert_eq!(HashSet::from(digests).len(), digests.len());
    }
}
