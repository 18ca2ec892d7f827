//! The templates of a prompt's two parts, with placeholders in braces.

pub(super) const SYSTEM_PLACEHOLDERS: [&str; 3] = ["game", "rules", "reply_format"];
pub(super) const TURN_PLACEHOLDERS: [&str; 5] = ["seat", "memory", "view", "state", "moves"];

/// Refuses a misspelt placeholder, which would otherwise be sent, and paid for, as it stands.
pub(super) fn check(setting: &str, template: Option<&str>, known: &[&str]) -> Result<(), String> {
    let pieces = template.unwrap_or_default().split('{').skip(1);
    let mut names = pieces.filter_map(|piece| Some(piece.split_once('}')?.0));
    let is_word =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    match names.find(|name| is_word(name) && !known.contains(name)) {
        Some(name) => {
            Err(format!("{setting} has no placeholder {{{name}}}; it has {}", known.join(", ")))
        }
        None => Ok(()),
    }
}

/// Replaces each `{name}` in one pass, so that a player's words are never taken for a placeholder.
pub(super) fn fill(template: &str, values: &[(&str, String)]) -> String {
    let filled = |piece: &str| {
        let value = piece.split_once('}').and_then(|(name, rest)| {
            values
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| format!("{value}{rest}"))
        });
        value.unwrap_or_else(|| format!("{{{piece}"))
    };
    let mut pieces = template.split('{');
    pieces.next().map(str::to_owned).into_iter().chain(pieces.map(filled)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_templates_own_placeholders_are_filled() {
        let values = [("talk", "{view}".to_owned()), ("view", "secret".to_owned())];
        assert_eq!(fill(r#"{talk} as {"a": {view}} {"#, &values), r#"{view} as {"a": secret} {"#);
    }
}
