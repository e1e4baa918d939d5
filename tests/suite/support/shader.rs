//! Writes lines of LLVM IR as a compute shader in which each call is a marker, as a producer of
//! shaders would. Its integers are signed or not, as it is asked.

use std::collections::BTreeMap;

use half::f16;

/// The buffer has the input in its first words, and the results behind them.
pub const INPUT_WORDS: usize = 64;

#[derive(Clone, Default)]
pub struct Shader {
    pub is_signed: bool,
    capabilities: Vec<&'static str>,
    strings: String,
    globals: String,
    variables: String,
    code: String,
    /// The id of each declaration, by its text.
    declared: BTreeMap<String, String>,
    /// What each pointer points to.
    pointees: BTreeMap<String, String>,
    ids: usize,
    pub result_words: usize,
}

/// Splits a type off the front of IR text.
pub fn split_type(text: &str) -> (&str, &str) {
    let end = match text.as_bytes()[0] {
        b'<' => text.find('>').unwrap() + 1,
        b'{' => text.find('}').unwrap() + 1,
        b'[' => text.find(']').unwrap() + 1,
        _ if text.starts_with("ptr addrspace") => text.find(')').unwrap() + 1,
        _ => text.find(' ').unwrap_or(text.len()),
    };
    (&text[..end], text[end..].trim())
}

/// Commas inside a type or a constant do not separate the items of a list.
pub fn items(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let items = list.split(|c| {
        depth += i32::from(matches!(c, '<' | '{' | '[')) - i32::from(matches!(c, '>' | '}' | ']'));
        c == ',' && depth == 0
    });
    items.map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// The type of each member or lane, or `None` for a scalar.
fn members(ty: &str) -> Option<Vec<&str>> {
    let inside = ty.strip_prefix(['<', '[', '{'])?.strip_suffix(['>', ']', '}'])?;
    Some(match inside.split_once(" x ").filter(|_| !ty.starts_with('{')) {
        Some((count, element)) => vec![element; count.parse().unwrap()],
        None => items(inside),
    })
}

fn width(ty: &str) -> Option<u32> {
    match ty {
        "half" => Some(16),
        "float" => Some(32),
        "double" => Some(64),
        _ => ty.strip_prefix('i')?.parse().ok(),
    }
}

/// The type and the bits of each number in a constant.
pub fn numbers<'a>(ty: &'a str, text: &'a str) -> Option<Vec<(&'a str, u64)>> {
    if let Some(members) = members(ty) {
        let parts = match text {
            "zeroinitializer" => members.into_iter().map(|it| (it, "0")).collect(),
            _ => Vec::from_iter(items(&text[1..text.len() - 1]).into_iter().map(split_type)),
        };
        return Some(
            parts
                .into_iter()
                .map(|(ty, text)| numbers(ty, text))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        );
    }
    let hex = |prefix| u64::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
    let float = || hex("0x").map(f64::from_bits).or(text.parse().ok());
    let bits = match (ty, text) {
        (_, "true" | "false") => u64::from(text == "true"),
        ("half", _) => hex("0xH").or_else(|| Some(f16::from_f64(float()?).to_bits().into()))?,
        ("float", _) => (float()? as f32).to_bits().into(),
        ("double", _) => float()?.to_bits(),
        _ => hex("u0x").or(text.parse::<i128>().ok().map(|it| it as u64))?,
    };
    Some(vec![(ty, bits & u64::MAX.checked_shr(64u32.checked_sub(width(ty)?)?)?)])
}

impl Shader {
    fn fresh(&mut self) -> String {
        self.ids += 1;
        format!("%_{}", self.ids)
    }

    fn declare(&mut self, text: String) -> String {
        if !self.declared.contains_key(&text) {
            let id = self.fresh();
            self.globals += &format!("{id} = {text}\n");
            self.declared.insert(text.clone(), id);
        }
        self.declared[&text].clone()
    }

    fn op(&mut self, op: &str, ty: &str, operands: &str) -> String {
        let id = self.fresh();
        self.code += &format!("{id} = {op} {ty} {operands}\n");
        id
    }

