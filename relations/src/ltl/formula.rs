//! LTL formulas, in negation normal form with shared subformulas.

use std::fmt;
use std::path::Path;

use hashbrown::HashMap;
use quiesco_automata::format::{Diagnostic, Source, file};
use quiesco_automata::{Label, Role};

use super::parser;

/// An operand is the index of an earlier node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(bool),
    /// An atom, and whether it is to hold.
    Atom(usize, bool),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

#[derive(Clone, Debug)]
pub(super) struct Atom {
    /// The label that it means. `iA` means the input `A`, or else one that is called `iA`.
    pub labels: Vec<Label>,
    /// The warning for a model that has no such label.
    pub warning: Diagnostic,
}

/// Nodes come in pairs: flipping the lowest bit of an index gives the negation.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    pub nodes: Vec<Node>,
    pub atoms: Vec<Atom>,
    numbers: HashMap<Node, usize>,
}

impl Terms {
    pub fn add(&mut self, node: Node) -> usize {
        let dual = match node {
            Node::Constant(value) => Node::Constant(!value),
            Node::Atom(atom, value) => Node::Atom(atom, !value),
            Node::And(a, b) => Node::Or(a ^ 1, b ^ 1),
            Node::Or(a, b) => Node::And(a ^ 1, b ^ 1),
            Node::Next(a) => Node::Next(a ^ 1),
            Node::Until(a, b) => Node::Release(a ^ 1, b ^ 1),
            Node::Release(a, b) => Node::Until(a ^ 1, b ^ 1),
        };
        if !self.numbers.contains_key(&node) {
            self.numbers.extend([(node, self.nodes.len()), (dual, self.nodes.len() + 1)]);
            self.nodes.extend([node, dual]);
        }
        self.numbers[&node]
    }
}

/// A requirement in linear temporal logic. At each position of a run exactly one label holds.
#[derive(Clone, Debug)]
pub struct Formula {
    pub(super) text: String,
    pub(super) terms: Terms,
    pub(super) root: usize,
}

impl Formula {
    /// Reads a file with one formula on each line, and `#` before comments.
    pub fn load(path: impl AsRef<Path>) -> Result<Vec<Self>, Diagnostic> {
        let name = file::name(path.as_ref());
        let text = file::load_text(path.as_ref()).map_err(|error| match Self::parse(&name) {
            Ok(_) if !path.as_ref().exists() => error.with_help("put the formula in a file, and name that"),
            _ => error,
        })?;
        let lines = text.lines().enumerate();
        let formulas = lines.filter_map(|(before, line)| parser::parse(Source::new(&name, line), before).transpose());
        let formulas: Vec<Self> = formulas.collect::<Result<_, _>>()?;
        if formulas.is_empty() {
            Err(Source::new(&name, &text).error(0, "the file has no formula"))
        } else {
            Ok(formulas)
        }
    }

    /// Reads one formula.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let source = Source::new("<text>", text);
        parser::parse(source, 0)?.ok_or_else(|| source.error(0, "there is no formula"))
    }

    /// A warning for each atom that is none of `labels`, and so never holds.
    pub fn unknown_atoms(&self, labels: &[Label]) -> Vec<Diagnostic> {
        let is_known = |label: &Label| label.role() == Role::Quiescence || labels.contains(label);
        let warning = |atom: &Atom| {
            let alike = labels.iter().filter(|label| label.role() == atom.labels[0].role()).map(Label::name);
            atom.warning.clone().suggesting(atom.labels[0].name(), alike)
        };
        self.terms.atoms.iter().filter(|atom| !atom.labels.iter().any(is_known)).map(warning).collect()
    }
}

/// The formula as it was written.
impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}
