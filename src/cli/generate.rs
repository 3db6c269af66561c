//! `quiesco gen`

use std::path::PathBuf;

use clap::Args;
use quiesco::{Diagnostic, GenOptions, generate};

use super::console::{Console, Outcome};
use super::options::{Bounds, Reading};
use super::suites::{Completion, SuiteOutput};

/// Generate a test suite from a specification
#[derive(Args)]
#[command(after_help = "Example: quiesco gen tcp.dot --extra-states 1 -o tcp.jsonl")]
pub struct Gen {
    /// The specification
    #[arg(value_name = "SPEC")]
    specification: PathBuf,
    /// best, w, wp, hsi, h, spy, spyh, s, ads or tour [default: best]
    #[arg(short, long)]
    method: Option<String>,
    /// How many states the implementation may have beyond those of the minimal specification
    #[arg(short = 'k', long, value_name = "K", default_value_t = 0)]
    extra_states: usize,
    /// How hard `best` tries; its time grows in proportion
    #[arg(long, value_name = "N", default_value_t = GenOptions::default().effort as u16)]
    effort: u16,
    /// Fixes all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Refuse a suite that is estimated to be larger
    #[arg(long, value_name = "N", default_value_t = GenOptions::default().max_symbols)]
    max_symbols: u64,
    #[command(flatten)]
    completion: Completion,
    #[command(flatten)]
    output: SuiteOutput,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    bounds: Bounds,
}

impl Gen {
    pub fn run(self, console: &mut Console) -> Outcome {
        let model = self.reading.load(&self.specification, console)?;
        let mut options = GenOptions::default();
        options.method = self
            .method
            .as_deref()
            .unwrap_or("best")
            .parse()
            .map_err(|cause| Diagnostic::error(format!("--method for a Mealy machine: {cause}")))?;
        (options.extra_states, options.effort, options.seed) = (self.extra_states, self.effort.into(), self.seed);
        (options.max_symbols, options.limits) = (self.max_symbols, self.bounds.limits());
        let suite = generate(&self.completion.machine(&model, console)?, &options)?;
        self.output.save(&suite, console)
    }
}
