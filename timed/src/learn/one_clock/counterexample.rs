//! What a counterexample teaches: Rivest and Schapire's search for the wrong step, then the search for its cause.

use quiesco_learning::LearnError;

use super::{OneClock, Place, Target, Test, applied};
use crate::Time;
use crate::learn::Oracle;
use crate::time::Step;

const NOT_ONE_CLOCK: &str = "has a guard that no one-clock automaton has";

/// `suffix` as a test, for a run whose clock is `clock` before it.
fn as_test(suffix: &[Step], clock: Time) -> Test {
    let mut test = suffix.to_vec();
    test.iter_mut().take(1).for_each(|first| first.delay = first.delay + clock);
    test
}

impl OneClock {
    pub(super) fn explain(&mut self, word: &[Step], oracle: &mut Oracle<'_>) -> Result<(), LearnError> {
        let mut run = vec![(0, Time::ZERO)];
        for step in word {
            let (location, clock) = run[run.len() - 1];
            let target = self.locations[location].covering(step.event, (clock + step.delay).region()).target;
            run.push((target.location, target.entry(clock + step.delay)));
        }
        // With a prefix of length `low` replaced by its location's word the answer is right, and with `high` it is wrong.
        let (mut low, mut high, right) = (0, word.len(), oracle.accepts(word)?);
        while high - low > 1 {
            let middle = low.midpoint(high);
            let (here, test) = (&self.locations[run[middle].0], as_test(&word[middle..], run[middle].1));
            let is_right = oracle.accepts(&applied(&here.access, here.clock, &test, Time::ZERO))? == right;
            *if is_right { &mut low } else { &mut high } = middle;
        }
        let ((location, clock), Step { delay, event }) = (run[low], word[low]);
        let place = Place { location, event, region: (clock + delay).region() };
        if self.blame(place, &as_test(&word[high..], run[high].1), right, oracle)? {
            Ok(())
        } else {
            Err(oracle.unsuitable(NOT_ONE_CLOCK, word))
        }
    }

    /// The step at `place` and then `test` have the answer `right`, but the step's target has not. The step is moved
    /// to the start of its region, and then to its sample. Where the answer changes is the cause. False if the
    /// system fits no cause.
    fn blame(&mut self, place: Place, test: &Test, right: bool, oracle: &mut Oracle<'_>) -> Result<bool, LearnError> {
        let sample = self.locations[place.location].covering(place.event, place.region);
        let (first, target): (u32, Target) = (sample.region, sample.target);
        let word = |region| {
            let place = Place { region, ..place };
            applied(&self.word(place), target.entry(place.clock()), test, Time::ZERO)
        };
        if oracle.accepts(&word(place.region))? != right {
            // The reset is wrong.
            let is_news = !place.is_whole() && !test.is_empty() && self.sample(place).keeps.is_none();
            self.settle(place, !target.keeps);
            return Ok(is_news);
        }
        if oracle.accepts(&word(first))? == right {
            // The target is wrong.
            let goal = &mut self.locations[target.location];
            if test.is_empty() || goal.tests.contains(test) {
                return Ok(false);
            }
            goal.tests.push(test.clone());
            let suffix = applied(&[], goal.clock, test, Time::ZERO);
            self.probe(target.location, &suffix, oracle)?;
            return Ok(true);
        }
        // The guard is wrong. A binary search finds an explaining pair of neighbouring regions.
        let (mut low, mut high) = (first, place.region);
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if oracle.accepts(&word(middle))? == right { &mut high } else { &mut low } = middle;
        }
        let suffix = word(if right { high } else { low }).split_off(self.locations[place.location].access.len());
        self.sample(Place { region: high, ..place });
        self.probe(place.location, &suffix, oracle)?;
        Ok(true)
    }
}
