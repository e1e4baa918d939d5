//! Seeded properties of `fix`, on mutated modules.

use fastrand::Rng;
use spirv_mend::rspirv::binary::Assemble;
use spirv_mend::spirv::Op;
use spirv_mend::{ErrorKind, Expand, Gate, Options, Strip, Validator, fix, write_marker};

use crate::library::kernel;
use crate::support::fuzz::{repeat, saving_failure};
use crate::support::{self, Suite, Work, add, fixtures};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-as", "spirv-val"],
        mutated_modules_never_panic,
        mutated_modules_crash_no_command,
        valid_modules_stay_valid,
        an_absurd_width_needs_little_memory,
        deep_control_flow_and_long_chains_need_no_stack,
    );
    let compilers = ["spirv-val", "glslang", "clang-19", "llvm-spirv-19"];
    add!(suite, compilers, emulated_modules_stay_valid);
}

fn seeds(work: &Work) -> Vec<Vec<u32>> {
    let texts = [fixtures("modules", "spvasm"), fixtures("invalid", "spvasm")].concat();
    let assembled = texts.into_iter().map(|(_, path)| {
        crate::modules::assemble(work, &path);
        work.read("in.spv")
    });
    let stored = [fixtures("containers", "spv"), fixtures("stored", "spv")].concat();
    let stored = stored.into_iter().map(|(_, path)| std::fs::read(path).unwrap());
    assembled.chain(stored).map(|bytes| support::words(&bytes)).collect()
}

/// Most changes keep the framing of instructions, so that they reach past the reader.
fn mutate_module(random: &mut Rng, words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(5);
    let next = || rest.split_off(..(*rest.first()? >> 16).max(1) as usize).map(<[u32]>::to_vec);
    let mut insts: Vec<Vec<u32>> = std::iter::from_fn(next).collect();
    for _ in 0..random.usize(1..4).min(insts.len() / 2) {
        let [at, other] = [(); 2].map(|()| random.usize(..insts.len()));
        let (word, borrowed) = (random.usize(..insts[at].len()), insts[other].clone());
        match random.u8(..9) {
            0 => drop(insts.remove(at)),
            1 => insts.insert(at, borrowed),
            2 => insts.swap(at, other),
            3 => insts[at].truncate(word + 1),
            4 => insts[at].push(random.u32(..header[3].max(1))),
            5 => insts[at][0] = borrowed[0],
            6 => {
                insts[at][word] = random
                    .choice([0, 1, 2, 3, 24, 64, 65, 128, 129, 1024, 1 << 31, u32::MAX])
                    .unwrap()
            }
            _ => insts[at][word] = random.u32(..header[3].max(1)),
        }
    }
    insts.iter_mut().for_each(|inst| inst[0] = (inst.len() as u32) << 16 | inst[0] & 0xFFFF);
    let mut mutant = [header.to_vec(), insts.concat()].concat();
    if random.u8(..10) == 0 {
        let at = random.usize(..mutant.len());
        if random.bool() { mutant.truncate(at) } else { mutant[at] ^= 1 << random.u8(..32) }
    }
    mutant
}

fn everything() -> Options {
    let expanding = [Expand::CopyMemorySized, Expand::ExtendedArithmetic, Expand::IntegerWidths];
    let options = expanding.into_iter().fold(Options::default().hipstdpar_math(), Options::expand);
    [Strip::Hints, Strip::Nonsemantic, Strip::Debug].into_iter().fold(options, Options::strip)
}

fn mutated_modules_never_panic(work: &Work) {
    let (seeds, options) = (seeds(work), [Options::default(), everything()]);
    repeat(3000, |random| {
        let seed = &seeds[random.usize(..seeds.len())];
        let mutant = mutate_module(random, seed);
        saving_failure(&support::bytes(&mutant), || {
            for options in &options {
                let [first, second] =
                    [(); 2].map(|()| fix(&mutant, options).map_err(|error| error.to_string()));
                assert!(first == second, "fix is not deterministic");
            }
        });
    });
}

fn gate(options: Options) -> Options {
    options.validate(Validator::new("spirv-val"), Gate::New)
}

fn is_valid(work: &Work, module: &[u32]) -> bool {
    work.write("judged.spv", support::bytes(module));
    work.sh("spirv-val judged.spv").status == Some(0)
}

/// Holds that `fix` spoils nothing and is idempotent. Tells whether it rewrote a valid module.
fn stays_valid(work: &Work, module: &[u32], options: &Options) -> bool {
    let mut is_valid_and_rewritten = false;
    saving_failure(&support::bytes(module), || match fix(module, options) {
        Ok((fixed, report)) if report.validated => {
            is_valid_and_rewritten = fixed != module && is_valid(work, module);
            assert!(fix(&fixed, options).unwrap().0 == fixed, "fix is not idempotent")
        }
        Ok(_) => {}
        Err(error) => assert_ne!(error.kind(), ErrorKind::Rewrite, "{:?}", error.diagnostics()),
    });
    is_valid_and_rewritten
}

