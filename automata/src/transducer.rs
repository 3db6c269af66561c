use crate::{
    Alphabet, Automaton, InputId, Interner, Label, Mealy, ModelError, OutputId, RowsBuilder, StateId, StateNames,
};

/// The most cells, states times inputs, in the table of a [`Mealy`] machine.
const MAX_CELLS: usize = 1 << 27;

/// A Mealy machine as a file has it: a list of transitions, which may be nondeterministic.
#[derive(Clone, Debug)]
pub struct Transducer {
    pub(crate) states: usize,
    pub(crate) names: StateNames,
    pub(crate) initial: StateId,
    pub(crate) inputs: Vec<String>,
    pub(crate) outputs: Vec<String>,
    /// Sorted, without repeats.
    pub(crate) transitions: Vec<(StateId, InputId, OutputId, StateId)>,
}

impl Transducer {
    /// The transitions of each state and input that has some.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &[(StateId, InputId, OutputId, StateId)]> {
        self.transitions.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
    }

    /// The machine as a table, if it is deterministic.
    pub fn to_mealy(&self) -> Result<Mealy, ModelError> {
        if let Some(cell) = self.cells().find(|cell| cell.len() > 1) {
            let (state, input) = (self.names.get(cell[0].0).into_owned(), self.inputs[cell[0].1].clone());
            return Err(ModelError::Nondeterministic { state, input });
        }
        if self.states.saturating_mul(self.inputs.len()) > MAX_CELLS {
            return Err(ModelError::TooLarge { limit: MAX_CELLS });
        }
        let (inputs, outputs) = (self.inputs.clone(), self.outputs.clone());
        let mut mealy = Mealy::blank(self.states, self.names.clone(), self.initial, inputs, outputs);
        for &(source, input, output, target) in &self.transitions {
            mealy.set(source, input, output, target);
        }
        Ok(mealy)
    }

    /// Reads each transition `a/x` as `?a` and then `!x`.
    pub fn to_automaton(&self) -> Automaton {
        let inputs = self.inputs.iter().map(|name| Label::input(name));
        let (alphabet, ids) = Alphabet::numbering(inputs.chain(self.outputs.iter().map(|name| Label::output(name))));
        let (input_ids, output_ids) = ids.split_at(self.inputs.len());
        let mut names: Vec<String> = StateId::range(self.states).map(|state| self.names.get(state).into()).collect();
        let mut rows = RowsBuilder::default();
        for cell in self.cells() {
            let (source, input, middle) = (cell[0].0, cell[0].1, StateId::new(names.len()));
            names.push(format!("{} after ?{}", names[source], self.inputs[input]));
            rows.push(source, input_ids[input], middle);
            for &(_, _, output, target) in cell {
                rows.push(middle, output_ids[output], target);
            }
        }
        Automaton::from_parts(alphabet, rows.finish(names.len()), self.initial, names.into_iter().collect())
    }
}

/// Collects the transitions of a [`Transducer`] whose states are numbered already.
#[derive(Debug, Default)]
pub struct TransducerBuilder {
    inputs: Interner<u8>,
    outputs: Interner<u8>,
    transitions: Vec<(StateId, InputId, OutputId, StateId)>,
}

impl TransducerBuilder {
    /// Adds an input, whether or not a transition has it.
    pub fn declare_input(&mut self, input: &str) {
        self.inputs.intern(input.as_bytes());
    }

    /// Adds a transition.
    pub fn push(&mut self, source: StateId, input: &str, output: &str, target: StateId) {
        let input = InputId::new(self.inputs.intern(input.as_bytes()));
        let output = OutputId::new(self.outputs.intern(output.as_bytes()));
        self.transitions.push((source, input, output, target));
    }

    /// The machine. Inputs and outputs are sorted, so that the order of a file's lines changes no result.
    pub fn finish(mut self, names: Vec<String>, initial: StateId) -> Transducer {
        let (inputs, input_rank) = sorted(self.inputs.strings());
        let (outputs, output_rank) = sorted(self.outputs.strings());
        for (_, input, output, _) in &mut self.transitions {
            (*input, *output) = (InputId::new(input_rank[*input]), OutputId::new(output_rank[*output]));
        }
        self.transitions.sort_unstable();
        self.transitions.dedup();
        let (states, names) = (names.len(), names.into_iter().collect());
        Transducer { states, names, initial, inputs, outputs, transitions: self.transitions }
    }
}

/// `names` in order, and where each of them went.
fn sorted(names: Vec<String>) -> (Vec<String>, Vec<usize>) {
    let mut ordered = names.clone();
    ordered.sort_unstable();
    let rank = names.iter().map(|name| ordered.partition_point(|other| other < name)).collect();
    (ordered, rank)
}
