//! The flags that protect code against attacks or trace it, and which targets have each.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, bail, ensure};

use super::Settings;
use crate::applet::flags::utf8;
use crate::codegen::{self, FlowProtection, Position, Speculation, ThreadGuard, Tracing};
use crate::ir::{Coverage, Segment, Thunk};
use crate::target::{FlagGroups, x86};

#[derive(Default)]
pub struct Protection {
    pub probes_stack: bool,
    /// `-fcf-protection`
    pub x86_flow: FlowProtection,
    /// `-mbranch-protection`
    pub aarch64_flow: FlowProtection,
    pub signs_leaves: bool,
    pub speculation: Speculation,
    pub thread_guard: ThreadGuard,
    pub guard_symbol: Option<Vec<u8>>,
    pub tracing: Tracing,
}

impl Settings {
    pub(super) fn protect_flow(&mut self, suffix: &OsStr) -> Result<()> {
        self.protection.x86_flow = match suffix.as_bytes() {
            b"" | b"=full" => FlowProtection::all(),
            b"=branch" => FlowProtection::BRANCH,
            b"=return" => FlowProtection::RETURN,
            b"=none" => FlowProtection::empty(),
            _ => bail!("expected full, branch, return or none"),
        };
        Ok(())
    }

    /// `none`, `standard`, or some of `bti`, `pac-ret` and `leaf` with `+` between them.
    pub(super) fn protect_branches(&mut self, list: &str) -> Result<()> {
        let mut flow = FlowProtection::empty();
        self.protection.signs_leaves = false;
        for part in list.split('+') {
            match part {
                "none" if list == part => {}
                "standard" => flow = FlowProtection::all(),
                "bti" => flow |= FlowProtection::BRANCH,
                "pac-ret" => flow |= FlowProtection::RETURN,
                "leaf" if flow.contains(FlowProtection::RETURN) => self.protection.signs_leaves = true,
                "b-key" => bail!("tc signs only with the A key"),
                _ => bail!("expected none, standard, or some of bti, pac-ret and pac-ret+leaf"),
            }
        }
        self.protection.aarch64_flow = flow;
        self.require(FlagGroups::AARCH64)
    }

    pub(super) fn sign_return_addresses(&mut self, scope: &OsStr) -> Result<()> {
        self.protect_branches(match scope.as_bytes() {
            b"none" => "none",
            b"non-leaf" => "pac-ret",
            b"all" => "pac-ret+leaf",
            _ => bail!("expected none, non-leaf or all"),
        })
    }

    pub(super) fn thunk(&mut self, name: &OsStr) -> Result<Thunk> {
        self.require(FlagGroups::X86)?;
        Thunk::named(name.as_bytes()).context("expected keep, thunk, thunk-inline or thunk-extern")
    }

    pub(super) fn stop_speculation(&mut self, places: &OsStr) -> Result<()> {
        let speculation = &mut self.protection.speculation;
        ensure!(
            ["none", "all", "return", "indirect-jmp"].contains(&utf8(places)?),
            "expected none, all, return or indirect-jmp"
        );
        speculation.set(Speculation::STOPS_AFTER_RETURN, places == "all" || places == "return");
        speculation.set(Speculation::STOPS_AFTER_JUMP, places == "all" || places == "indirect-jmp");
        self.require(FlagGroups::X86)
    }

    pub(super) fn trace(&mut self, manner: Tracing, is_on: bool) -> Result<()> {
        self.protection.tracing.set(manner, is_on);
        self.require(FlagGroups::X86)
    }

    pub(super) fn is_traced(&self) -> bool {
        self.compiling.front.settings.boundary.calls_tracer
    }

    /// For the front end, which alone can name a symbol.
    pub(super) fn guard_symbol(&self) -> Option<(Segment, Vec<u8>)> {
        let Protection { thread_guard, guard_symbol, .. } = &self.protection;
        let is_in_fs = thread_guard.register.as_ref().map_or(self.target.arch.word_size() == 8, |name| name == "fs");
        Some((if is_in_fs { Segment::Fs } else { Segment::Gs }, guard_symbol.clone()?))
    }

