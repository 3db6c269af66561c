//! From the equations of a primitive process to its automaton.
//!
//! As in LTSA, every local process is expanded, so the alphabet has the actions of unreachable ones too.

use hashbrown::HashMap;

use super::syntax::{Equation, Local};
use super::tokens::Parsed;
use super::values::{Evaluator, Scope, Value, dotted};
use crate::format::Diagnostic;
use crate::product::ERROR;
use crate::{Alphabet, Automaton, Interner, Label, LabelId, Role, RowsBuilder, StateId, graph};

/// What a state costs beyond its scope, in words.
const STATE_WORDS: usize = 64;

pub fn action(name: &str) -> Label {
    Label::new(if name == "tau" { Role::Internal } else { Role::Plain }, name)
}

struct Compiler<'c, 'a> {
    evaluator: &'c mut Evaluator<'a>,
    equations: &'c [Equation<'a>],
    /// Each local process, with its indices filled in.
    locals: HashMap<String, (&'c Local<'a>, Scope<'a>)>,
    numbers: HashMap<String, StateId>,
    names: Vec<String>,
    /// The states whose choices are still to be expanded.
    pending: Vec<(StateId, &'c Local<'a>, Scope<'a>)>,
    /// The first reference to an index that no equation has.
    stray: Option<(&'a str, String)>,
}

fn indexed(name: &str, indices: &[Value]) -> String {
    indices.iter().fold(name.to_owned(), |name, index| format!("{name}[{index}]"))
}

/// The automaton of `equations`, the first of which is the process itself.
pub fn compile<'a>(
    evaluator: &mut Evaluator<'a>,
    equations: &[Equation<'a>],
    extension: &[String],
    scope: &Scope<'a>,
    warnings: &mut Vec<Diagnostic>,
) -> Parsed<Automaton> {
    let (mut locals, mut order) = (HashMap::new(), Vec::new());
    for equation in equations {
        for (indices, scope) in evaluator.expand(&equation.indices, scope)? {
            let name = indexed(equation.name, &indices);
            evaluator.budget.words(STATE_WORDS).map_err(|limit| evaluator.source.limit_at(equation.name, limit))?;
            if locals.insert(name.clone(), (&equation.body, scope)).is_some() {
                return Err(evaluator
                    .source
                    .error_at(equation.name, format!("the local process {name} is defined twice")));
            }
            order.push(name);
        }
    }
    let (numbers, names, pending, stray) = Default::default();
    let mut compiler = Compiler { evaluator, equations, locals, numbers, names, pending, stray };
    let (mut labels, mut rows, mut initial) = (Interner::<u8>::default(), RowsBuilder::default(), None);
    for name in order {
        let (body, scope) = compiler.locals[&name].clone();
        if !compiler.numbers.contains_key(&name) {
            let state = compiler.state(body, scope, name, true)?;
            initial.get_or_insert(state);
        }
        while let Some((source, body, scope)) = compiler.pending.pop() {
            compiler.choice(source, body, &scope, |source, label, target| {
                rows.push(source, LabelId::new(labels.intern(label.as_bytes())), target)
            })?;
        }
    }
    if let Some((at, name)) = compiler.stray {
        let note = compiler.evaluator.source.error_at(at, format!("{name} is outside its range, and so is ERROR"));
        warnings.push(
            note.with_severity(crate::format::Severity::Warning)
                .with_help("add a guard with `when`, or widen the range"),
        );
    }
    let (alphabet, ids) = Alphabet::numbering(labels.strings().iter().chain(extension).map(|name| action(name)));
    rows.map_labels(&ids);
    let rows = rows.finish(compiler.names.len());
    Ok(graph::reachable_part(&Automaton::from_parts(
        alphabet,
        rows,
        initial.unwrap_or_default(),
        compiler.names.into_iter().collect(),
    )))
}

impl<'c, 'a> Compiler<'c, 'a> {
    fn add(&mut self, name: String) -> Parsed<StateId> {
        self.evaluator
            .budget
            .words(STATE_WORDS + name.len())
            .map_err(|limit| self.evaluator.source.limit_at(self.equations[0].name, limit))?;
        self.names.push(name);
        Ok(StateId::new(self.names.len() - 1))
    }

    /// The state that `body` is, once references and conditions are followed. A new one is called `name`.
    fn state(
        &mut self,
        mut body: &'c Local<'a>,
        mut scope: Scope<'a>,
        mut name: String,
        is_local: bool,
    ) -> Parsed<StateId> {
        let mut aliases = Vec::from_iter(is_local.then(|| name.clone()));
        let state = loop {
            match body {
                Local::If(at, condition, branches) => {
                    body = &branches[usize::from(self.evaluator.number(condition, at, &scope)? == 0)]
                }
                Local::Choice(_) => {
                    let state = self.add(name)?;
                    self.pending.push((state, body, scope));
                    break state;
                }
                Local::Reference(local, indices) => {
                    let indices: Vec<Value> =
                        indices.iter().map(|index| self.evaluator.value(index, &scope)).collect::<Parsed<_>>()?;
                    name = indexed(local, &indices);
                    if !self.locals.contains_key(&name) && !matches!(&*name, "STOP" | "END" | ERROR) {
                        self.check_defined(local, indices.len())?;
                        self.stray.get_or_insert((local, std::mem::replace(&mut name, ERROR.to_owned())));
                    }
                    if let Some(&state) = self.numbers.get(&name) {
                        break state;
                    } else if aliases.len() > self.locals.len() + 1 {
                        return Err(self
                            .evaluator
                            .source
                            .error_at(local, format!("{name} refers to itself without an action between")));
                    }
                    aliases.push(name.clone());
                    match self.locals.get(&name) {
                        Some(local) => (body, scope) = local.clone(),
                        None => break self.add(name)?,
                    }
                }
            }
        };
        self.numbers.extend(aliases.into_iter().map(|alias| (alias, state)));
        Ok(state)
    }

    fn check_defined(&self, name: &'a str, indices: usize) -> Parsed<()> {
        let mut namesakes = self
            .equations
            .iter()
            .filter(|equation| equation.name == name)
            .map(|equation| equation.indices.len())
            .peekable();
        let Some(&declared) = namesakes.peek() else {
            let known = self.equations.iter().map(|equation| equation.name).chain(["STOP", ERROR]);
            let error = self.evaluator.unknown(name, &format!("local process of {}", self.equations[0].name), known);
            return Err(if error.help.is_some() {
                error
            } else {
                error.with_help("local processes are joined by commas; a full stop ends the process")
            });
        };
        match namesakes.any(|count| count == indices) {
            true => Ok(()),
            false => Err(self
                .evaluator
                .source
                .error_at(name, format!("{name} has {indices} indices here, but {declared} in its definition"))),
        }
    }

    fn choice(
        &mut self,
        source: StateId,
        body: &'c Local<'a>,
        scope: &Scope<'a>,
        mut edge: impl FnMut(StateId, &str, StateId),
    ) -> Parsed<()> {
        let Local::Choice(prefixes) = body else { unreachable!("only choices are pending") };
        for prefix in prefixes {
            if let Some((at, guard)) = &prefix.guard
                && self.evaluator.number(guard, at, scope)? == 0
            {
                continue;
            }
            let mut stack = vec![(source, 0, scope.clone())];
            while let Some((from, done, scope)) = stack.pop() {
                for (parts, scope) in self.evaluator.expand(&prefix.actions[done], &scope)? {
                    let label = dotted(&parts);
                    // A state without a name of its own is called after its local process and its last action.
                    let name = format!("{}>{label}", self.names[from].split('>').next().unwrap_or_default());
                    if done + 1 == prefix.actions.len() {
                        edge(from, &label, self.state(&prefix.next, scope, name, false)?);
                    } else {
                        let next = self.add(name)?;
                        edge(from, &label, next);
                        stack.push((next, done + 1, scope));
                    }
                }
            }
        }
        Ok(())
    }
}