    fn word_type(&mut self) -> String {
        self.declare("OpTypeInt 32 0".into())
    }

    fn word(&mut self, number: usize) -> String {
        let ty = self.word_type();
        self.declare(format!("OpConstant {ty} {number}"))
    }

    fn ty(&mut self, ty: &str) -> Option<String> {
        let text = match (ty, members(ty)) {
            ("void", _) => return Some("%_void".into()),
            ("i1", _) => "OpTypeBool".into(),
            (_, None) if ty.starts_with("ptr") => return self.pointer("i32"),
            (_, None) => {
                let needs = [
                    ("i8", "Int8"),
                    ("i16", "Int16"),
                    ("i64", "Int64"),
                    ("half", "Float16"),
                    ("double", "Float64"),
                ];
                self.capabilities.extend(needs.iter().find(|it| it.0 == ty).map(|it| it.1));
                match ty.starts_with('i') {
                    true => format!("OpTypeInt {} {}", width(ty)?, u8::from(self.is_signed)),
                    false => format!("OpTypeFloat {}", width(ty)?),
                }
            }
            (_, Some(members)) => match ty.as_bytes()[0] {
                b'<' if members.len() > 4 => return None,
                b'<' => format!("OpTypeVector {} {}", self.ty(members[0])?, members.len()),
                b'[' => {
                    format!("OpTypeArray {} {}", self.ty(members[0])?, self.word(members.len()))
                }
                _ => format!(
                    "OpTypeStruct {}",
                    members.iter().map(|it| self.ty(it)).collect::<Option<Vec<_>>>()?.join(" ")
                ),
            },
        };
        Some(self.declare(text))
    }

    fn pointer(&mut self, pointee: &str) -> Option<String> {
        let pointee = self.ty(pointee)?;
        Some(self.declare(format!("OpTypePointer Function {pointee}")))
    }

    fn variable(&mut self, name: &str, ty: &str) -> Option<()> {
        let pointer = self.pointer(ty)?;
        self.variables += &format!("{name} = OpVariable {pointer} Function\n");
        self.pointees.insert(name.into(), ty.into());
        Some(())
    }

    fn buffer_word(&mut self, index: usize) -> String {
        let operands = format!("%_buffer {} {}", self.word(0), self.word(index));
        self.op("OpAccessChain", "%_word_pointer", &operands)
    }

    /// The id of a value that comes with its type.
    fn value(&mut self, typed: &str) -> Option<String> {
        let (ty, text) = split_type(typed);
        let text = text.rsplit(' ').next().filter(|it| it.starts_with(['%', '@'])).unwrap_or(text);
        if ty.starts_with("ptr") {
            // A string or a null pointer is only ever handed to an annotation.
            let name = if text.starts_with('%') { text } else { "%in" };
            if name == "%in" && !self.pointees.contains_key(name) {
                self.variable(name, "[64 x i32]")?;
                let marker = self.string("llvm.memcpy");
                let operands = format!(
                    "%_set 1 {marker} %in %_buffer {} {}",
                    self.word(256),
                    self.value("i1 false")?
                );
                self.op("OpExtInst", "%_void", &operands);
            }
            return self.pointees.contains_key(name).then(|| name.into());
        }
        if text.starts_with('%') {
            return self.code.contains(&format!("\n{text} = ")).then(|| text.into());
        }
        let (id, numbers) = (self.ty(ty)?, numbers(ty, text)?);
        let constant = match numbers[..] {
            [("i1", bit)] => format!("OpConstant{} {id}", ["False", "True"][bit as usize]),
            [(_, bits)] if width(ty)? > 32 => {
                format!("OpConstant {id} !{} !{}", bits as u32, bits >> 32)
            }
            [(_, bits)] if self.is_signed && ty.starts_with('i') => {
                let spare = 64 - width(ty)?;
                format!("OpConstant {id} {}", (bits << spare) as i64 >> spare)
            }
            [(_, bits)] => format!("OpConstant {id} !{bits}"),
            _ => {
                let parts = numbers.iter().map(|&(ty, bits)| match ty {
                    "half" => self.value(&format!("half 0xH{bits:x}")),
                    "float" => self.value(&format!(
                        "float 0x{:x}",
                        f64::from(f32::from_bits(bits as u32)).to_bits()
                    )),
                    "double" => self.value(&format!("double 0x{bits:x}")),
                    _ => self.value(&format!("{ty} {bits}")),
                });
                format!("OpConstantComposite {id} {}", parts.collect::<Option<Vec<_>>>()?.join(" "))
            }
        };
        Some(self.declare(constant))
    }

