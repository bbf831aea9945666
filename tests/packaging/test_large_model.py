"""msp430-elf-gcc -mlarge with data above 64 KB: a right answer or a loud failure."""

import re
from dataclasses import replace

import pytest

from tools.chips import CHIPS
from tools.interface import Status
from tools.operations import operation_named, operations
from tools.simulate import Build, BuildError, Fault, Node, source_file
from tools.simulate.build import RUNTIME
from tools.simulate.cache import run_tool
from tools.simulate.caller import Caller

pytestmark = pytest.mark.slow  # the compiler takes ten minutes to build

# No part has RAM across the 64 KB line. This one does, so that a call can be given either side.
STRADDLING = replace(
    CHIPS["fr5969"],
    flash=range(0x2000, 0xE000),
    ram=range(0xE000, 0x12000),
    high_flash=range(0x12000, 0x20000),
)


class LowStackCaller(Caller):
    def _lay_out(self, buffers):
        addresses, top = super()._lay_out(buffers)
        assert top > 0x10000
        return addresses, 0xFFF0


class Refused(Exception):
    pass


class HighBuffers(Node):
    def __init__(self, build, elf):
        super().__init__(build, elf=elf)
        self._caller = LowStackCaller(build, self.image)

    def call(self, function, *arguments, **conditions):
        run = super().call(function, *arguments, **conditions)
        if run.value == Status.ADDRESS:
            raise Refused
        return run


@pytest.mark.parametrize("small", [False, True], ids=["fast", "small"])
@pytest.mark.parametrize("operation", operations(), ids=lambda operation: operation.name)
def test_with_every_buffer_and_context_above_64_kb(operation, small):
    build = Build("fr5969", small, large=True, stand_in=STRADDLING)
    try:
        operation.run(HighBuffers(build, operation.node(build).elf))
    except Refused:
        # Only these hand the assembly their caller's memory, and their headers name the error.
        assert re.search("stepped|link|noise|_prepare$", operation.name)


@pytest.mark.parametrize("name", ["x25519", "sha256", "aes128_ctr", "chacha20_poly1305_seal"])
def test_with_the_stack_above_64_kb_a_call_never_returns(name):
    operation, build = operation_named(name), Build("fr5969", large=True, stand_in=STRADDLING)
    with pytest.raises(Fault, match="cycles"):
        operation.run(operation.node(build), conditions={"cycle_limit": 30_000_000})


# As TI's scripts do, this lets the linker move `either` sections up once low memory is full.
SCRIPT = """
MEMORY {
    RAM : ORIGIN = 0x1100, LENGTH = 0x2000
    ROM : ORIGIN = 0x3100, LENGTH = 0xce80
    HIROM : ORIGIN = 0x10000, LENGTH = 0x10000
}
SECTIONS {
    .lower.rodata : { . = ALIGN(2); *(.lower.rodata.* .lower.rodata) } > ROM
    .rodata : { . = ALIGN(2); *(.rodata .rodata.*) } > ROM
    .upper.rodata : { . = ALIGN(2); *(.upper.rodata.* .upper.rodata) } > HIROM
    .lower.text : { . = ALIGN(2); *(.lower.text.* .lower.text) } > ROM
    .text : { . = ALIGN(2); *(.text .text.* .lowtext*) } > ROM
    .upper.text : { . = ALIGN(2); *(.upper.text.* .upper.text) } > HIROM
}
"""
OPERATIONS = [operation_named(name) for name in ("x25519_public_key", "ed25519_verify", "sha256")]


def link_with_region(tmp_path, region, kilobytes, placement=""):
    """The application has that many constant arrays, which come first."""

    class Regional(Build):
        @property
        def driver(self):
            return [*super().driver, f"-mdata-region={region}", f"-mcode-region={region}"]

    build, elf = Regional("f2618", large=True, small=True), tmp_path / "program.elf"
    arrays = [f"filler{n}" for n in range(kilobytes)]
    text = "".join(f"const char {name}[1024] {placement} = {{1}};\n" for name in arrays)
    sources = source_file("filler.c", text), *build.library_sources(), RUNTIME / "memory.c"
    roots = [*arrays, *(name for operation in OPERATIONS for name in operation.exports)]
    options = ["-nostdlib", "-emcv_sha256", "-Wl,--gc-sections", *(f"-u{root}" for root in roots)]
    script = source_file("regions.ld", SCRIPT)
    run_tool([*build.driver, *options, "-T", script, *build.compile(sources), "-lgcc", "-o", elf])
    return Node(build, elf=elf)


@pytest.mark.parametrize("region", ["either", "upper"])
def test_our_tables_stay_low_when_the_applications_data_does_not(tmp_path, region):
    node = link_with_region(tmp_path, region, 50)
    assert any(address >= 0x10000 for name, address in node.symbols.items() if "filler" in name)
    for operation in OPERATIONS:
        operation.run(node)


@pytest.mark.parametrize("region", ["either", "upper"])
def test_the_link_fails_when_low_memory_has_no_room_for_them(tmp_path, region):
    with pytest.raises(BuildError, match="ROM"):
        link_with_region(tmp_path, region, 50, "__attribute__((lower))")
