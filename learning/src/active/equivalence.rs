//! Equivalence queries, answered by tests: random ones, which find deep faults, and then a complete suite.

use hashbrown::HashMap;
use quiesco_automata::{InputId, Mealy, StateId};
use quiesco_testgen::{Analysis, GenError, GenOptions, Method, Suite, Test, Word, generate};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Evidence, Halt, LearnOptions, Oracle};
use crate::tree::Node;

fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
/// Unless extra states are asked for, no larger suite is run.
const AFFORDABLE: u64 = 5_000_000;

pub(super) struct Tester {
    random: ChaCha8Rng,
}

impl Tester {
    pub fn new(seed: u64) -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// What `machine` rests on, or the node that refutes it. The machine is minimal.
    pub fn test(
        &mut self,
        oracle: &mut Oracle<'_>,
        machine: &Mealy,
        options: &LearnOptions,
    ) -> Result<Result<Evidence, Node>, Halt> {
        let walks = Walks::new(machine, options)?;
        let transitions = machine.state_count() * machine.inputs().len();
        let random_tests = options.tests.unwrap_or((knob("PER", 30.0) as usize * transitions).clamp(300, 200_000));
        let k = [knob("A", 0.7), knob("B", 0.5), knob("LEN", 0.8), knob("C", 0.0)];
        for _ in 0..random_tests {
            if let Some(node) = oracle.test(machine, &walks.test(&mut self.random, k))? {
                return Ok(Err(node));
            }
        }
        let complete = complete_suite(machine, options)?;
        let inputs: HashMap<&str, InputId> =
            machine.input_names().iter().map(String::as_str).zip(machine.inputs()).collect();
        for test in complete.iter().flat_map(|complete| complete.1.tests()) {
            let Test::Word(steps) = test else { unreachable!("a Mealy machine gets words") };
            if let Some(node) = oracle.test(machine, &steps.iter().map(|step| inputs[step.0]).collect::<Word>())? {
                return Ok(Err(node));
            }
        }
        Ok(Ok(Evidence::Tested { extra_states: complete.map(|complete| complete.0), random_tests }))
    }
}

/// A complete suite, and the extra states that it allows for.
fn complete_suite(machine: &Mealy, learning: &LearnOptions) -> Result<Option<(usize, Suite)>, GenError> {
    let mut options = GenOptions::default();
    (options.method, options.limits) = (Method::Ads, learning.limits);
    options.max_symbols = learning.extra_states.map_or(AFFORDABLE, |_| options.max_symbols);
    for extra_states in learning.extra_states.map_or(vec![1, 0], |count| vec![count]) {
        options.extra_states = extra_states;
        match generate(machine, &options) {
            Err(GenError::TooLarge { .. }) if learning.extra_states.is_none() => {}
            suite => return Ok(Some((extra_states, suite?))),
        }
    }
    Ok(None)
}

/// Random tests: to a state, on for a few inputs, and then a word that identifies the state reached.
struct Walks {
    machine: Mealy,
    /// The learner's input for each of `machine`'s.
    inputs: Vec<InputId>,
    access: Vec<Word>,
    identifiers: Vec<Vec<Word>>,
    /// For each state, the inputs that lead to another that is no sink.
    lively: Vec<Vec<InputId>>,
    /// Those of all states, with repeats.
    all_lively: Vec<InputId>,
}

impl Walks {
    fn new(hypothesis: &Mealy, options: &LearnOptions) -> Result<Self, GenError> {
        let analysis = Analysis::new(hypothesis, options.limits)?;
        let machine = analysis.machine().clone();
        let own = |name| hypothesis.input_names().iter().position(|own| own == name).map(InputId::new);
        let is_sink: Vec<bool> = (machine.states())
            .map(|state| machine.inputs().all(|input| machine.after(state, &[input]) == Some(state)))
            .collect();
        let lively = |state| {
            let moves =
                |&input: &InputId| machine.after(state, &[input]).is_some_and(|next| next != state && !is_sink[next]);
            machine.inputs().filter(moves).collect()
        };
        let lively: Vec<Vec<InputId>> = machine.states().map(lively).collect();
        Ok(Self {
            inputs: machine.input_names().iter().filter_map(own).collect(),
            access: analysis.state_cover(),
            identifiers: analysis.harmonised_identifiers()?,
            all_lively: lively.concat(),
            lively,
            machine,
        })
    }

    fn test(&self, random: &mut ChaCha8Rng, k: [f64; 4]) -> Word {
        let machine = &self.machine;
        let mut state = StateId::new(random.random_range(0..machine.state_count()));
        let mut word = self.access[state].clone();
        let bias = k[0];
        loop {
            let pool = if random.random_bool(k[1]) { &self.lively[state] } else { &self.all_lively };
            let input = random.random_bool(bias).then(|| pool.choose(random).copied()).flatten();
            let input = input.unwrap_or_else(|| InputId::new(random.random_range(0..machine.inputs().len())));
            word.push(input);
            state = machine.after(state, &[input]).expect("the machine is complete");
            if word.len() > 1 && !random.random_bool(k[2]) {
                break;
            }
        }
        word.extend(self.identifiers[state].choose(random).into_iter().flatten());
        word.into_iter().map(|input| self.inputs[input]).collect()
    }
}
