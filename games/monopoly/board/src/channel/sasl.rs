//! Logging in to a network's account by SASL's PLAIN mechanism, as IRCv3 carries it.

use base64::prelude::{BASE64_STANDARD, Engine};

/// The most that one `AUTHENTICATE` carries.
const PART: usize = 400;

pub(crate) struct Login {
    pub(crate) account: String,
    pub(crate) password: String,
}

impl Login {
    pub(super) fn encoded(&self) -> String {
        BASE64_STANDARD.encode(format!("\0{}\0{}", self.account, self.password))
    }

    /// The answer to `AUTHENTICATE +`. A part that is not full ends it, and an empty one is written `+`.
    pub(super) fn lines(&self) -> Vec<String> {
        let encoded = self.encoded();
        let line = |start: usize| match &encoded[start..encoded.len().min(start + PART)] {
            "" => "AUTHENTICATE +".to_owned(),
            part => format!("AUTHENTICATE {part}"),
        };
        (0..=encoded.len()).step_by(PART).map(line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_login_comes_in_parts_and_never_ends_on_a_full_one() {
        let lengths = |bytes: usize| {
            let login = Login { account: "a".into(), password: "p".repeat(bytes - 3) };
            login.lines().iter().map(|line| line.len() - "AUTHENTICATE ".len()).collect::<Vec<_>>()
        };
        assert_eq!([lengths(6), lengths(300), lengths(303)], [vec![8], vec![400, 1], vec![400, 4]]);
    }
}
