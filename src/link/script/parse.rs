//! Parses the commands of linker scripts.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::scanner::{Scanner, Word};
use super::{
    Assignment, Barrier, Command, Expr, FilePattern, FlagTest, Glob, InputRule, Operator, OutputKind, OutputRule,
    Query, Region, RegionAlias, Script, SectionPattern, SegmentRule, SortKey, VersionNode, fault,
};
use crate::diag::{Loc, Sources, closest, text};
use crate::host::file::{self, Bytes};
use crate::link::arch::ARCHITECTURES;
use crate::link::{Name, Options, keep, path_of};
use crate::object::elf::Machine;
use crate::object::elf::names::*;
use crate::target::Arch;

/// Scripts that include each other deeper than this are taken to loop.
const DEEPEST_INCLUDE: u32 = 10;

const KEYWORDS: &str = "\
    SECTIONS MEMORY PHDRS VERSION INPUT GROUP OUTPUT OUTPUT_FORMAT OUTPUT_ARCH TARGET SEARCH_DIR EXTERN REGION_ALIAS \
    INSERT INCLUDE ENTRY ASSERT PROVIDE PROVIDE_HIDDEN HIDDEN KEEP FILL EXCLUDE_FILE OVERLAY STARTUP NOCROSSREFS \
    NOCROSSREFS_TO";

const OUTPUT_KINDS: &[(&str, OutputKind)] = &[
    ("NOLOAD", OutputKind::NoLoad),
    ("READONLY", OutputKind::ReadOnly),
    ("COPY", OutputKind::Unallocated),
    ("INFO", OutputKind::Unallocated),
    ("DSECT", OutputKind::Unallocated),
    ("OVERLAY", OutputKind::Unallocated),
];

const SORTS: &[(&str, Option<SortKey>)] = &[
    ("SORT", Some(SortKey::Name)),
    ("SORT_BY_NAME", Some(SortKey::Name)),
    ("SORT_BY_ALIGNMENT", Some(SortKey::Alignment)),
    ("SORT_BY_INIT_PRIORITY", Some(SortKey::InitPriority)),
    ("SORT_NONE", None),
];

const DATA_SIZES: &[(&str, u8)] = &[("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];

const SEGMENT_KINDS: &[(&str, u32)] = &[
    ("PT_NULL", PT_NULL),
    ("PT_LOAD", PT_LOAD),
    ("PT_DYNAMIC", PT_DYNAMIC),
    ("PT_INTERP", PT_INTERP),
    ("PT_NOTE", PT_NOTE),
    ("PT_SHLIB", PT_SHLIB),
    ("PT_PHDR", PT_PHDR),
    ("PT_TLS", PT_TLS),
    ("PT_GNU_EH_FRAME", PT_GNU_EH_FRAME),
    ("PT_GNU_STACK", PT_GNU_STACK),
    ("PT_GNU_RELRO", PT_GNU_RELRO),
    ("PT_GNU_PROPERTY", PT_GNU_PROPERTY),
];

const SECTION_FLAGS: &[(&str, u64)] = &[
    ("SHF_WRITE", SHF_WRITE),
    ("SHF_ALLOC", SHF_ALLOC),
    ("SHF_EXECINSTR", SHF_EXECINSTR),
    ("SHF_MERGE", SHF_MERGE),
    ("SHF_STRINGS", SHF_STRINGS),
    ("SHF_LINK_ORDER", SHF_LINK_ORDER),
    ("SHF_TLS", SHF_TLS),
];

/// The parts of one script whose effect depends on where the script stands on the command line.
#[derive(Default)]
pub struct Parsed {
    pub commands: Vec<Command>,
    /// The files of each `INPUT` or `GROUP`.
    pub inputs: Vec<Vec<NamedInput>>,
    /// `STARTUP`
    pub startup: Option<Name>,
    /// The paths that `INCLUDE` found.
    pub included: Vec<Name>,
    pub output: Option<Name>,
    pub output_format: Option<Name>,
    pub output_archs: Vec<Arch>,
    /// The last `TARGET` was `binary`.
    pub reads_raw_data: bool,
    pub insertion: Option<Insertion>,
}

pub struct NamedInput {
    pub name: Name,
    pub as_needed: bool,
    pub is_raw: bool,
}

/// `INSERT AFTER section`, which adds to the built-in script instead of replacing it.
pub struct Insertion {
    pub loc: Loc,
    pub is_after: bool,
    pub section: Name,
}

impl Insertion {
    /// Where among the main script's commands the new ones go.
    pub fn position(&self, commands: &[Command]) -> Result<usize> {
        let found = commands.iter().position(|it| matches!(it, Command::Output(rule) if rule.name == self.section));
        let missing = || fault(self.loc, format!("there is no section '{}'", text(self.section)));
        Ok(found.ok_or_else(missing)? + usize::from(self.is_after))
    }
}

pub struct Reader<'r> {
    script: &'r mut Script,
    sources: &'r mut Sources,
    /// Its library folders are searched by `INCLUDE`, and extended by `SEARCH_DIR`.
    options: &'r mut Options,
    parsed: Parsed,
    depth: u32,
}

/// Parses one element of a list, and adds any command that it makes.
type Element<'r> = fn(&mut Reader<'r>, &mut Scanner, &mut Vec<Command>) -> Result<()>;

