//! The grammar of GNU `asm`.

use std::sync::Arc;

use super::Parser;
use crate::front::Definition;
use crate::front::names::Name;
use crate::front::sema::gnu::asm::{self, Direction, Operand, Parts};
use crate::front::sema::{Parsed, jump};
use crate::front::token::Kind;
use crate::front::tree::{LabelId, Stmt};

impl Parser<'_, '_> {
    /// `asm ( string ) ;`
    pub(super) fn file_scope_asm(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.eat(Kind::Volatile);
        let mut text = self.parenthesized(Self::narrow_string)?;
        if asm::is_intel(self.sema, loc) {
            text = [b".intel_syntax noprefix\n", &text[..], b"\n.att_syntax"].concat();
        }
        self.expect(Kind::Semicolon)?;
        self.sema.emit(Definition::Asm(text.into(), loc));
        Ok(())
    }

    /// `asm qualifiers ( string [: outputs [: inputs [: clobbers [: labels]]]] )`
    pub(super) fn asm_statement(&mut self) -> Parsed<Stmt> {
        let loc = self.advance().loc;
        let mut is_volatile = false;
        let mut is_goto = false;
        while matches!(self.token.kind, Kind::Volatile | Kind::Inline | Kind::Goto) {
            is_volatile |= !self.at(Kind::Inline);
            is_goto |= self.advance().kind == Kind::Goto;
        }
        self.expect(Kind::LeftParen)?;
        let template = self.narrow_string()?.into();
        let is_basic = !self.at(Kind::Colon);
        let outputs = self.asm_section(|this| this.asm_operand(Direction::Out))?;
        let inputs = self.asm_section(|this| this.asm_operand(Direction::In))?;
        let clobbers = self.asm_section(|this| this.narrow_string().map(Arc::from))?;
        let targets = if is_goto { self.asm_section(Self::asm_label)? } else { Vec::new() };
        self.expect(Kind::RightParen)?;
        Ok(asm::statement(
            self.sema,
            Parts { template, is_basic, is_volatile, outputs, inputs, clobbers, targets, loc },
        ))
    }

    /// `[: [item, ...]]`
    fn asm_section<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(Kind::Colon) && !self.at(Kind::Colon) && !self.at(Kind::RightParen) {
            while items.is_empty() || self.eat(Kind::Comma) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// `[[ identifier ]] string ( expression )`
    fn asm_operand(&mut self, direction: Direction) -> Parsed<Operand> {
        let mut name = None;
        if self.eat(Kind::LeftBracket) {
            name = Some(self.expect_identifier()?.name);
            self.expect(Kind::RightBracket)?;
        }
        let loc = self.token.loc;
        let constraint = self.narrow_string()?;
        let expr = self.parenthesized(Self::expression)?;
        asm::operand(self.sema, name, constraint, expr, direction, loc)
    }

    /// `identifier`, as a label of `asm goto`
    fn asm_label(&mut self) -> Parsed<(Name, LabelId)> {
        let label = self.expect_identifier()?;
        Ok((label.name, jump::target_label(self.sema, label)))
    }
}
