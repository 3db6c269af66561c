//! Random tests in place of a teacher.
//!
//! A test goes to a location, takes a few steps of which some ignore the guards, and heads for acceptance. Where the
//! hypothesis has rejected for good, the test goes on as if from another location: a missing transition shows only
//! when what follows it is accepted.

use quiesco_learning::LearnError;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Oracle, TimedEvidence, TimedLearnOptions};
use crate::automaton::{Configuration, Transition};
use crate::guard::MAX_CONSTANT;
use crate::time::Step;
use crate::{Time, TimedAutomaton, TimedKind};

/// Delays are multiples of one part of the unit. Eighths are exact in binary too, should the system use floats.
const PARTS: u64 = 8;
/// The default number of tests is this for each location, event and region of a clock, within these bounds.
const TESTS_PER_REGION: usize = 20;
const MIN_TESTS: usize = 10_000;
const MAX_TESTS: usize = 200_000;
/// How many words are kept for each location, to start tests with.
const STARTS: usize = 16;

pub(super) struct Tester(ChaCha8Rng);

impl Tester {
    pub fn new(options: &TimedLearnOptions) -> Self {
        Self(ChaCha8Rng::seed_from_u64(options.seed))
    }

    /// What `automaton` rests on, or a word that it gets wrong.
    pub fn test(
        &mut self,
        oracle: &mut Oracle<'_>,
        automaton: &TimedAutomaton,
    ) -> Result<Result<TimedEvidence, Vec<Step>>, LearnError> {
        let (largest, options) = (automaton.largest_constant(), oracle.options);
        let horizon = options.max_constant.max(2 * largest).min(MAX_CONSTANT.into());
        let cells = (automaton.locations.len() * automaton.events.len()).saturating_mul(2 * largest as usize + 2);
        let random_tests = options.tests.unwrap_or(cells.saturating_mul(TESTS_PER_REGION).clamp(MIN_TESTS, MAX_TESTS));
        let mut starts = vec![Vec::new(); automaton.locations.len()];
        starts[automaton.initial].push(Vec::new());
        let mut walk =
            Walk { random: &mut self.0, automaton, distances: automaton.distances(), largest, horizon, starts };
        for _ in 0..random_tests {
            let (word, mut at) = (walk.word(), automaton.start());
            oracle.reset()?;
            for (index, &step) in word.iter().enumerate() {
                automaton.advance(&mut at, step);
                if oracle.step(step)? != automaton.is_accepting(&at) {
                    return Ok(Err(word[..=index].to_vec()));
                }
                at.location.into_iter().for_each(|location| walk.remember(location, &word[..=index]));
            }
        }
        Ok(Ok(TimedEvidence::Tested { random_tests, horizon }))
    }
}

struct Walk<'a> {
    random: &'a mut ChaCha8Rng,
    automaton: &'a TimedAutomaton,
    distances: Vec<Option<usize>>,
    largest: u64,
    horizon: u64,
    /// Words that lead to each location. The first is the shortest that was seen.
    starts: Vec<Vec<Vec<Step>>>,
}

impl Walk<'_> {
    fn remember(&mut self, location: usize, word: &[Step]) {
        let starts = &mut self.starts[location];
        match starts.first().map(Vec::len) {
            Some(least) if word.len() < least => starts[0] = word.to_vec(),
            Some(least) if word.len() > least + 3 => {}
            _ if starts.len() < STARTS => starts.push(word.to_vec()),
            _ => starts[self.random.random_range(1..STARTS)] = word.to_vec(),
        }
    }

    fn word(&mut self) -> Vec<Step> {
        let automaton = self.automaton;
        let start = self.starts.choose(self.random).and_then(|starts| starts.choose(self.random));
        let (mut word, mut at) = (start.cloned().unwrap_or_default(), automaton.start());
        word.iter().for_each(|&step| automaton.advance(&mut at, step));
        // One scale for a whole test, since a run through narrow guards needs several short delays in a row.
        let scale = match self.random.random_range(0..3) {
            0 => self.largest + 1,
            1 => self.horizon + 1,
            _ => 1 << self.random.random_range(0..=(self.horizon + 1).ilog2()),
        };
        let wildness = *[0.1, 0.3, 0.8].choose(self.random).expect("there are three");
        for index in 0..self.random.random_range(4..12) {
            let is_wild = self.random.random_bool(if index == 0 { 0.7 } else { wildness });
            let guided = if is_wild { None } else { self.guided(&at, scale) };
            let step = guided.unwrap_or_else(|| self.wild(&at, scale));
            word.push(step);
            automaton.advance(&mut at, step);
            if at.location.is_none() {
                at.location = Some(self.random.random_range(0..automaton.locations.len()));
                match automaton.kind {
                    TimedKind::Era => at.clocks[step.event] = Time::ZERO,
                    TimedKind::OneClock if self.random.random_bool(0.7) => at.clocks[0] = Time::ZERO,
                    TimedKind::OneClock => {}
                }
            }
        }
        word
    }

    /// A time of at most `units`, which is whole half of the time.
    fn time(&mut self, units: u64) -> Time {
        let parts = if self.random.random() { 1 } else { PARTS };
        Time::ratio(self.random.random_range(0..=units * parts), parts)
    }

    /// Any event, at once or when some clock has a random value.
    fn wild(&mut self, at: &Configuration, scale: u64) -> Step {
        let (value, clock) = (self.time(scale), at.clocks[self.random.random_range(0..at.clocks.len())]);
        let delay = match self.random.random_range(0..6) {
            0 => Time::ZERO,
            _ if value < clock => value,
            _ => value - clock,
        };
        Step { delay, event: self.random.random_range(0..self.automaton.events.len()) }
    }

    /// A step that a guard allows, often toward acceptance and often at an end of the guard.
    fn guided(&mut self, at: &Configuration, scale: u64) -> Option<Step> {
        let (automaton, location, is_direct) = (self.automaton, at.location?, self.random.random_bool(0.6));
        let edges = automaton.transitions[automaton.leaving(location)].iter();
        let mut open: Vec<_> = edges.filter_map(|edge| Some((edge, delays(edge, at)?))).collect();
        let nearest = open.iter().map(|choice| self.distances[choice.0.target]).min()?;
        open.retain(|choice| !is_direct || automaton.accepting[location] || self.distances[choice.0.target] == nearest);
        let &(edge, (least, most)) = open.choose(self.random)?;
        let most = most.unwrap_or(least + Time::ratio(scale, 1));
        let delay = match self.random.random_range(0..4) {
            0 => least,
            1 => most,
            _ => most.min(least + self.time(u64::from((most - least).region().div_ceil(2)))),
        };
        Some(Step { delay, event: edge.event })
    }
}

/// The least and the greatest delay on the grid after which `edge` can be taken, if it can.
fn delays(edge: &Transition, at: &Configuration) -> Option<(Time, Option<Time>)> {
    let (mut least, mut most) = (Time::ZERO, None::<Time>);
    for (clock, interval) in edge.guard.bounds() {
        least = least.max(Time::within(interval.low, Time::ratio(1, PARTS)) - at.clocks[clock]);
        if interval.upper().is_some() {
            let last = Time::within(interval.high, Time::ratio(PARTS - 1, PARTS));
            let left = (at.clocks[clock] <= last).then(|| last - at.clocks[clock])?;
            most = Some(most.map_or(left, |most| most.min(left)));
        }
    }
    most.is_none_or(|most| least <= most).then_some((least, most))
}
