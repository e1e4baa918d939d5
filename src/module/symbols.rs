//! A module's capabilities, linkage, entry points, names and source locations.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, Decoration, ExecutionModel, LinkageType, Op};

use super::{Edits, Id, Inst, Module, Reachability, Section, Site, Words, encode};
use crate::diagnostic::{Action, Diagnostic, Location, Rewrite};

#[derive(Clone, Copy)]
pub(crate) struct EntryPoint<'m>(pub(crate) Inst<'m>);

impl<'m> EntryPoint<'m> {
    pub(crate) fn model(self) -> Option<ExecutionModel> {
        ExecutionModel::from_u32(self.0.word(1))
    }

    pub(crate) fn function(self) -> Id {
        self.0.word(2)
    }

    pub(crate) fn name(self) -> String {
        self.0.string(3)
    }

    pub(crate) fn interface(self) -> &'m [Id] {
        self.0.from(self.0.string_end(3))
    }

    pub(crate) fn with_interface(self, interface: &[Id]) -> Words {
        encode(Op::EntryPoint, &[&self.0.words[1..self.0.string_end(3)], interface].concat())
    }
}

/// A `LinkageAttributes` decoration.
#[derive(Clone, Copy)]
pub(crate) struct Linkage<'m>(pub(crate) Inst<'m>);

impl Linkage<'_> {
    pub(crate) fn target(self) -> Id {
        self.0.target()
    }

    pub(crate) fn name(self) -> String {
        self.0.string(3)
    }

    pub(crate) fn name_starts_with(self, prefix: &str) -> bool {
        self.0
            .from(3)
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .take(prefix.len())
            .eq(prefix.bytes())
    }

    pub(crate) fn with_type(self, ty: LinkageType) -> Words {
        self.0.with_word(self.0.words.len() - 1, ty as u32)
    }

    /// Turns the symbol into an import: a function loses its body, and a variable its initializer.
    pub(crate) fn make_import(self, module: &Module, edits: &mut Edits) {
        edits.replace(self.0, &self.with_type(LinkageType::Import));
        if let Some(function) = module.function(self.target()) {
            for inst in function.insts() {
                edits.remove(inst);
                if matches!(inst.op(), Op::Function | Op::FunctionParameter | Op::FunctionEnd) {
                    edits.append(Section::Declarations, inst.words);
                }
            }
        } else if let Some(variable) = module.def(self.target()).filter(|it| it.is_variable()) {
            let kept = if variable.is(Op::Variable) { 3 } else { 4 };
            let operands = Vec::from_iter(variable.from(1).iter().copied().take(kept));
            edits.replace(variable, &encode(variable.op(), &operands));
        }
    }

    pub(crate) fn is_import(self) -> bool {
        self.0.words.last() == Some(&(LinkageType::Import as u32))
    }
}

impl Module {
    pub(crate) fn has_capability(&self, capability: Capability) -> bool {
        self.find(Op::Capability).any(|inst| inst.capability() == capability as u32)
    }

    pub(crate) fn extensions(&self) -> impl Iterator<Item = String> {
        self.find(Op::Extension).map(|inst| inst.string(1))
    }

    pub(crate) fn has_opencl_memory_model(&self) -> bool {
        let opencl = |inst: Inst| inst.word(2) == spirv::MemoryModel::OpenCL as u32;
        self.find(Op::MemoryModel).any(opencl)
    }

    /// The width of an address, in a module that has addresses.
    pub(crate) fn address_bits(&self) -> Option<u32> {
        match AddressingModel::from_u32(self.find(Op::MemoryModel).next()?.word(1))? {
            AddressingModel::Physical32 => Some(32),
            AddressingModel::Physical64 => Some(64),
            _ => None,
        }
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = Inst<'_>> {
        self.find_any([Op::Variable, Op::UntypedVariableKHR])
    }

