"""The benchmark's programs: each one's C files, the flags that they need, and its workload.

Packages' own build systems only generate headers and name files. Their choices of optimisation are left out.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from corpus import TESTS, configured, make_variables, source
from inputs import SAMPLE_RATE, Use, amalgamation, music, picture, text, video

WORKLOADS = TESTS / "workloads"
# Where the target has fused multiply-adds, two compilers would otherwise round differently.
SAME_ROUNDING = "-ffp-contract=off"


@dataclass
class Program:
    sources: list[Path]
    flags: list[str]
    arguments: Callable[[Use], list[str | Path]]
    environment: dict[str, str] = field(default_factory=dict)
    result: bytes = rb"(?s).+"  # the part of its output that every compiler must agree on


def c_files(tree: Path, *patterns: str, without: tuple[str, ...] = ()) -> list[Path]:
    found = [file for pattern in patterns for file in sorted(tree.glob(f"{pattern}.c"))]
    return [file for file in found if not any(file.match(f"{pattern}.c") for pattern in without)]


def includes(*folders: Path) -> list[str]:
    return [f"-I{folder}" for folder in folders]


def script(use: Use, suffix: str) -> Path:
    return WORKLOADS / f"{'mixed' if use == Use.TIMING else 'training'}.{suffix}"


def sqlite() -> Program:
    return Program(
        [amalgamation(), source("sqlite3") / "test/speedtest1.c"],
        [*includes(amalgamation().parent), "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"],
        lambda use: ["--memdb", "--size", "50" if use == Use.TIMING else "7", "--verify"],
        result=rb"Verification Hash: .+",
    )


def lua() -> Program:
    headers = configured("lua5.4", """echo '#define DEB_HOST_MULTIARCH "none"' >lua5.4-deb-multiarch.h""")
    files = c_files(source("lua5.4"), "src/*", without=("luac",))
    run_it_twice = ["-e", "dofile(arg[0])"]
    return Program(files, ["-DLUA_USE_POSIX", *includes(headers)], lambda use: [*run_it_twice, script(use, "lua")])


def zlib() -> Program:
    tree = source("zlib")
    return Program(c_files(tree, "*", "test/minigzip"), [*includes(tree), "-DHAVE_UNISTD_H"], lambda use: ["-c", "-9", text(use)])


def bzip2() -> Program:
    names = "blocksort huffman crctable randtable compress decompress bzlib bzip2".split()
    return Program(c_files(source("bzip2"), *names), [], lambda use: ["-c", text(use), text(use)])


def zstd() -> Program:
    lib = source("libzstd") / "lib"
    return Program(
        [*c_files(lib, "common/*", "compress/*", "decompress/*"), WORKLOADS / "zstd_roundtrip.c"],
        [*includes(lib), "-DZSTD_DISABLE_ASM", "-DZSTD_NO_INTRINSICS", "-DDYNAMIC_BMI2=0", "-DZSTD_TRACE=0"],
        lambda use: [text(use)],
    )


def xz() -> Program:
    options = "--disable-assembler --disable-clmul-crc --disable-threads --disable-nls --disable-shared"
    headers = configured("xz-utils", f'"$tree/configure" {options}')
    lib = source("xz-utils") / "src/liblzma"
    unused = ("*_tablegen", "*_small", "*_mt", "hardware_*", "outqueue")
    return Program(
        [*c_files(lib, "*/*", without=unused), WORKLOADS / "xz_roundtrip.c"],
        ["-DHAVE_CONFIG_H", *includes(headers, lib.parent / "common", *sorted(f for f in lib.iterdir() if f.is_dir()))],
        lambda use: [text(use)],
    )


def brotli() -> Program:
    tree = source("brotli") / "c"
    files = [*c_files(tree, "common/*", "dec/*", "enc/*"), WORKLOADS / "brotli_roundtrip.c"]
    return Program(files, includes(tree / "include"), lambda use: [text(use)])


def flac() -> Program:
    tree = source("flac")
    headers = configured("flac", '"$tree/configure" --disable-asm-optimizations --disable-ogg --disable-cpplibs --disable-shared')
    unused = ("*_intrin_*", "ogg_*", "iffscan", "charset_test", "makemap", "win_utf8_io")
    return Program(
        c_files(tree / "src", "libFLAC/*", "flac/*", "share/*/*", without=unused),
        ["-DHAVE_CONFIG_H", "-DNDEBUG", SAME_ROUNDING, *includes(headers, tree / "include", tree / "src/libFLAC/include")],
        lambda use: ["-8", "--verify", "--silent", "--stdout", music(use, 120)],
    )


def opus() -> Program:
    tree = source("opus")
    files = c_files(tree, "celt/*", "silk/*", "silk/float/*", "src/*", without=("opus_compare", "opus_custom_demo", "repacketizer_demo"))
    folders = [tree / name for name in ("include", "celt", "silk", "silk/float")]
    # At this rate the codec uses both of its layers. It reads the file's short header as sound.
    settings = ["voip", str(SAMPLE_RATE), "2", "32000"]
    return Program(
        files,
        ["-DOPUS_BUILD", "-DVAR_ARRAYS", "-DHAVE_LRINT", "-DHAVE_LRINTF", SAME_ROUNDING, *includes(*folders)],
        lambda use: [*settings, music(use, 120), "/dev/stdout"],
    )


def jpeg() -> Program:
    tree = source("libjpeg-turbo")
    headers = configured("libjpeg-turbo", 'cmake "$tree" -DWITH_SIMD=0 -DENABLE_SHARED=0 -DWITH_TURBOJPEG=0')
    unused = ("*ext", "*565", "jstdhuff", "*-tj", "jcstest", "jpegtran")
    files = [*c_files(tree, "j*", without=unused), WORKLOADS / "jpeg_roundtrip.c"]
    return Program(files, includes(headers, tree), lambda use: [picture(use)])


def x264() -> Program:
    tree = source("x264")
    folder = configured(
        "x264",
        '"$tree/configure" --disable-asm --disable-thread --disable-opencl --bit-depth=8 --disable-bashcompletion \\\n'
        "  --disable-avs --disable-swscale --disable-lavf --disable-ffms --disable-gpac --disable-lsmash\n"
        # The configured alignment holds only under a flag that the package's Makefile passes.
        "sed -i 's/STACK_ALIGNMENT 64/STACK_ALIGNMENT 16/' config.h",
    )
    return Program(
        [tree / name for name in make_variables(folder, "SRCS", "SRCS_X", "SRCS_8", "SRCCLI", "SRCCLI_X")],
        ["-D_GNU_SOURCE", "-DHIGH_BIT_DEPTH=0", "-DBIT_DEPTH=8", SAME_ROUNDING, *includes(folder, tree)],
        lambda use: ["--quiet", "--no-progress", "-o", "-", video(use, 60)],
    )


def sodium() -> Program:
    tree = source("libsodium")
    headers = configured("libsodium", 'mkdir sodium\ncp "$tree/builds/msvc/version.h" sodium')
    lib = tree / "src/libsodium"
    features = ["-DCONFIGURED", "-DNATIVE_LITTLE_ENDIAN", "-DHAVE_TI_MODE", "-DHAVE_WEAK_SYMBOLS", "-DHAVE_POSIX_MEMALIGN"]
    return Program(
        [*c_files(lib, "**/*"), WORKLOADS / "sodium_mixed.c"],
        [*features, "-fno-strict-aliasing", *includes(headers, headers / "sodium", lib / "include", lib / "include/sodium")],
        lambda use: [text(use)],
    )


def pcre2() -> Program:
    tree = source("pcre2") / "src"
    headers = configured(
        "pcre2",
        'cp "$tree/src/config.h.generic" config.h\ncp "$tree/src/pcre2.h.generic" pcre2.h\ncp "$tree/src/pcre2_chartables.c.dist" tables.c',
    )
    unused = ("pcre2_dftables", "pcre2_fuzzsupport", "pcre2_jit_m*", "pcre2_jit_test", "pcre2_printint", "pcre2_ucptables")
    return Program(
        [*c_files(tree, "pcre2_*", "pcre2grep", without=unused), headers / "tables.c"],
        ["-DHAVE_CONFIG_H", "-DHAVE_MEMMOVE", "-DHAVE_STRERROR", "-DSUPPORT_UNICODE", "-DPCRE2_CODE_UNIT_WIDTH=8", *includes(headers, tree)],
        lambda use: ["--line-number", "--only-matching", "-f", script(use, "regex"), text(use)],
    )


def python() -> Program:
    """The interpreter with the modules that are always built in."""
    tree = source("python3.11")
    folder = configured(
        "python3.11",
        '"$tree/configure" --with-computed-gotos\n'
        "make Python/deepfreeze/deepfreeze.c Python/frozen_modules/getpath.h PYTHON_FOR_FREEZE='python3.11 -B' \\\n"
        "  FREEZE_MODULE_BOOTSTRAP='$(FREEZE_MODULE)' FREEZE_MODULE_BOOTSTRAP_DEPS= FREEZE_MODULE_DEPS=",
    )
    names = [Path(name).with_suffix(".c") for name in ["Programs/python.o", *make_variables(folder, "LIBRARY_OBJS")]]
    strings = {"PREFIX": "", "EXEC_PREFIX": "", "VERSION": "3.11", "VPATH": "", "PLATLIBDIR": "lib", "PLATFORM": "linux", "SOABI": "cpython"}
    return Program(
        [folder / name if (folder / name).exists() else tree / name for name in names],
        [
            *("-std=c11", "-fwrapv", "-DNDEBUG", "-DPy_BUILD_CORE", "-DPy_BUILD_CORE_BUILTIN", SAME_ROUNDING),
            *(f'-D{name}="{value}"' for name, value in strings.items()),
            *includes(folder, folder / "Python", tree / "Include", tree / "Include/internal"),
        ],
        lambda use: ["-B", "-P", "-S", script(use, "py")],
        {"PYTHONHOME": str(folder), "PYTHONPATH": str(tree / "Lib"), "PYTHONHASHSEED": "1"},
    )


def perl() -> Program:
    """miniperl, which is the whole interpreter without extensions."""
    folder = configured(
        "perl",
        'cp -Rp "$tree/." .\nsh Configure -dEs -Dcc=gcc -Uusedl -Dlibs=-lm -Dmyhostname=localhost\nsh config_h.SH\n'
        "gcc generate_uudmap.c -o generate_uudmap\n./generate_uudmap uudmap.h bitcount.h mg_data.h",
    )
    return Program(
        c_files(folder, "*", without=("generate_uudmap", "malloc", "vutil", "mathoms")),
        ["-std=c99", "-fwrapv", "-fno-strict-aliasing", "-D_GNU_SOURCE", "-DPERL_CORE", "-DPERL_IS_MINIPERL", "-DNO_MATHOMS", SAME_ROUNDING],
        lambda use: [script(use, "pl")],
        {"PERL_HASH_SEED": "1"},
    )


# These five build for any target. The others are configured for this machine.
PORTABLE = [recipe.__name__ for recipe in (sqlite, lua, zlib, bzip2, zstd)]
PROGRAMS: dict[str, Callable[[], Program]] = {
    recipe.__name__: recipe for recipe in (sqlite, lua, zlib, bzip2, zstd, xz, brotli, flac, opus, jpeg, x264, sodium, pcre2, python, perl)
}