fn valid_modules_stay_valid(work: &Work) {
    let (seeds, options) = (seeds(work), [gate(Options::default()), gate(everything())]);
    let seeds: Vec<Vec<u32>> = seeds
        .iter()
        .flat_map(|seed| [Some(seed.clone()), fix(seed, &Options::default()).ok().map(|it| it.0)])
        .flatten()
        .collect();
    // The property says nothing of a mutant that is invalid, or that `fix` leaves alone. So every
    // second one comes from a seed that is neither, and the mutants that are neither are counted.
    let is_rewritten = |seed: &[u32]| fix(seed, &everything()).is_ok_and(|it| it.0 != seed);
    let promising =
        Vec::from_iter(seeds.iter().filter(|it| is_rewritten(it) && is_valid(work, it)));
    let mut valid_and_rewritten = 0;
    repeat(400, |random| {
        let (seed, options) = match random.bool() {
            true => (promising[random.usize(..promising.len())], &options[1]),
            false => (&seeds[random.usize(..seeds.len())], &options[random.usize(..2)]),
        };
        valid_and_rewritten +=
            usize::from(stays_valid(work, &mutate_module(random, seed), options));
    });
    assert!(valid_and_rewritten >= 5, "only {valid_and_rewritten} valid mutants were rewritten");
}

fn emulated_modules_stay_valid(work: &Work) {
    let compiled = |folder, extension, command: &str, lacking: &[&str]| {
        let options = lacking.iter().try_fold(Options::default(), |it, name| it.forbid(name));
        let options = gate(options.unwrap());
        Vec::from_iter(fixtures(folder, extension).into_iter().map(|(_, path)| {
            work.sh(&format!("{command} '{}' -o in.spv", path.display())).ok();
            (support::words(&work.read("in.spv")), options.clone())
        }))
    };
    let glslang = "glslang --target-env vulkan1.2";
    let clang = "spirv-mend cc clang-19 --target=spirv64 -cl-std=CL2.0 -O1 -c";
    let widths = ["Int8", "Int16", "Int64", "StorageBuffer8BitAccess", "StorageBuffer16BitAccess"];
    let seeds = [
        compiled("emulation", "comp", glslang, &["Float16", "Float64", "Int64"]),
        compiled("emulation/integers", "comp", glslang, &widths),
        compiled("emulation", "cl", clang, &["Float16", "Float64", "GenericPointer", "Groups"]),
    ]
    .concat();
    let mut valid_and_rewritten = 0;
    repeat(100, |random| {
        let (seed, options) = &seeds[random.usize(..seeds.len())];
        valid_and_rewritten +=
            usize::from(stays_valid(work, &mutate_module(random, seed), options));
    });
    assert!(valid_and_rewritten >= 2, "only {valid_and_rewritten} valid mutants were rewritten");
}

fn mutated_modules_crash_no_command(work: &Work) {
    let seeds = seeds(work);
    repeat(200, |random| {
        let seed = &seeds[random.usize(..seeds.len())];
        let mutant = support::bytes(&mutate_module(random, seed));
        work.write("input", &mutant);
        saving_failure(&mutant, || {
            for command in ["inspect --json", "dis", "check --validate off"] {
                let ran = work.sh(&format!("exec timeout 60 spirv-mend {command} input"));
                assert!(
                    matches!(ran.status, Some(0 | 1)),
                    "{command}: {:?} {}",
                    ran.status,
                    ran.stderr
                );
            }
        });
    });
}

fn an_absurd_width_needs_little_memory(work: &Work) {
    for name in ["bits_of_64", "long_vector"] {
        crate::modules::assemble(work, &support::fixture(&format!("invalid/{name}.spvasm")));
        let mut module = support::words(&work.read("in.spv"));
        let int = module.iter().position(|&it| it == 4 << 16 | Op::TypeInt as u32).unwrap();
        module[int + 2] = u32::MAX;
        work.write("in.spv", support::bytes(&module));
        let ran = work.sh("ulimit -v 900000; spirv-mend fix --validate off in.spv -o k.spv");
        assert!(matches!(ran.status, Some(0 | 1)), "{name}: {}", ran.stderr);
    }
}

fn deep_control_flow_and_long_chains_need_no_stack(_: &Work) {
    const LENGTH: usize = 50_000;
    let chained = kernel(|b, [uint, word, input]| {
        let (void, one) = (b.type_void(), b.constant_bit32(uint, 1));
        let pointer = b.type_pointer(None, spirv_mend::spirv::StorageClass::CrossWorkgroup, uint);
        let far = (0..LENGTH)
            .fold(input, |at, _| b.ptr_access_chain(pointer, None, at, one, []).unwrap());
        write_marker(b, void, "llvm.prefetch", &[far, one, one, one]).unwrap();
        (0..LENGTH)
            .fold(word, |value, _| write_marker(b, uint, "llvm.expect", &[value, one]).unwrap())
    });
    // Each block branches to the one before it, so each comes before its dominator.
    let backwards = kernel(|b, [_, word, _]| {
        let labels: Vec<u32> = (0..=LENGTH).map(|_| b.id()).collect();
        b.branch(labels[LENGTH]).unwrap();
        for pair in labels.windows(2) {
            b.begin_block(Some(pair[1])).unwrap();
            b.branch(pair[0]).unwrap();
        }
        b.begin_block(Some(labels[0])).unwrap();
        word
    });
    let [chained, backwards] = [chained, backwards].map(|module| module.assemble());
    let small_stack = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        assert!(fix(&chained, &Options::default()).unwrap().0.len() < 100);
        assert_eq!(
            fix(&backwards, &Options::default()).unwrap().1.to_string(),
            "repaired block-order"
        );
    });
    small_stack.unwrap().join().unwrap();
}
