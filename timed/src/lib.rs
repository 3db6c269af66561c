//! Deterministic timed automata, their zones and their learners.
//!
//! This crate is an internal part of `quiesco`. Depend on that crate, whose interface is stable.

mod automaton;
mod format;
mod guard;
mod inclusion;
mod learn;
mod schedule;
mod simulation;
mod time;
mod zone;

pub use automaton::{TimedAutomaton, TimedKind};
pub use inclusion::{TimedVerdict, check_timed};
pub use learn::{TimedEvidence, TimedLearnOptions, TimedLearned, learn_timed};
pub use simulation::TimedSimulation;
pub use time::{Time, TimedWord};