/// A better error for an element that starts with what is nearly a keyword, and is used as one.
fn misspelled(mut scanner: Scanner) -> Option<anyhow::Error> {
    let loc = scanner.loc();
    let word = scanner
        .try_word(Word::Symbol)
        .filter(|word| !word.starts_with(b".") && (scanner.sees("(") || scanner.sees("{")))?;
    let others = SORTS.iter().map(|row| row.0).chain(DATA_SIZES.iter().map(|row| row.0));
    let mut keywords = KEYWORDS.split_ascii_whitespace().chain(others);
    let meant = closest(word, keywords.clone()).filter(|_| !keywords.any(|keyword| keyword.as_bytes() == word))?;
    Some(fault(loc, format!("'{}' is no keyword; did you mean '{meant}'?", text(word))))
}

/// Takes the names that binutils use, such as `i386:x86-64`. `riscv` stands for two.
fn architectures(loc: Loc, name: Name) -> Result<Vec<Arch>> {
    // A third part, as in `i386:x86-64:intel`, only names a syntax.
    let parts = || name.split(|&byte| byte == b':').take(2);
    let is_meant = |known: &&str| known.split(':').map(str::as_bytes).eq(parts());
    let found: Vec<_> =
        ARCHITECTURES.iter().filter(|arch| arch.script_names.iter().any(is_meant)).map(|it| it.arch).collect();
    if found.is_empty() {
        return Err(fault(
            loc,
            format!("the architecture '{}' is not i386, i386:x86-64, riscv or aarch64", text(name)),
        ));
    }
    Ok(found)
}

impl<'r> Reader<'r> {
    pub fn new(script: &'r mut Script, sources: &'r mut Sources, options: &'r mut Options) -> Self {
        Self { script, sources, options, parsed: Parsed::default(), depth: 0 }
    }

    fn open(&mut self, name: &[u8], text: &'static [u8], included_from: Loc) -> Result<Scanner> {
        let source = self.sources.add(name, Arc::new(Bytes::Static(text)), included_from);
        let source = &self.sources[source.context("the scripts are larger than 2 GiB")?];
        let text: &'static [u8] = Box::leak(Box::new(source.text.clone()));
        self.script.loads_headers |= memchr::memmem::find(text, b"SIZEOF_HEADERS").is_some();
        Ok(Scanner::new(text, source.start))
    }

    pub fn script(mut self, name: &[u8], text: &'static [u8]) -> Result<Parsed> {
        let mut scanner = self.open(name, text, Loc::NONE)?;
        let mut commands = Vec::new();
        self.elements(&mut scanner, &mut commands, Self::top_level)?;
        scanner.finish()?;
        Ok(Parsed { commands, ..self.parsed })
    }

    pub fn version_script(mut self, name: &[u8], text: &'static [u8]) -> Result<Vec<VersionNode>> {
        let mut scanner = self.open(name, text, Loc::NONE)?;
        let mut nodes = Vec::new();
        while !scanner.is_at_end() {
            nodes.push(scanner.version_node()?);
        }
        Ok(nodes)
    }

    /// Reads up to a closing brace or the end of the text.
    fn elements(&mut self, scanner: &mut Scanner, out: &mut Vec<Command>, element: Element<'r>) -> Result<()> {
        while !scanner.is_at_end() && !scanner.sees("}") {
            let loc = scanner.loc();
            if scanner.eat_keyword("INCLUDE") {
                let mut included = self.include(loc, scanner.word(Word::Pattern)?)?;
                self.depth += 1;
                self.elements(&mut included, out, element)?;
                self.depth -= 1;
                included.finish()?;
            } else if !scanner.eat(";") && !scanner.eat(",") {
                let start = *scanner;
                element(self, scanner, out).map_err(|error| misspelled(start).unwrap_or(error))?;
            }
        }
        Ok(())
    }

