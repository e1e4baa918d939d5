//! The library, as a producer uses it.

use spirv_mend::rspirv::binary::Assemble;
use spirv_mend::rspirv::dr;
use spirv_mend::spirv::{self, Op};
use spirv_mend::{
    Action, ErrorKind, Gate, Lowering, Options, Rule, Settings, Validator, check, fix, fix_module,
    inspect, json, write_marker,
};

use crate::support::{self, RUNTIME, Suite, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-val", RUNTIME],
        a_built_module_is_fixed_and_runs,
        an_own_rule_is_used_and_checked
    );
    add!(suite, ["spirv-val"], reports_are_those_of_the_command_line);
    add!(
        suite,
        [],
        settings_take_what_the_command_line_does,
        errors_are_typed,
        a_module_comes_back_as_rspirv_would_load_it
    );
}

/// A kernel that stores what `write` makes of its first input word.
pub fn kernel(write: impl FnOnce(&mut dr::Builder, [u32; 3]) -> u32) -> dr::Module {
    let mut b = dr::Builder::new();
    b.set_version(1, 0);
    b.capability(spirv::Capability::Addresses);
    b.capability(spirv::Capability::Kernel);
    b.memory_model(spirv::AddressingModel::Physical64, spirv::MemoryModel::OpenCL);
    let (void, uint) = (b.type_void(), b.type_int(32, 0));
    let pointer = b.type_pointer(None, spirv::StorageClass::CrossWorkgroup, uint);
    let signature = b.type_function(void, [pointer, pointer]);
    let function = b.begin_function(void, None, spirv::FunctionControl::NONE, signature).unwrap();
    let [input, output] = [(); 2].map(|()| b.function_parameter(pointer).unwrap());
    b.begin_block(None).unwrap();
    let word = b.load(uint, None, input, None, []).unwrap();
    let result = write(&mut b, [uint, word, input]);
    b.store(output, result, None, []).unwrap();
    b.ret().unwrap();
    b.end_function().unwrap();
    b.entry_point(spirv::ExecutionModel::Kernel, function, "k", []);
    b.module()
}

pub fn calling(name: &str) -> dr::Module {
    kernel(|b, [uint, word, _]| write_marker(b, uint, name, &[word]).unwrap())
}

fn validated() -> Options {
    Options::default().validate(Validator::new("spirv-val"), Gate::Strict)
}

fn a_built_module_is_fixed_and_runs(work: &Work) {
    let (module, report) = fix_module(&calling("llvm.bswap.i32;at=k.c:3:4"), &validated()).unwrap();
    let [rewrite] = &report.rewrites[..] else { panic!("{report}") };
    assert_eq!(
        (rewrite.action, rewrite.rule.as_str(), report.validated),
        (Action::Expanded, "llvm.bswap", true)
    );
    assert_eq!(rewrite.location.as_ref().unwrap().to_string(), "k.c:3:4");
    work.write("k.spv", support::bytes(&module.assemble()));
    work.assert_computes("k.spv", "00010203");
}

fn an_own_rule_is_used_and_checked(work: &Work) {
    let with = |signature, op| {
        let rule = Rule::new("llvm.bswap", signature, move |b, call| {
            Ok(Lowering::Value(b.op(
                op,
                call.result_type(),
                &[call.args()[0], b.int(call.result_type(), 1)],
            )))
        });
        fix(&calling("llvm.bswap.i32").assemble(), &validated().rule(rule?))
    };
    work.write("k.spv", support::bytes(&with("I (I)", Op::IAdd).unwrap().0));
    work.assert_computes("k.spv", "03020101");
    assert_eq!(with("F (F)", Op::IAdd).unwrap_err().diagnostics()[0].code, "signature");
    assert_eq!(with("I (I)", Op::FAdd).unwrap_err().kind(), ErrorKind::Rewrite);
    assert_eq!(with("I (", Op::IAdd).unwrap_err().kind(), ErrorKind::Usage);
}

fn a_module_comes_back_as_rspirv_would_load_it(_: &Work) {
    for name in ["containers/good.spv", "containers/shader.spv", "stored/marked-1.spv"] {
        let words = support::words(&std::fs::read(support::fixture(name)).unwrap());
        let loaded = dr::load_words(fix(&words, &Options::default()).unwrap().0).unwrap();
        let (exported, _) = fix_module(&loaded, &Options::default()).unwrap();
        assert_eq!(format!("{exported:#?}"), format!("{loaded:#?}"));
    }
}

fn errors_are_typed(_: &Work) {
    assert_eq!(fix(&[1, 2, 3], &Options::default()).unwrap_err().kind(), ErrorKind::Malformed);
    let error = fix_module(&calling("llvm.unheard.of"), &Options::default()).unwrap_err();
    assert_eq!(
        (error.kind(), &error.diagnostics()[0].kernels[..]),
        (ErrorKind::Unsupported, &["k".to_owned()][..])
    );
    let nowhere = Options::default().validate(Validator::new("/nowhere/spirv-val"), Gate::New);
    assert_eq!(fix_module(&calling("llvm.bswap"), &nowhere).unwrap_err().kind(), ErrorKind::Tool);
    assert!(write_marker(&mut dr::Builder::new(), 1, "llvm.trap", &[]).is_err());
}

fn reports_are_those_of_the_command_line(work: &Work) {
    let words = calling("llvm.bswap.i32;at=k.c:3:4").assemble();
    work.write("k.spv", support::bytes(&words));
    let printed =
        |command: &str| work.mend(&format!("{command} k.spv")).text().replace("k.spv", "-");

    let checked = check(&words, &Settings::default().for_check().unwrap()).unwrap();
    assert!(!checked.is_ok() && checked.findings[0].is_fixable);
    assert!(format!("{checked:#}").starts_with("k.c:3:4: error: `llvm.bswap.i32` is called"));
    assert_eq!(json::of_check(Ok(&checked)), printed("check --json"));

    let description = inspect(&words).unwrap();
    assert_eq!(
        (description.kernels[0].stage, &description.markers[0][..]),
        ("kernel", "llvm.bswap.i32")
    );
    assert_eq!(json::of_inspect(Ok(&description)), printed("inspect --json"));

    let (_, report) = fix(&words, &Settings::default().for_fix().unwrap()).unwrap();
    assert_eq!(json::of_fix(Ok(&report)), printed("fix -o out.spv --report -"));
}

fn settings_take_what_the_command_line_does(work: &Work) {
    let help = work.mend("fix --help").ok().text();
    let (mut option, mut values) = ("", 0);
    for line in help[help.find("Rewriting:").unwrap()..].lines().map(str::trim) {
        if let Some((name, _)) = line.strip_prefix("--").and_then(|it| it.split_once([' ', '['])) {
            option = name;
            let error = Settings::default().set(option, "1").err().map(|it| it.to_string());
            assert!(
                option == "dump" || error.is_none_or(|it| !it.contains("no such option")),
                "{option}"
            );
        } else if let Some((value, _)) = line.strip_prefix("- ").and_then(|it| it.split_once(':')) {
            Settings::default().set(option, value).unwrap();
            values += 1;
        }
    }
    assert!(values >= 13, "{help}");
}