    fn string(&mut self, text: &str) -> String {
        let id = self.fresh();
        self.strings += &format!("{id} = OpString \"{text}\"\n");
        id
    }

    /// A pointer to a `ty` that stands for what `pointer` points to, and the copy between them.
    fn view(&mut self, pointer: &str, ty: &str) -> Option<(String, String)> {
        let place = self.fresh();
        self.variable(&place, ty)?;
        let bytes: u32 = numbers(ty, if members(ty).is_some() { "zeroinitializer" } else { "0" })?
            .iter()
            .map(|it| width(it.0).unwrap() / 8)
            .sum();
        self.value(pointer)?;
        Some((format!("ptr {place}"), format!("i32 {bytes}, i1 false")))
    }

    /// Adds an instruction whose result is `name`. `None` if a shader cannot say it.
    pub fn add(&mut self, name: &str, instruction: &str) -> Option<()> {
        let (opcode, rest) = instruction.split_once(' ')?;
        let operands = items(rest);
        let (op, ty, operands) = match opcode {
            "alloca" if !rest.starts_with("ptr") => return self.variable(name, operands[0]),
            "load" => {
                let (place, size) = self.view(operands[1], operands[0])?;
                let unused = self.fresh();
                self.add(
                    &unused,
                    &format!("call void @llvm.memcpy({place}, {}, {size})", operands[1]),
                )?;
                ("OpLoad", self.ty(operands[0])?, self.value(&place)?)
            }
            "store" => {
                let (place, size) = self.view(operands[1], split_type(operands[0]).0)?;
                let store =
                    format!("OpStore {} {}\n", self.value(&place)?, self.value(operands[0])?);
                self.code += &store;
                return self.add(
                    name,
                    &format!("call void @llvm.memcpy({}, {place}, {size})", operands[1]),
                );
            }
            "extractvalue" => {
                let ty = members(split_type(operands[0]).0)?[operands[1].parse::<usize>().ok()?];
                (
                    "OpCompositeExtract",
                    self.ty(ty)?,
                    format!("{} {}", self.value(operands[0])?, operands[1]),
                )
            }
            "icmp" if rest.starts_with("ne i") => {
                let (ty, left) = split_type(&operands[0][3..]);
                let values = [left, operands[1]].map(|it| self.value(&format!("{ty} {it}")));
                (
                    "OpINotEqual",
                    self.ty("i1")?,
                    format!("{} {}", values[0].as_ref()?, values[1].as_ref()?),
                )
            }
            "call" => {
                let (ty, call) = split_type(rest);
                let (callee, list) = call.strip_suffix(')')?.split_once('(')?;
                let mut marker = callee.trim_matches(['@', '"']).replace("spirv-mend.1:", "");
                let mut args = Vec::new();
                for arg in items(list) {
                    match arg.strip_prefix("metadata !") {
                        Some(text) => marker += &format!(";md={}", text.trim_matches('"')),
                        None => args.push(self.value(arg)?),
                    }
                }
                // A pointer that is returned is into what the first one points to.
                let pointee = args
                    .iter()
                    .find_map(|it| self.pointees.get(it))
                    .cloned()
                    .filter(|_| ty.starts_with("ptr"));
                self.pointees.extend(pointee.clone().map(|it| (name.into(), it)));
                let ty = if let Some(pointee) = pointee {
                    self.pointer(&pointee)?
                } else {
                    self.ty(ty)?
                };
                ("OpExtInst", ty, format!("%_set 1 {} {}", self.string(&marker), args.join(" ")))
            }
            _ => return None,
        };
        self.code += &format!("\n{name} = {op} {ty} {operands}\n");
        Some(())
    }