    pub(super) fn protection_macros(&self) -> impl Iterator<Item = String> {
        let Protection { x86_flow, aarch64_flow, signs_leaves, .. } = self.protection;
        let protector = self.compiling.front.settings.stack_coverage.map(|coverage| match coverage {
            Coverage::Buffers => "__SSP__=1",
            Coverage::All => "__SSP_ALL__=2",
            Coverage::Strong => "__SSP_STRONG__=3",
            Coverage::Explicit => "__SSP_EXPLICIT__=4",
        });
        let landings = aarch64_flow.contains(FlowProtection::BRANCH).then_some("__ARM_FEATURE_BTI_DEFAULT=1");
        let signing = if signs_leaves { "__ARM_FEATURE_PAC_DEFAULT=5" } else { "__ARM_FEATURE_PAC_DEFAULT=1" };
        let signing = aarch64_flow.contains(FlowProtection::RETURN).then_some(signing);
        let tracking = (!x86_flow.is_empty()).then(|| format!("__CET__={}", x86_flow.bits()));
        [protector, landings, signing].into_iter().flatten().map(String::from).chain(tracking)
    }

    /// Adds the choices to the code generator's options.
    pub(super) fn protected(&self, options: codegen::Options) -> Result<codegen::Options> {
        self.check_flow_protection()?;
        self.check_guard()?;
        self.check_tracing()?;
        let chosen = &self.protection;
        let tracer_reads_frame = self.is_traced() && !chosen.tracing.contains(Tracing::AT_ENTRY);
        Ok(codegen::Options {
            probes_stack: chosen.probes_stack,
            flow_protection: chosen.x86_flow | chosen.aarch64_flow,
            signs_leaves: chosen.signs_leaves,
            speculation: chosen.speculation,
            thread_guard: chosen.thread_guard.clone(),
            tracing: chosen.tracing,
            keeps_frame_pointer: options.keeps_frame_pointer || tracer_reads_frame,
            ..options
        })
    }

    fn check_flow_protection(&self) -> Result<()> {
        let x86_flow = self.protection.x86_flow;
        let boundary = self.compiling.front.settings.boundary;
        ensure!(self.target.machine_flags().takes_hardening || x86_flow.is_empty(), "'-fcf-protection' is for x86");
        ensure!(
            x86_flow.is_empty() || self.target.generation == x86::Generation::PentiumPro,
            "'-fcf-protection' needs '-march=i686' or later"
        );
        let has_retpolines = [boundary.branch_thunk, boundary.return_thunk].contains(&Thunk::Inline);
        ensure!(
            !has_retpolines || !x86_flow.contains(FlowProtection::RETURN),
            "a shadow stack forbids retpolines; use 'thunk-extern', or '-fcf-protection=branch'"
        );
        Ok(())
    }

    fn check_guard(&self) -> Result<()> {
        let Protection { thread_guard: ThreadGuard { register, offset }, guard_symbol, .. } = &self.protection;
        if self.target.dialect().has_segments {
            ensure!(
                register.as_ref().is_none_or(|name| name == "fs" || name == "gs"),
                "the guard's register is 'fs' or 'gs'"
            );
            return Ok(());
        }
        ensure!(guard_symbol.is_none(), "'-mstack-protector-guard-symbol' is for x86");
        let is_in_thread = self.compiling.front.has_global_guard == Some(false);
        ensure!(
            register.is_some() == is_in_thread && offset.is_some() == is_in_thread,
            "on this target, a guard that is not global needs its '-mstack-protector-guard-reg' and '-offset'"
        );
        Ok(())
    }

    fn check_tracing(&self) -> Result<()> {
        let tracing = Some(self.protection.tracing).filter(|_| self.is_traced()).unwrap_or_default();
        ensure!(
            tracing.is_empty() || tracing.contains(Tracing::AT_ENTRY),
            "'-mrecord-mcount' and '-mnop-mcount' need '-mfentry'"
        );
        let needs_got = self.position() != Position::Fixed && self.target.platform().pic_costs_a_register;
        ensure!(tracing.is_empty() || !needs_got, "on i386, '-mfentry' needs '-fno-pie'");
        Ok(())
    }
}
