//! `quiesco info`

use std::path::PathBuf;

use clap::Args;
use quiesco::{Kind, Summary};
use quiesco_automata::format::file;
use serde_json::{Value, json};

use super::console::{Console, Outcome, Report, Status};
use super::options::Reading;
use super::text;

/// Show a model's size, alphabet and properties
#[derive(Args)]
#[command(after_help = "Example: quiesco info door.aut")]
pub struct Info {
    /// The model
    model: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Info {
    pub fn run(self, console: &mut Console) -> Outcome {
        let summary = self.reading.load(&self.model, console)?.summary();
        let text = format!(
            "{} is {}\n{}",
            text::shown(file::name(&self.model)),
            summary.kind.described(),
            text::table(rows(&summary))
        );
        Ok(Report { status: Status::Success, text, json: object(&summary) })
    }
}

fn counted(names: &[String]) -> String {
    if names.is_empty() { "none".to_owned() } else { format!("{}: {}", names.len(), text::list(names)) }
}

fn yes_unless(objection: Option<String>) -> String {
    objection.map_or("yes".to_owned(), |objection| format!("no: {objection}"))
}

fn rows(summary: &Summary) -> Vec<(&'static str, String)> {
    let is_system = matches!(summary.kind, Kind::Interface | Kind::Lts);
    let mut rows = vec![
        ("states", summary.states.to_string()),
        ("transitions", summary.transitions.to_string()),
        ("initial state", text::name(&summary.initial)),
    ];
    if summary.kind != Kind::Lts {
        rows.push(("inputs", counted(&summary.inputs)));
        rows.extend((summary.kind != Kind::Dfa).then(|| ("outputs", counted(&summary.outputs))));
    }
    rows.extend((!summary.undirected.is_empty()).then(|| ("without direction", counted(&summary.undirected))));
    rows.push(("deterministic", if summary.deterministic { "yes" } else { "no" }.to_owned()));
    if summary.kind != Kind::Lts {
        let refusal = summary
            .refusal
            .as_ref()
            .map(|(state, input)| format!("state {} lacks {}", text::name(state), text::name(input)));
        rows.push((if is_system { "input-enabled" } else { "complete" }, yes_unless(refusal)));
    }
    if is_system {
        let cycle = summary
            .divergence
            .as_ref()
            .map(|state| format!("yes: state {} is on a cycle of internal steps", text::name(state)));
        rows.push(("divergent", cycle.unwrap_or("no".to_owned())));
    }
    let no_return =
        summary.no_return.as_ref().map(|state| format!("state {} cannot return to the initial one", text::name(state)));
    rows.push(("strongly connected", yes_unless(no_return)));
    rows.push(("unreachable states", counted(&summary.unreachable)));
    rows.push(("deadlocks", counted(&summary.deadlocks)));
    rows
}

fn object(summary: &Summary) -> Value {
    json!({
        "kind": summary.kind.to_string(),
        "states": summary.states,
        "transitions": summary.transitions,
        "inputs": summary.inputs.len(),
        "outputs": summary.outputs.len(),
        "initial": summary.initial,
        "alphabet": { "inputs": summary.inputs, "outputs": summary.outputs, "undirected": summary.undirected },
        "deterministic": summary.deterministic,
        "input_enabled": summary.refusal.is_none(),
        "divergent": summary.divergence.is_some(),
        "strongly_connected": summary.no_return.is_none(),
        "unreachable": summary.unreachable.len(),
        "deadlocks": summary.deadlocks.len(),
    })
}
