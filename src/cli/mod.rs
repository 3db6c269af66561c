//! The command line: one file for each command, and a few that they share.

mod audit;
mod check;
mod compose;
mod console;
mod convert;
mod draw;
mod generate;
mod hunt;
mod infer;
mod info;
mod learn;
mod learning;
mod options;
mod pictures;
mod requirements;
mod run;
mod sequence;
mod simulate;
mod suites;
mod system;
mod test;
mod text;
mod verdicts;
mod verify;
mod witness;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use console::Console;

/// Conformance of state machines: check models against each other.
#[derive(Parser)]
#[command(name = "quiesco", version, after_help = STATUS, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    /// Treat warnings as errors
    #[arg(long, global = true, help_heading = "Output")]
    strict: bool,
    #[command(flatten)]
    bounds: options::Bounds,
}

const STATUS: &str = "Exit status: 0 holds or passed, 1 does not hold or failed, 2 bad call or input, 3 undecided.";

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one value in a run")]
enum Command {
    Check(check::Check),
    Info(info::Info),
    Convert(convert::Convert),
    Draw(draw::Draw),
    Gen(generate::Gen),
    Sequence(sequence::Sequence),
    Audit(audit::Audit),
    Run(run::Run),
    Test(test::Test),
    Simulate(simulate::Simulate),
    Learn(learn::Learn),
    Infer(infer::Infer),
    Verify(verify::Verify),
    Hunt(hunt::Hunt),
    Compose(compose::Compose),
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut console = Console::new(arguments.json, arguments.strict, arguments.bounds.limits());
    let outcome = match arguments.command {
        Command::Check(command) => command.run(&mut console),
        Command::Info(command) => command.run(&mut console),
        Command::Convert(command) => command.run(&mut console),
        Command::Draw(command) => command.run(&mut console),
        Command::Gen(command) => command.run(&mut console),
        Command::Sequence(command) => command.run(&mut console),
        Command::Audit(command) => command.run(&mut console),
        Command::Run(command) => command.run(&mut console),
        Command::Test(command) => command.run(&mut console),
        Command::Simulate(command) => command.run(&mut console),
        Command::Learn(command) => command.run(&mut console),
        Command::Infer(command) => command.run(&mut console),
        Command::Verify(command) => command.run(&mut console),
        Command::Hunt(command) => command.run(&mut console),
        Command::Compose(command) => command.run(&mut console),
    };
    console.finish(outcome)
}
