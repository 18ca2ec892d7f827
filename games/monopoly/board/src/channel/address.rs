//! `irc://HOST:PORT/CHANNEL`

use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Debug, PartialEq)]
pub(crate) struct Address {
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) uses_tls: bool,
    pub(super) channel: String,
}

impl Address {
    /// An error does not quote `text`, which may hold a password.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        const FORM: &str = "write it as irc://HOST[:PORT]/CHANNEL, or with ircs:// for TLS";
        let url = Url::parse(text).map_err(|_| FORM)?;
        let (uses_tls, usual_port) = match url.scheme() {
            "irc" => (false, 6667),
            "ircs" => (true, 6697),
            _ => return Err(FORM),
        };
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err("give the nick with --nick, and the password in ARENA_IRC_PASSWORD");
        }
        // A URL takes the `#` of `/#monop` for the start of a fragment.
        let fragment = url.fragment().map(|name| format!("#{name}")).unwrap_or_default();
        let written = format!("{}{fragment}", url.path().trim_matches('/'));
        let name = percent_decode_str(&written).decode_utf8().map_err(|_| FORM)?;
        let is_forbidden = |c: char| c.is_control() || c == ' ' || c == ',';
        if name.trim_start_matches('#').is_empty() || name.contains(is_forbidden) {
            return Err(FORM);
        }
        Ok(Self {
            host: url.host_str().ok_or(FORM)?.trim_matches(['[', ']']).to_owned(),
            port: url.port().unwrap_or(usual_port),
            uses_tls,
            channel: if name.starts_with(['#', '&']) { name.into() } else { format!("#{name}") },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_channel_is_written_in_any_usual_way() {
        for (text, host, port, uses_tls, channel) in [
            ("irc://example.test/monop", "example.test", 6667, false, "#monop"),
            ("ircs://example.test/#monop", "example.test", 6697, true, "#monop"),
            ("irc://[::1]:7000/%23%23monop", "::1", 7000, false, "##monop"),
        ] {
            let host = host.to_owned();
            let channel = channel.to_owned();
            assert_eq!(Address::parse(text), Ok(Address { host, port, uses_tls, channel }));
        }
        for text in ["host/a", "http://host/a", "irc://host", "irc://host/#", "irc://h/a%0D%0AQUIT"]
        {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }
}
