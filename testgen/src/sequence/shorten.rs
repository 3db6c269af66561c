//! Cuts cycles and the end out of a checking sequence, for as long as its proof still holds.

use std::ops::Range;

use quiesco_automata::Mealy;
use quiesco_games::Budget;

use super::Sequence;
use crate::audit::proof::Prover;
use crate::graph::{Graph, Node};

const LONGEST_CUT: usize = 24;

/// `sequence` less the inputs in `cut`, unless its proof names a position there.
fn without(sequence: &Sequence, cut: Range<usize>) -> Option<Sequence> {
    let mut shorter = sequence.clone();
    shorter.word.drain(cut.clone());
    let loops = shorter.hints.loops.iter_mut().flat_map(|repeats| repeats.apart.iter_mut().chain([&mut repeats.end]));
    for position in
        shorter.hints.basis.iter_mut().map(|place| &mut place.1).chain(loops).filter(|position| **position > cut.start)
    {
        *position = position.checked_sub(cut.len()).filter(|&moved| moved >= cut.start)?;
    }
    Some(shorter)
}

/// Whether the transitions are proved right, and whether the initial state is too.
fn proved(machine: &Mealy, sequence: &Sequence, budget: &mut Budget) -> (bool, bool) {
    let mut prover = Prover::new(Graph::new(machine), 0);
    prover.graph.insert(Graph::ROOT, &sequence.word);
    let basis: Vec<Node> = sequence.hints.basis.iter().map(|place| Node::new(place.1)).collect();
    let is_whole = prover.prove(&basis, (&sequence.word, &sequence.hints.loops), budget) == Ok(true);
    (prover.graph.unverified().next().is_none(), is_whole)
}

/// Takes about `work` steps, from the end backward.
pub(super) fn shorten(machine: &Mealy, sequence: &mut Sequence, work: usize, budget: &mut Budget) {
    let mut tries = work / (sequence.word.len() * (40 + 4 * machine.state_count()));
    let goal = if tries > 0 { proved(machine, sequence, budget) } else { return };
    let mut end = sequence.word.len();
    while end > 0 && tries > 0 {
        let states: Vec<_> = [machine.initial()]
            .into_iter()
            .chain(machine.walk(machine.initial(), &sequence.word).map(|step| step.1))
            .collect();
        let is_cut = |&start: &usize| states[start] == states[end] || end == sequence.word.len() && start + 1 == end;
        let cuts = (end.saturating_sub(LONGEST_CUT)..end).rev().filter(is_cut).take(3.min(tries));
        let mut shorter =
            cuts.filter_map(|start| Some((start, without(sequence, start..end)?))).inspect(|_| tries -= 1);
        match shorter.find(|(_, shorter)| proved(machine, shorter, budget) == goal) {
            Some(found) => (end, *sequence) = found,
            None => end -= 1,
        }
    }
}
