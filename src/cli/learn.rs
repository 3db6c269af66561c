//! `quiesco learn`

use clap::{Args, ValueEnum};
use quiesco::{Change, Evidence, LearnOptions, Learned, Model};
use serde_json::{Value, json};

use super::console::{Console, Outcome, Report, Status};
use super::learning::{self, Learning};
use super::options::{ModelOutput, Reading};
use super::system::SystemFlags;
use super::text;

const SHOWN_CHANGES: usize = 20;

/// Learn a Mealy machine or a DFA by asking a system
#[derive(Args)]
#[command(
    after_help = "With --kind dfa, the system answers each symbol, and an empty line, with accept or reject.\n\n\
    Example: quiesco learn --exec ./server --alphabet login,get,logout --journal server.jsonl -o server.dot"
)]
pub struct Learn {
    /// Take counterexamples from --model in place of testing, for benchmarks
    #[arg(long, requires = "model", conflicts_with_all = ["extra_states", "tests"], help_heading = "Learning")]
    teacher: Option<Teacher>,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    system: SystemFlags,
    #[command(flatten)]
    output: ModelOutput,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, ValueEnum)]
enum Teacher {
    Exact,
}

impl Learn {
    pub fn run(self, console: &mut Console) -> Outcome {
        self.output.check()?;
        let target = self.system.prepare(self.reading.options(), console)?;
        let (mut options, progress) = self.learning.options(&target, self.reading.options().kind, console)?;
        options.teacher = self.teacher.and(target.model.clone());
        let learned = quiesco::learn(&mut target.open(1, console)?, &options);
        drop(progress);
        match learned {
            Ok(learned) => self.output.save(&learned.model, console).map(|()| report(&learned, &options)),
            Err(error) => learning::stopped(error, &options, console),
        }
    }
}

fn report(learned: &Learned, options: &LearnOptions) -> Report {
    let (states, effort) = (learned.model.state_count(), &learned.effort);
    let mut json = learning::cost_json(effort);
    let filters = if options.filters == Default::default() { "" } else { "; if the filters hold" };
    let mut rows = vec![("rests on", format!("{}{filters}", learned.evidence)), ("cost", learning::cost(effort))];
    (json["states"], json["guarantee"], json["seed"]) = (json!(states), json!(rows[0].1), json!(learned.seed));
    if let Evidence::Tested { extra_states, random_tests, .. } = learned.evidence {
        (json["extra_states"], json["random_tests"]) = (json!(extra_states), json!(random_tests));
        rows.push(("seed", learned.seed.to_string()));
    }
    rows.extend((effort.glitches > 0).then(|| ("outvoted", text::count(effort.glitches, "stray answer"))));
    let kind = learned.model.kind().described();
    let mut text =
        format!("{} {kind} with {}\n{}", text::good("learned"), text::count(states, "state"), text::table(rows));
    if let Some(old) = &options.warm_start {
        let change = |change: &Change| json!({ "inputs": change.inputs, "state": change.state, "old": change.old, "new": change.new });
        json["changes"] = learned.changes.iter().map(change).collect::<Value>();
        text += &changes(&learned.changes, old, options);
    }
    Report { status: Status::Success, text, json }
}

fn changes(changes: &[Change], old: &Model, options: &LearnOptions) -> String {
    let before = learning::inputs_of(old);
    let only =
        |own: &[String], other: &[String]| own.iter().filter(|name| !other.contains(name)).cloned().collect::<Vec<_>>();
    let inputs =
        [("new inputs", only(&options.alphabet, &before)), ("inputs left out", only(&before, &options.alphabet))];
    let inputs = text::table(inputs.iter().filter(|row| !row.1.is_empty()).map(|row| (row.0, text::list(&row.1))));
    if changes.is_empty() {
        return format!("no output has changed\n{inputs}");
    }
    let mut rows = vec![["state", "was", "is now", "after"].map(str::to_owned)];
    rows.extend(changes.iter().take(SHOWN_CHANGES).map(|change| {
        let inputs = text::word(change.inputs.iter().filter(|input| !input.is_empty()));
        [text::name(&change.state), text::name(&change.old), text::name(&change.new), inputs]
    }));
    let more = if changes.len() > SHOWN_CHANGES { "  --json lists them all\n" } else { "" };
    let heading = format!(
        "{} from the model of {}",
        text::count(changes.len(), "change"),
        text::count(old.state_count(), "state")
    );
    format!("{heading}:\n{}{more}{inputs}", text::columns(&rows))
}
