//! A seat's view in a few lines, for language models.

use serde_json::Value;

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none yet".into(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

pub(crate) fn text_view(state: &Value) -> Option<String> {
    let of = |key: &str| words(&state[key]);
    let to_call = state["current_bet"]
        .as_u64()?
        .saturating_sub(state["your_bet"].as_u64()?)
        .min(state["your_chips"].as_u64()?);
    let mut lines = vec![
        format!(
            "Hand {} of {}, {}. Blinds {}/{}. Pot {}.",
            of("hand_num"),
            of("max_hands"),
            of("phase"),
            of("small_blind"),
            of("big_blind"),
            of("pot")
        ),
        format!(
            "Your cards: {}. Board: {}. To call: {to_call}.",
            of("your_hand"),
            of("community_cards")
        ),
    ];
    for player in
        state["players"].as_array()?.iter().filter(|player| player["status"] != "eliminated")
    {
        let [id, position, status, chips, bet] =
            ["id", "position", "status", "chips", "bet"].map(|key| words(&player[key]));
        let you = if player["id"] == state["your_player_id"] { " (you)" } else { "" };
        let net = player.get("net").map(|net| format!(", {net} won so far")).unwrap_or_default();
        lines.push(format!(
            "{id}{you}, {position}, {status}: {chips} behind, {bet} in on this street{net}"
        ));
    }
    Some(lines.join("\n"))
}
