//! The attribute `target` and `#pragma GCC target`, which change what a function may use of the processor.

use super::symbol::{Origin, State};
use super::{Parsed, Parser};
use crate::diag::{self, Loc};
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::Class;
use crate::ir::SymbolId;
use crate::target::x86::VectorRegisters;
use crate::target::{Arch, Features};

impl Parser<'_, '_> {
    /// Those of a function that is declared here without the attribute.
    fn current_features(&self) -> Features {
        self.pragmas.features.unwrap_or(self.options.features)
    }

    /// The arguments of the attribute: `string, ...`
    pub(super) fn target_attribute(&mut self, earlier: Option<Features>) -> Parsed<Features> {
        let mut features = earlier.unwrap_or(self.current_features());
        loop {
            let loc = self.token.loc;
            let list = self.narrow_string()?;
            features = self.changed_features(features, &list, loc)?;
            if !self.eat(Kind::Comma) {
                return Ok(features);
            }
        }
    }

    /// Takes the whole text of the pragma. It holds until `pop_options` or `reset_options`.
    pub(super) fn target_pragma(&mut self, text: &[u8], loc: Loc) {
        for list in text.split(|&byte| byte == b'"').skip(1).step_by(2) {
            if let Ok(features) = self.changed_features(self.current_features(), list, loc) {
                self.pragmas.features = Some(features);
            }
        }
    }

    fn changed_features(&mut self, mut features: Features, list: &[u8], loc: Loc) -> Parsed<Features> {
        for part in diag::text(list).split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let Some(changed) = features.changed(part, self.options.target) else {
                return self.fail(loc, format!("tc does not support the target '{part}'"));
            };
            features = changed;
        }
        Ok(features)
    }

    /// Settles the features of a function whose definition starts here.
    pub(super) fn features_of(&mut self, function: SymbolId) -> Features {
        let current = self.current_features();
        *self.entity(function).attributes.features.get_or_insert(current)
    }

    /// The registers in which the function being defined takes vectors.
    pub(super) fn own_vector_registers(&self) -> VectorRegisters {
        self.passing_registers(self.body.head.features, self.symbols[self.body.head.symbol].origin)
    }

    /// Those in which a call passes them. As in gcc, the caller's features count if the callee's are not known.
    #[inline]
    pub(super) fn vector_registers_for(&self, callee: ExprId) -> VectorRegisters {
        let callers = self.body.head.features;
        let Some(callee) = self.named_entity(callee).filter(|entity| entity.ty.is(Class::Function)) else {
            return self.passing_registers(callers, Origin::External);
        };
        let is_known = callee.state == State::Defined || callee.origin != Origin::External;
        let stated = callee.attributes.features.filter(|_| is_known);
        self.passing_registers(stated.unwrap_or(callers), callee.origin)
    }

    /// tc can pass vectors in the `ymm` registers of x86-64. It refuses to in the others, and so leaves those out where
    /// no other compiler's code can take part.
    #[inline]
    fn passing_registers(&self, features: Features, origin: Origin) -> VectorRegisters {
        match origin {
            Origin::External => features.vector_registers,
            _ if self.model.arch == Arch::X86_64 => features.vector_registers & VectorRegisters::YMM,
            _ => VectorRegisters::empty(),
        }
    }
}
