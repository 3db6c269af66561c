//! The synchronous product: automata move together on the labels that they share, and alone on the others.

use std::sync::Arc;

use quiesco_games::{Budget, LimitReached};

use crate::{Alphabet, Automaton, Edge, Interner, Label, LabelId, RowsBuilder, StateId, StateNames};

/// What a state in which some part has erred is called.
pub const ERROR: &str = "ERROR";

/// Where a part's state is in a packed tuple.
#[derive(Clone, Copy, Debug)]
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

impl Field {
    #[inline]
    fn get(self, tuple: &[u64]) -> StateId {
        StateId::new((tuple[self.word] >> self.shift & self.mask) as usize)
    }

    #[inline]
    fn set(self, tuple: &mut [u64], state: StateId) {
        tuple[self.word] = tuple[self.word] & !(self.mask << self.shift) | (state.index() as u64) << self.shift;
    }
}

/// The states of a product, each as the states of its parts.
#[derive(Debug)]
pub struct Tuples {
    fields: Vec<Field>,
    width: usize,
    words: Vec<u64>,
    names: Vec<StateNames>,
    error: Option<StateId>,
}

impl Tuples {
    /// Where the part numbered `part` is in `state`.
    pub fn part(&self, state: StateId, part: usize) -> StateId {
        self.fields[part].get(&self.words[state.index() * self.width..])
    }

    /// The one state that stands for every error, if it can be reached.
    pub fn error(&self) -> Option<StateId> {
        self.error
    }

    pub(crate) fn name(&self, state: StateId) -> String {
        if self.error == Some(state) {
            return ERROR.to_owned();
        }
        let names = self.names.iter().enumerate().map(|(part, names)| names.get(self.part(state, part)));
        format!("({})", names.collect::<Vec<_>>().join(","))
    }
}

/// The reachable product of `parts`, each with its error state if it has one.
///
/// A label is shared by the parts that have it in their alphabet. The first error of a part ends the product.
pub fn product(
    parts: &[(Automaton, Option<StateId>)],
    budget: &mut Budget,
) -> Result<(Automaton, Arc<Tuples>), LimitReached> {
    let labels = parts.iter().flat_map(|part| part.0.labels()).cloned().collect::<Vec<Label>>();
    let alphabet = Alphabet::new(labels);
    let mut users = vec![Vec::new(); alphabet.labels().len()];
    let (mut fields, mut used, mut relabelled) = (Vec::new(), 0, Vec::new());
    for (index, (part, _)) in parts.iter().enumerate() {
        let ids: Vec<LabelId> = part.alphabet().labels().iter().filter_map(|label| alphabet.find(label)).collect();
        ids[1..].iter().for_each(|&id| users[id].push(index));
        relabelled.push(part.relabelled(&alphabet, &ids));
        let bits = (usize::BITS - (part.state_count() - 1).leading_zeros()).max(1);
        if used % 64 + bits as usize > 64 {
            used = used.next_multiple_of(64);
        }
        fields.push(Field { word: used / 64, shift: (used % 64) as u32, mask: (1 << bits) - 1 });
        used += bits as usize;
    }
    let width = used.div_ceil(64).max(1);
    let errors: Vec<(Field, StateId)> =
        parts.iter().zip(&fields).filter_map(|(part, &field)| Some((field, part.1?))).collect();
    let (mut states, mut error) = (Interner::<u64>::default(), None);
    let mut number = |states: &mut Interner<u64>, tuple: &[u64]| {
        let is_error = errors.iter().any(|&(field, state)| field.get(tuple) == state);
        let mut intern = || StateId::new(states.intern(tuple));
        if is_error { *error.get_or_insert_with(intern) } else { intern() }
    };
    let mut tuple = vec![0; width];
    parts.iter().zip(&fields).for_each(|(part, field)| field.set(&mut tuple, part.0.initial()));
    number(&mut states, &tuple);

    let (mut rows, mut done, mut paid) = (RowsBuilder::default(), 0, 0);
    let (mut next, mut choices) = (tuple.clone(), Vec::<(Field, &[Edge], usize)>::new());
    while done < states.len() {
        let source = StateId::new(done);
        tuple.copy_from_slice(states.get(done));
        done += 1;
        if errors.iter().any(|&(field, state)| field.get(&tuple) == state) {
            continue;
        }
        for (index, (part, field)) in relabelled.iter().zip(&fields).enumerate() {
            'edges: for edge in part.rows().row(field.get(&tuple)) {
                // The first part that has a label proposes it, and the others follow.
                let others = match users[edge.label].split_first() {
                    Some((&first, _)) if first != index => continue,
                    Some((_, others)) => others,
                    None => &[],
                };
                choices.clear();
                for &other in others {
                    match relabelled[other].rows().labelled(fields[other].get(&tuple), edge.label) {
                        [] => continue 'edges,
                        edges => choices.push((fields[other], edges, 0)),
                    }
                }
                next.copy_from_slice(&tuple);
                field.set(&mut next, edge.target);
                loop {
                    choices.iter().for_each(|&(field, edges, at)| field.set(&mut next, edges[at].target));
                    rows.push(source, edge.label, number(&mut states, &next));
                    // The followers' choices are counted through like the digits of a number.
                    let Some(digit) = choices.iter().position(|choice| choice.2 + 1 < choice.1.len()) else { break };
                    choices[..digit].iter_mut().for_each(|choice| choice.2 = 0);
                    choices[digit].2 += 1;
                    budget.growth(&mut paid, (12 + 4 * width) * states.len() + 4 * rows.count())?;
                }
            }
        }
        budget.growth(&mut paid, (12 + 4 * width) * states.len() + 4 * rows.count())?;
        if rows.count() > (u32::MAX / 2) as usize {
            return Err(LimitReached::Search(budget.limits().search));
        }
    }
    let rows = rows.finish(states.len());
    let names = parts.iter().map(|part| part.0.names().clone()).collect();
    let tuples = Arc::new(Tuples { fields, width, words: states.into_items(), names, error });
    Ok((Automaton::from_parts(alphabet, rows, StateId::default(), StateNames::Tuples(tuples.clone())), tuples))
}