    fn include(&mut self, loc: Loc, name: Name) -> Result<Scanner> {
        if self.depth == DEEPEST_INCLUDE {
            return Err(fault(
                loc,
                format!("'{}' includes itself, or passes the limit of {DEEPEST_INCLUDE} levels", text(name)),
            ));
        }
        let elsewhere =
            self.options.library_folders.iter().map(|folder| self.options.in_sysroot(folder).join(path_of(name)));
        let found = std::iter::once(path_of(name).into()).chain(elsewhere).find(|path| path.is_file());
        let path = found.ok_or_else(|| fault(loc, format!("cannot find '{}'", text(name))))?;
        self.parsed.included.push(path.as_os_str().as_encoded_bytes().to_vec().leak());
        self.open(name, keep(file::read(&path)?), loc)
    }

    /// `{ element ... }`
    fn block(&mut self, scanner: &mut Scanner, out: &mut Vec<Command>, element: Element<'r>) -> Result<()> {
        scanner.expect("{")?;
        self.elements(scanner, out, element)?;
        scanner.expect("}")
    }

    fn top_level(&mut self, scanner: &mut Scanner, out: &mut Vec<Command>) -> Result<()> {
        if self.statement(scanner, out)? {
            return Ok(());
        }
        let loc = scanner.loc();
        let name = |scanner: &mut Scanner| scanner.parenthesized(|scanner| scanner.word(Word::Pattern));
        let names = |scanner: &mut Scanner| scanner.list(|scanner| scanner.word(Word::Pattern));
        match scanner.try_word(Word::Symbol).ok_or_else(|| scanner.expected("a command"))? {
            b"SECTIONS" => self.block(scanner, out, Self::in_sections)?,
            b"MEMORY" => self.block(scanner, out, Self::region)?,
            b"PHDRS" => self.block(scanner, out, Self::segment)?,
            b"VERSION" => self.block(scanner, out, |reader, scanner, _| {
                reader.script.versions.push(scanner.version_node()?);
                Ok(())
            })?,
            b"INPUT" | b"GROUP" => self.parsed.inputs.push(scanner.named_inputs(self.parsed.reads_raw_data)?),
            b"OUTPUT" => self.parsed.output = Some(name(scanner)?),
            b"OUTPUT_FORMAT" => self.parsed.output_format = names(scanner)?.first().copied(),
            b"OUTPUT_ARCH" => self.parsed.output_archs = architectures(loc, name(scanner)?)?,
            b"TARGET" => match name(scanner)? {
                b"binary" => self.parsed.reads_raw_data = true,
                format if format == b"default" || Machine::with_format(format).is_some() => {
                    self.parsed.reads_raw_data = false
                }
                format => return Err(fault(loc, format!("files in the format '{}' cannot be read", text(format)))),
            },
            b"SEARCH_DIR" if self.options.ignores_script_folders => drop(name(scanner)?),
            b"SEARCH_DIR" => self.options.library_folders.push(path_of(name(scanner)?).into()),
            b"STARTUP" => self.parsed.startup = Some(name(scanner)?),
            b"FORCE_COMMON_ALLOCATION" => self.options.allocates_commons = true,
            b"NOCROSSREFS" => self.script.forbid_references_among(names(scanner)?),
            b"NOCROSSREFS_TO" => match &names(scanner)?[..] {
                [to, from @ ..] => self.script.barriers.push(Barrier { from: from.to_vec(), to: vec![to] }),
                [] => return Err(fault(loc, "NOCROSSREFS_TO takes a section, and then those that must not use it")),
            },
            b"EXTERN" => self.script.externs.extend(names(scanner)?),
            b"REGION_ALIAS" => match names(scanner)?[..] {
                [alias, region] => self.script.region_aliases.push(RegionAlias { alias, region }),
                _ => return Err(fault(loc, "REGION_ALIAS takes an alias and a region")),
            },
            b"INSERT" => {
                let is_after = scanner.eat_keyword("AFTER");
                if !is_after && !scanner.eat_keyword("BEFORE") {
                    return Err(scanner.expected("AFTER or BEFORE"));
                }
                self.parsed.insertion = Some(Insertion { loc, is_after, section: scanner.word(Word::Section)? });
            }
            other => return Err(fault(loc, format!("the command '{}' is unknown or not supported", text(other)))),
        }
        Ok(())
    }

