//! Wording and colour that the commands share.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

const LISTED: usize = 12;

fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn good(text: impl Display) -> String {
    styled(AnsiColor::Green.on_default().bold(), text)
}

pub fn bad(text: impl Display) -> String {
    styled(AnsiColor::Red.on_default().bold(), text)
}

pub fn unsure(text: impl Display) -> String {
    styled(AnsiColor::Yellow.on_default().bold(), text)
}

pub fn calm(text: impl Display) -> String {
    styled(AnsiColor::Cyan.on_default().bold(), text)
}

/// The user's text with its control characters spelt out, so that it cannot steer the terminal.
pub fn shown(text: impl Display) -> String {
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.to_string().chars().map(spell).collect()
}

/// A name, in quotes if it would not be seen as one word.
pub fn name(text: impl Display) -> String {
    let text = shown(text);
    if text.is_empty() || text.contains(char::is_whitespace) { format!("\"{text}\"") } else { text }
}

/// All of a trace.
pub fn word<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(name).collect::<Vec<_>>().join(" ")
}

/// The first few of a set.
pub fn list<T: Display>(items: &[T]) -> String {
    let some = items.iter().take(LISTED).map(name).collect::<Vec<_>>().join(", ");
    if items.len() > LISTED { format!("{some} and {} more", items.len() - LISTED) } else { some }
}

/// `1 state`, `2 states`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Indented rows of a heading and its value.
pub fn table<H: Display>(rows: impl IntoIterator<Item = (H, String)>) -> String {
    let rows: Vec<(String, String)> = rows.into_iter().map(|(heading, value)| (heading.to_string(), value)).collect();
    let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    rows.iter().map(|(heading, value)| format!("  {heading:width$}  {value}\n")).collect()
}
