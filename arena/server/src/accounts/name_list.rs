//! A list of entrants, as it is typed or as a spreadsheet saves it.

use std::collections::HashMap;

use itertools::Itertools;

use crate::names;

const MAX_NAME_CHARS: usize = 40;
/// A row that has the headings of one of these, in any letter case, says where the names are.
const NAME_HEADINGS: &[&[&str]] = &[
    &["entrant"],
    &["first name", "last name"],
    &["first name", "surname"],
    &["given name", "family name"],
    &["name"],
    &["names"],
    &["full name"],
    &["student"],
    &["student name"],
    &["team"],
    &["team name"],
];

/// The names in their order. The error names the line that is wrong.
pub(super) fn read(text: &str) -> Result<Vec<String>, String> {
    let rows = rows(text)?;
    let (_, first) = rows.first().ok_or("the list has no names")?;
    let column_of = |heading: &&str| {
        first.iter().position(|cell| cell.replace('_', " ").eq_ignore_ascii_case(heading))
    };
    let headed: Option<Vec<_>> =
        NAME_HEADINGS.iter().find_map(|headings| headings.iter().map(column_of).collect());
    let rows = &rows[usize::from(headed.is_some())..];
    let width = if headed.is_some() { first.len() } else { 1 };
    let columns = headed.unwrap_or(vec![0]);

    let mut lines = HashMap::new();
    let mut entrants = Vec::new();
    for (line, cells) in rows {
        if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "line {line} has {} columns; head the column of names with \"name\", and put quotes around a name that has a comma",
                cells.len()
            ));
        }
        let name = columns.iter().filter_map(|&column| cells.get(column)).join(" ");
        let name = name.trim().replace('\u{a0}', " ");
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
            return Err(format!("line {line}: a name has 1 to {MAX_NAME_CHARS} characters"));
        }
        let name =
            names::check_for_account(&name).map_err(|problem| format!("line {line}: {problem}"))?;
        if let Some(earlier) = lines.insert(name.to_lowercase(), line) {
            return Err(format!(
                "lines {earlier} and {line} both have {name:?}; give two people two names"
            ));
        }
        entrants.push(name);
    }
    if entrants.is_empty() { Err("the list has no names".into()) } else { Ok(entrants) }
}

/// The cells of each row that has any, with the number of its line.
fn rows(text: &str) -> Result<Vec<(usize, Vec<String>)>, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // A spreadsheet writes semicolons where the comma is the decimal sign, and tabs to the clipboard.
    let first_line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter =
        [b'\t', b';'].into_iter().find(|&it| first_line.as_bytes().contains(&it)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|error| error.to_string())?;
        let position = record.position().expect("a record that was read has a position");
        // The position is that of the blank lines before the record.
        let blank_lines = text.as_bytes()[position.byte() as usize..]
            .iter()
            .take_while(|&&byte| byte == b'\n')
            .count();
        let line = position.line() as usize + blank_lines;
        if record.iter().any(|cell| !cell.is_empty()) {
            rows.push((line, record.iter().map(str::to_owned).collect()));
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gives_the_same_names_however_it_was_saved() {
        for text in [
            "Ada Byron\nZoë Ng",
            "\u{feff}Name\r\n\r\n Ada  Byron \r\nZoe\u{308}\u{a0}Ng\r\n\r\n",
            "Ada Byron,,\r,,\r\"Zoë Ng\",,\r",
            "Email;NAME;Mark\na@example.com;Ada Byron;1,5\n;Zoë Ng;",
            "Last_Name\tFirst name\nByron\tAda\nNg\tZoë",
        ] {
            assert_eq!(read(text).unwrap(), ["Ada Byron", "Zoë Ng"], "{text:?}");
        }
        assert_eq!(read("\"Byron, Ada\"").unwrap(), ["Byron, Ada"]);
    }

    #[test]
    fn a_list_that_could_be_misread_is_refused_with_its_line() {
        for (text, words) in [
            ("Bob\n\nByron, Ada", "line 3 has 2 columns"),
            ("name\nByron, Ada", "line 2 has 2 columns"),
            ("Ada\nBob\nADA", "lines 1 and 3"),
            ("name,mail\n,a@example.com", "line 2: a name has"),
            ("\"Ada\nBob\nEve", "line 1: a name is one line"),
            ("name\n", "no names"),
        ] {
            let refusal = read(text).unwrap_err();
            assert!(refusal.contains(words), "{text:?}: {refusal}");
        }
    }
}