    /// Reads one of the commands that may stand anywhere, if one comes next.
    fn statement(&mut self, scanner: &mut Scanner, out: &mut Vec<Command>) -> Result<bool> {
        match scanner.peek(Word::Symbol) {
            b"ENTRY" => self.script.entry = scanner.clause("ENTRY", |scanner| scanner.word(Word::Section))?,
            b"ASSERT" => out.push(Command::Check(scanner.assertion()?)),
            keyword @ (b"PROVIDE" | b"PROVIDE_HIDDEN" | b"HIDDEN") => {
                scanner.try_word(Word::Symbol);
                let mut assignment = scanner
                    .parenthesized(|scanner| scanner.assignment()?.ok_or_else(|| scanner.expected("an assignment")))?;
                assignment.is_provided = keyword != b"HIDDEN";
                assignment.is_hidden = keyword != b"PROVIDE";
                out.push(Command::Assign(assignment));
            }
            _ => {
                let Some(assignment) = scanner.assignment()? else { return Ok(false) };
                if !scanner.eat(",") {
                    scanner.expect(";")?;
                }
                out.push(Command::Assign(assignment));
            }
        }
        Ok(true)
    }

    /// `name [(attributes)] : ORIGIN = expression, LENGTH = expression`
    fn region(&mut self, scanner: &mut Scanner, _: &mut Vec<Command>) -> Result<()> {
        let name = scanner.word(Word::Section)?;
        let attributes =
            if scanner.sees("(") { scanner.list(|scanner| scanner.word(Word::Pattern))? } else { Vec::new() };
        scanner.expect(":")?;
        let mut field = |spellings: [&str; 3]| {
            if !spellings.iter().any(|spelling| scanner.eat_keyword(spelling)) {
                return Err(scanner.expected(spellings[0]));
            }
            scanner.expect("=")?;
            let value = scanner.expression()?;
            scanner.eat(",");
            Ok(value)
        };
        let origin = field(["ORIGIN", "org", "o"])?;
        let length = field(["LENGTH", "len", "l"])?;
        self.script.regions.push(Region { name, attributes: attributes.concat().leak(), origin, length });
        Ok(())
    }

    /// `name type [FILEHDR] [PHDRS] [AT(address)] [FLAGS(flags)] ;`
    fn segment(&mut self, scanner: &mut Scanner, _: &mut Vec<Command>) -> Result<()> {
        let mut rule = SegmentRule { name: scanner.word(Word::Section)?, ..SegmentRule::default() };
        let loc = scanner.loc();
        rule.kind = match scanner.keyword_of(SEGMENT_KINDS) {
            Some(kind) => kind,
            None if let Expr::Number(kind) = scanner.expression()? => kind as u32,
            None => return Err(fault(loc, "this is not a type of segment")),
        };
        while !scanner.eat(";") {
            if let Some(address) = scanner.clause("AT", Scanner::expression)? {
                rule.load_address = Some(address);
            } else if let Some(flags) = scanner.clause("FLAGS", Scanner::expression)? {
                rule.flags = Some(flags);
            } else if scanner.eat_keyword("FILEHDR") || scanner.eat_keyword("PHDRS") {
                rule.has_headers = true;
            } else {
                return Err(scanner.expected("';'"));
            }
        }
        self.script.segments.push(rule);
        Ok(())
    }

    /// `name [address] [(type)] : attributes { ... } [>region] [AT>region] [:segment ...] [=fill]`, or a statement
    fn in_sections(&mut self, scanner: &mut Scanner, out: &mut Vec<Command>) -> Result<()> {
        if self.statement(scanner, out)? {
            return Ok(());
        }
        let mut rule = OutputRule { loc: scanner.loc(), name: scanner.word(Word::Section)?, ..OutputRule::default() };
        if rule.name == b"OVERLAY" {
            return self.overlay(scanner, rule.loc, out);
        }
        if scanner.sees("{") {
            return Err(scanner.expected("':'"));
        }
        if !scanner.sees(":") && !scanner.sees_output_kind() {
            rule.address = Some(scanner.expression()?);
        }
        if scanner.sees("(") {
            rule.kind = scanner.parenthesized(|scanner| Ok(scanner.keyword_of(OUTPUT_KINDS).unwrap_or_default()))?;
        }
        scanner.expect(":")?;
        rule.load_address = scanner.clause("AT", Scanner::expression)?;
        rule.align = scanner.clause("ALIGN", Scanner::expression)?;
        rule.pads_load_address = scanner.eat_keyword("ALIGN_WITH_INPUT");
        rule.input_align = scanner.clause("SUBALIGN", Scanner::expression)?;
        rule.only_if_writable = scanner.keyword_of(&[("ONLY_IF_RO", false), ("ONLY_IF_RW", true)]);
        self.block(scanner, &mut rule.body, Self::in_output_section)?;
        scanner.destination(&mut rule)?;
        out.push(Command::Output(Box::new(rule)));
        Ok(())
    }

