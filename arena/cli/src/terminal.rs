//! Text and tables for a terminal or a pipe.

use std::io::{self, Write};

use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, Table};
use serde::Serialize;

/// `text` with nothing left in it that a terminal would obey, or that would start a new line.
pub fn printable(text: &str) -> String {
    let is_directional = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let harmless = |c: char| match c {
        '\t' => ' ',
        _ if c.is_control() || is_directional(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(harmless).collect()
}

/// Tells the user something on stderr.
pub fn note(text: &str) {
    for line in text.lines() {
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    write_json(io::stdout().lock(), value)
}

/// Writes one line of JSON without holding it, as a record may be very long.
pub(crate) fn write_json(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    serde_json::to_writer(&mut out, value)?;
    writeln!(out).and_then(|()| out.flush())
}

/// A plain table. A heading that starts with `>` has its column aligned to the right.
pub(crate) fn table(
    headings: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> String {
    let headings = headings.iter().map(AsRef::as_ref);
    let mut table = Table::new();
    table
        .load_style(NOTHING)
        .set_header(headings.clone().map(|heading| heading.trim_start_matches('>')));
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| printable(&cell))));
    for (column, heading) in table.column_iter_mut().zip(headings) {
        // A column without a heading belongs to the one before.
        column.set_padding((if heading.is_empty() { 1 } else { 2 }, 0));
        if heading.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

pub(crate) fn to_the_minute(rfc3339: &str) -> String {
    format!("{:.16} UTC", rfc3339.replace('T', " "))
}

/// Prints `items` as JSON, or else as a table with a `row` for each.
pub(crate) fn print_list<T: Serialize, const N: usize>(
    items: &[T],
    as_json: bool,
    headings: [&str; N],
    row: impl Fn(&T) -> [String; N],
) -> io::Result<()> {
    if as_json {
        return print_json(&items);
    } else if items.is_empty() {
        note("There are none yet.");
        return Ok(());
    }
    writeln!(io::stdout(), "{}", table(&headings, items.iter().map(row)))
}

/// Prints text that may quote a stranger.
pub(crate) fn print_lines(text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(io::stdout(), "{}", printable(line)))
}