    pub(crate) fn entry_points(&self) -> impl Iterator<Item = EntryPoint<'_>> {
        self.find(Op::EntryPoint).map(EntryPoint)
    }

    /// Every `OpDecorate` of one kind. To look one up by its target, use [`Self::decoration`].
    pub(crate) fn decorations(&self, decoration: Decoration) -> impl Iterator<Item = Inst<'_>> {
        self.find(Op::Decorate).filter(move |inst| inst.decorates(decoration))
    }

    pub(crate) fn linkages(&self) -> impl Iterator<Item = Linkage<'_>> {
        self.decorations(Decoration::LinkageAttributes).map(Linkage)
    }

    /// The functions that the module imports. A function with a body does not count.
    pub(crate) fn imported_functions(&self) -> impl Iterator<Item = Linkage<'_>> {
        self.linkages().filter(|linkage| {
            linkage.is_import() && self.function(linkage.target()).is_some_and(|it| !it.has_body())
        })
    }

    /// The text of an `OpString`.
    pub(crate) fn string(&self, id: Id) -> Option<String> {
        Some(self.def(id).filter(|inst| inst.is(Op::String))?.string(2))
    }

    /// Where `site` lies in the source, by its `OpLine` or its `DebugLine`.
    pub(crate) fn location(&self, site: Site) -> Option<Location> {
        let (file, line, column) = match (site.line, site.records[1].map(Inst::arguments)) {
            (Some(line), _) => (line.word(1), line.word(2), line.word(3)),
            (None, Some(&[source, line, _, column, _])) => {
                let number = |id| u32::try_from(self.constant(id)?).ok();
                (*self.def(source)?.arguments().first()?, number(line)?, number(column)?)
            }
            _ => return None,
        };
        Some(Location { file: self.string(file).filter(|_| line != 0)?, line, column })
    }
}

/// Finds the names and source locations of ids, for reports. Its tables are built on first use.
pub(crate) struct Symbols<'m> {
    module: &'m Module,
    /// The instruction that names each id, and the word at which the name starts.
    names: OnceCell<FxHashMap<Id, (Inst<'m>, usize)>>,
    /// The entry points of each function, and which of those functions reach any other.
    kernels: OnceCell<(FxHashMap<Id, Vec<EntryPoint<'m>>>, Reachability)>,
}

impl<'m> Symbols<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self { module, names: OnceCell::new(), kernels: OnceCell::new() }
    }

    pub(crate) fn name(&self, id: Id) -> Option<String> {
        let names = self.names.get_or_init(|| {
            let debug = self.module.find(Op::Name).map(|inst| (inst.target(), (inst, 2)));
            let linked = self.module.linkages().map(|it| (it.target(), (it.0, 3)));
            let entries = self.module.entry_points().map(|it| (it.function(), (it.0, 3)));
            let mut names = FxHashMap::default();
            names.reserve(self.module.count(Op::Name));
            names.extend(debug.chain(linked).chain(entries));
            names
        });
        names.get(&id).map(|(inst, word)| inst.string(*word))
    }

    /// Adds to `diagnostic` the location of `site` and the kernels that reach it.
    pub(crate) fn locate(&self, mut diagnostic: Diagnostic, site: Site) -> Diagnostic {
        diagnostic.location = diagnostic.location.or_else(|| self.module.location(site));
        self.place(diagnostic, site.function)
    }

    /// Like [`locate`](Self::locate), and also shows the instruction. A decoration gets the location
    /// of its target, and a label or a function header gets the first location that follows it.
    pub(crate) fn point_at(&self, diagnostic: Diagnostic, inst: Inst<'m>) -> Diagnostic {
        let (module, subject) = (self.module, self.module.subject_of(inst));
        let end = match subject.op() {
            Op::Label => module.next_of([Op::Label, Op::FunctionEnd], subject.at + 1),
            Op::Function | Op::FunctionParameter => {
                module.next_of([Op::FunctionEnd; 2], subject.at)
            }
            _ => subject.at + 1,
        };
        let mut sites = module.sites(module.range(subject.at..end)).peekable();
        let function = sites.peek().map_or(0, |site| site.function);
        let location = sites.find_map(|site| module.location(site));
        self.place(diagnostic.at(location).showing(module.text(inst)), function)
    }

    /// Adds to `diagnostic` the name of `function` and the kernels that reach it.
    pub(crate) fn place(&self, diagnostic: Diagnostic, function: Id) -> Diagnostic {
        let (entries, callers) = self.kernels.get_or_init(|| {
            let mut entries = FxHashMap::<Id, Vec<_>>::default();
            for entry in self.module.entry_points() {
                entries.entry(entry.function()).or_default().push(entry);
            }
            (entries, Reachability::of_entry_points(self.module))
        });
        let kernels = callers.goals_from(function).flat_map(|kernel| &entries[&kernel]);
        let diagnostic = Diagnostic { line_flag: self.module.line_flag(), ..diagnostic };
        diagnostic.inside(self.name(function).as_deref(), kernels.map(|entry| entry.name()))
    }

    /// The record of a change at `site`.
    pub(crate) fn rewrite(&self, action: Action, rule: &str, subject: &str, site: Site) -> Rewrite {
        let (location, function) = (self.module.location(site), self.name(site.function));
        Rewrite { location, function, ..Rewrite::new(action, rule, subject) }
    }
}
