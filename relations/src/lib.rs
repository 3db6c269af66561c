//! Refinement relations between state machines, each decided as a game.
//!
//! This crate is an internal part of `quiesco`. Depend on that crate, whose interface is stable.

mod alphabets;
mod comparison;
mod containment;
mod determiniser;
mod explain;
mod linear;
mod relation;
mod simulation;
mod visited;
mod witness;

pub use comparison::{CheckError, CheckOptions, Comparison, check};
pub use determiniser::{Arc, Determiniser, suspended};
pub use relation::Relation;
pub use witness::{Counterexample, Move, Position, Strategy, Verdict, Violation, Witness};
