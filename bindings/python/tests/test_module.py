"""Runs against the installed wheel, with spirv-mend and spirv-val on PATH."""

import dataclasses
import inspect
import json
import pickle
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import spirv_mend

FIXTURES = Path(__file__).resolve().parents[3] / "spirv-fixtures" / "containers"
LEFTOVER = (FIXTURES / "leftover19.spv").read_bytes()
UNKNOWN = LEFTOVER.replace(b"llvm.lround", b"llvm.nobody")


def command(data, *args):
    return subprocess.check_output(["spirv-mend", *args, "-"], input=data)


class Module(unittest.TestCase):
    def test_fix_gives_the_bytes_of_the_command(self):
        cases = [
            (LEFTOVER, {}, []),
            ((FIXTURES / "good_be.spv").read_bytes(), {"strip": "debug"}, ["--strip=debug"]),
            (bytearray(LEFTOVER), {"strip": ["debug", "hints"]}, ["--strip=debug,hints"]),
            (memoryview(UNKNOWN), {"fold": {"llvm.nobody": -3}}, ["--fold=llvm.nobody=-3"]),
            (UNKNOWN, {"rename": {"llvm.nobody": "lroundf"}}, ["--rename=llvm.nobody=lroundf"]),
        ]
        for data, options, flags in cases:
            fixed = spirv_mend.fix(data, **options)
            self.assertEqual(fixed.binary, command(data, "fix", "-o", "-", *flags))
            self.assertTrue(fixed.validated and fixed.rewrites[0].rule)

    def test_every_keyword_reaches_the_library(self):
        values = {"fold": {"a": True}, "rename": {"b": "c"}, "math": "opencl", "trap": "stop"}
        values |= {"expand": "integer-widths", "strip": "hints", "no_repair": "interface"}
        values |= {"max_version": "1.4", "lower_version": "1.4", "forbid": "Float64"}
        values |= {"validate": "new", "spirv_val": Path("spirv-val"), "target_env": "auto"}
        values |= {"spirv_val_timeout": 50, "device": "pocl", "device_name": "cpu"}
        values |= {"only_kernel": "*", "rename_kernel": {"k": "other"}}
        for function in (spirv_mend.fix, spirv_mend.check):
            keywords = list(inspect.signature(function).parameters.values())[1:]
            plain = {it.name: it.default is False or it.name for it in keywords}
            result = function(LEFTOVER, **{name: values.get(name, plain[name]) for name in plain})
            self.assertTrue(result.validated)

    def test_errors_are_typed(self):
        cases = [
            (b"junk", {}, "malformed", "malformed"),
            (LEFTOVER + b"x", {}, "malformed", "malformed"),
            (UNKNOWN, {}, "unsupported", "no-rule"),
            (LEFTOVER, {"strip": "all"}, "usage", "usage"),
            (LEFTOVER, {"spirv_val": "nowhere"}, "tool", "tool"),
        ]
        for data, options, kind, code in cases:
            with self.assertRaises(spirv_mend.Error) as caught:
                spirv_mend.fix(data, **options)
            error = pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual((error.kind, error.diagnostics[0].code), (kind, code))
            self.assertIn(error.diagnostics[0].message, str(error))
        for function in (spirv_mend.fix, spirv_mend.check, spirv_mend.inspect):
            self.assertRaises(TypeError, function, 20)
            self.assertRaises(spirv_mend.Error, function, b"")

    def test_check_tells_what_fix_cures(self):
        checked = spirv_mend.check(LEFTOVER)
        self.assertFalse(checked)
        self.assertEqual(
            [(it.code, it.fixable) for it in checked.diagnostics], [("leftover", True)]
        )
        self.assertTrue(spirv_mend.check(spirv_mend.fix(LEFTOVER).binary))

    def test_inspect_has_every_field_of_the_report(self):
        with tempfile.NamedTemporaryFile() as shader:
            source = FIXTURES.parent / "reflection" / "resources.comp"
            subprocess.run(["glslang", "--quiet", "-V", source, "-o", shader.name], check=True)
            modules = [shader.read(), LEFTOVER]
        for data in modules:
            (expected,) = json.loads(command(data, "inspect", "--json"))["modules"]
            for name in ("index", "place", "symbol", "validated", "findings"):
                del expected[name]
            actual = dataclasses.asdict(spirv_mend.inspect(data))
            self.assertEqual({name: actual[name] for name in expected}, expected)

    def test_disassemble_gives_the_text_of_the_command(self):
        self.assertEqual(spirv_mend.disassemble(LEFTOVER).encode(), command(LEFTOVER, "dis"))
        self.assertEqual(
            spirv_mend.disassemble(LEFTOVER, names=True, function="lround").encode(),
            command(LEFTOVER, "dis", "--names", "--function=lround"),
        )

    def test_other_threads_run_meanwhile(self):
        # This validator ends only after the other thread has answered it.
        with tempfile.TemporaryDirectory() as folder:
            validator, pipe = Path(folder, "validator"), Path(folder, "pipe")
            subprocess.run(["mkfifo", pipe], check=True)
            validator.write_text(f"#!{sys.executable}\nopen({str(pipe)!r}).read()\n")
            validator.chmod(0o755)
            answer = threading.Thread(target=lambda: pipe.write_text("go"), daemon=True)
            answer.start()
            fixed = spirv_mend.fix(LEFTOVER, spirv_val=validator, spirv_val_timeout=10)
            self.assertTrue(fixed.validated)


if __name__ == "__main__":
    unittest.main()