    /// Writes each number of a value into two words of the buffer.
    pub fn report(&mut self, ty: &str, value: &str) -> Option<()> {
        if let Some(members) = members(ty) {
            for (index, member) in members.into_iter().enumerate() {
                let id = self.ty(member)?;
                let part = self.op("OpCompositeExtract", &id, &format!("{value} {index}"));
                self.report(member, &part)?;
            }
            return Some(());
        }
        let (word, zero) = (self.word_type(), self.word(0));
        let low = match (ty, width(ty)?) {
            ("i1", _) => {
                let operands = format!("{value} {} {zero}", self.word(1));
                self.op("OpSelect", &word, &operands)
            }
            ("half", _) => {
                let (pair, operands) =
                    (self.ty("<2 x half>")?, format!("{value} {}", self.value("half 0.0")?));
                let pair = self.op("OpCompositeConstruct", &pair, &operands);
                self.op("OpBitcast", &word, &pair)
            }
            (_, 64) => {
                let pair = self.declare(format!("OpTypeVector {word} 2"));
                self.op("OpBitcast", &pair, value)
            }
            ("i32", _) if !self.is_signed => value.into(),
            (_, 32) => self.op("OpBitcast", &word, value),
            _ => self.op("OpUConvert", &word, value),
        };
        let words = match width(ty)? {
            64 => [0, 1].map(|lane| self.op("OpCompositeExtract", &word, &format!("{low} {lane}"))),
            _ => [low, zero],
        };
        for word in words {
            let place = self.buffer_word(INPUT_WORDS + self.result_words);
            self.code += &format!("OpStore {place} {word}\n");
            self.result_words += 1;
        }
        Some(())
    }

    /// Makes `name` the float or the double at this word of the input, which no driver can fold.
    pub fn read_input(&mut self, name: &str, ty: &str, index: usize) {
        let (word, id) = (self.word_type(), self.ty(ty).unwrap());
        let words = (0..width(ty).unwrap() as usize / 32).map(|nth| {
            let place = self.buffer_word(index + nth);
            self.op("OpLoad", &word, &place)
        });
        let bits = match &words.collect::<Vec<_>>()[..] {
            [single] => single.clone(),
            both => {
                let pair = self.declare(format!("OpTypeVector {word} 2"));
                self.op("OpCompositeConstruct", &pair, &both.join(" "))
            }
        };
        self.code += &format!("\n{name} = OpBitcast {id} {bits}\n");
    }

    pub fn text(&self) -> String {
        let mut whole = self.clone();
        let word = whole.word_type();
        let Self { mut capabilities, strings, globals, variables, code, .. } = whole;
        capabilities.sort_unstable();
        capabilities.dedup();
        let capabilities: String =
            capabilities.iter().map(|it| format!("OpCapability {it}\n")).collect();
        format!(
            "OpCapability Shader
            {capabilities}%_set = OpExtInstImport \"spirv-mend.marker.1\"
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %_main \"main\" %_buffer
            OpExecutionMode %_main LocalSize 1 1 1
            {strings}OpDecorate %_words ArrayStride 4
            OpDecorate %_block Block
            OpMemberDecorate %_block 0 Offset 0
            OpDecorate %_buffer DescriptorSet 0
            OpDecorate %_buffer Binding 0
            %_void = OpTypeVoid
            {globals}%_words = OpTypeRuntimeArray {word}
            %_block = OpTypeStruct %_words
            %_block_pointer = OpTypePointer StorageBuffer %_block
            %_word_pointer = OpTypePointer StorageBuffer {word}
            %_buffer = OpVariable %_block_pointer StorageBuffer
            %_main_type = OpTypeFunction %_void
            %_main = OpFunction %_void None %_main_type
            %_entry = OpLabel
            {variables}{code}OpReturn
            OpFunctionEnd"
        )
    }
}