    /// `OVERLAY [address] : [NOCROSSREFS] [AT(address)] { name { ... } ... } destination`: sections that share an address, and are
    /// loaded one after another.
    fn overlay(&mut self, scanner: &mut Scanner, loc: Loc, out: &mut Vec<Command>) -> Result<()> {
        let mut address = (!scanner.sees(":")).then(|| scanner.expression()).transpose()?;
        scanner.expect(":")?;
        let are_apart = scanner.eat_keyword("NOCROSSREFS");
        let mut load_address = scanner.clause("AT", Scanner::expression)?;
        let mut rules = Vec::<OutputRule>::new();
        let binary = |operator, left, right| Expr::Binary(loc, operator, Box::new([left, right]));
        let end =
            |start, name| binary(Operator::Add, Expr::Query(loc, start, name), Expr::Query(loc, Query::Size, name));
        scanner.expect("{")?;
        while !scanner.eat("}") {
            let name = scanner.word(Word::Section)?;
            let mut rule = OutputRule { loc, name, address, load_address, is_overlaid: true, ..OutputRule::default() };
            self.block(scanner, &mut rule.body, Self::in_output_section)?;
            scanner.destination(&mut rule)?;
            rules.push(rule);
            address = Some(Expr::Query(loc, Query::Address, name));
            load_address = Some(end(Query::LoadAddress, name));
        }
        if are_apart {
            self.script.forbid_references_among(rules.iter().map(|rule| rule.name).collect());
        }
        let mut shared = OutputRule::default();
        let mut dot = Expr::Number(0);
        scanner.destination(&mut shared)?;
        if shared.fill.is_some() {
            return Err(fault(loc, "a fill for a whole OVERLAY is not supported; give it to each section"));
        }
        let assign = |symbol: Option<Name>, value| {
            Command::Assign(Assignment { loc, symbol, value, is_provided: symbol.is_some(), is_hidden: false })
        };
        for rule in rules {
            let name = rule.name;
            let segments = [&rule.segments[..], &shared.segments].concat();
            out.push(Command::Output(Box::new(OutputRule {
                region: shared.region,
                load_region: shared.load_region,
                segments,
                ..rule
            })));
            let stem: Vec<u8> =
                name.iter().copied().filter(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').collect();
            let symbol = |prefix: &[u8]| -> Option<Name> { Some([prefix, &stem].concat().leak()) };
            out.push(assign(symbol(b"__load_start_"), Expr::Query(loc, Query::LoadAddress, name)));
            out.push(assign(symbol(b"__load_stop_"), end(Query::LoadAddress, name)));
            dot = binary(Operator::Max, dot, end(Query::Address, name));
        }
        out.push(assign(None, dot));
        Ok(())
    }

    fn in_output_section(&mut self, scanner: &mut Scanner, out: &mut Vec<Command>) -> Result<()> {
        // ELF has no use for the a.out list of constructors.
        if self.statement(scanner, out)? || scanner.eat_keyword("CONSTRUCTORS") || scanner.eat("SORT(CONSTRUCTORS)") {
            return Ok(());
        }
        let number = self.script.input_rule_count;
        self.script.input_rule_count += 1;
        let order = self.options.section_order;
        out.push(if let Some(size) = scanner.keyword_of(DATA_SIZES) {
            Command::Data { size, value: scanner.parenthesized(Scanner::expression)? }
        } else if let Some(fill) = scanner.clause("FILL", Scanner::fill)? {
            Command::Fill(fill)
        } else if let Some(rule) = scanner.clause("KEEP", |scanner| scanner.input_rule(number, order))? {
            Command::Inputs(InputRule { keeps: true, ..rule })
        } else {
            Command::Inputs(scanner.input_rule(number, order)?)
        });
        Ok(())
    }
}

impl Scanner {
    fn finish(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("a command")) }
    }

    fn keyword_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let word = self.peek(Word::Symbol);
        let &(keyword, value) = table.iter().find(|(keyword, _)| keyword.as_bytes() == word)?;
        self.eat(keyword);
        Some(value)
    }

    /// `[>region] [AT>region] [:segment ...] [=fill]`
    fn destination(&mut self, rule: &mut OutputRule) -> Result<()> {
        rule.region = self.eat(">").then(|| self.word(Word::Section)).transpose()?;
        if self.eat_keyword("AT") {
            self.expect(">")?;
            rule.load_region = Some(self.word(Word::Section)?);
        }
        while self.eat(":") {
            rule.segments.push(self.word(Word::Section)?);
        }
        rule.fill = self.eat("=").then(|| self.fill()).transpose()?;
        Ok(())
    }

    /// Whether `(NOLOAD)` or the like comes next.
    pub(super) fn sees_output_kind(mut self) -> bool {
        self.eat("(") && (self.sees(")") || self.keyword_of(OUTPUT_KINDS).is_some())
    }

    /// `( file | AS_NEEDED ( file ... ) ... )`
    fn named_inputs(&mut self, is_raw: bool) -> Result<Vec<NamedInput>> {
        let input =
            |scanner: &mut Self, as_needed| Ok(NamedInput { name: scanner.word(Word::Pattern)?, as_needed, is_raw });
        let lists = self.list(|scanner| {
            if scanner.eat_keyword("AS_NEEDED") {
                scanner.list(|scanner| input(scanner, true))
            } else {
                Ok(vec![input(scanner, false)?])
            }
        })?;
        Ok(lists.into_iter().flatten().collect())
    }

    /// `[INPUT_SECTION_FLAGS(...)] [EXCLUDE_FILE(...)] file [( section ... )]`
    ///
    /// `order` is that of `--sort-section`.
    fn input_rule(&mut self, number: u32, order: Option<SortKey>) -> Result<InputRule> {
        let flags = self.clause("INPUT_SECTION_FLAGS", Self::section_flags)?.unwrap_or_default();
        let sort = self.keyword_of(SORTS);
        let files = |scanner: &mut Self| Ok((scanner.excluded_files()?, scanner.file_pattern()?));
        let (excluded, file) = if sort.is_some() { self.parenthesized(files)? } else { files(self)? };
        let sections = if self.sees("(") {
            self.list(|scanner| scanner.section_pattern(order))?
        } else {
            vec![SectionPattern { name: Glob::ANYTHING, excluded: Vec::new(), sort: Vec::new() }]
        };
        Ok(InputRule { number, file, excluded, sorts_files: sort.flatten().is_some(), sections, flags, keeps: false })
    }

    /// `[!]flag & ...`
    fn section_flags(&mut self) -> Result<FlagTest> {
        let mut test = FlagTest::default();
        loop {
            let flags = if self.eat("!") { &mut test.clear } else { &mut test.set };
            *flags |= self.keyword_of(SECTION_FLAGS).ok_or_else(|| self.expected("a section flag"))?;
            if !self.eat("&") {
                return Ok(test);
            }
        }
    }

    fn excluded_files(&mut self) -> Result<Vec<FilePattern>> {
        if self.eat_keyword("EXCLUDE_FILE") { self.list(Self::file_pattern) } else { Ok(Vec::new()) }
    }

    /// `[archive:]name`
    fn file_pattern(&mut self) -> Result<FilePattern> {
        let word = self.word(Word::Pattern)?;
        let Some(colon) = memchr::memchr(b':', word) else {
            return Ok(FilePattern { archive: None, name: Glob::new(word) });
        };
        let name = if colon + 1 == word.len() { Glob::ANYTHING } else { Glob::new(&word[colon + 1..]) };
        Ok(FilePattern { archive: Some(Glob::new(&word[..colon])), name })
    }

    /// `[SORT_*( [SORT_*(] [EXCLUDE_FILE(...)] name [)] )]`
    fn section_pattern(&mut self, order: Option<SortKey>) -> Result<SectionPattern> {
        let mut excluded = self.excluded_files()?;
        let mut sort = Vec::new();
        let mut open = 0;
        while let Some(key) = self.keyword_of(SORTS) {
            self.expect("(")?;
            sort.extend(key);
            open += 1;
        }
        excluded.extend(self.excluded_files()?);
        let name = Glob::new(self.word(Word::Pattern)?);
        for _ in 0..open {
            self.expect(")")?;
        }
        // The pieces of `.init` and `.fini` make one function each.
        let keeps_order = sort.len() < open || matches!(name, Glob::Exact(b".init" | b".fini"));
        sort.extend(order.filter(|_| !keeps_order));
        Ok(SectionPattern { name, excluded, sort })
    }
}
