tc := justfile_directory() / "target/release/tc"

# Build target/release/tc
build:
    cargo build --release

# Install what the tests need, and run them
test *arguments:
    tests/run.sh {{ arguments }}

# Check format, lints and types
lint:
    tests/lint.sh

# Compare compile time with TinyCC's, code speed with gcc's and link time with mold's, and draw docs/speed.svg
bench: build
    tests/bench/run.sh '{{ tc }}'

# Compare the speed of tc's code with gcc's on fifteen programs, as in `just wide "-O2 -flto" -O2 --profile --only flac,xz`
wide ours="-O2" theirs="-O2" *options: build
    tests/common/install-packages.sh dpkg-dev make tcl time gcc cmake python3.11
    tests/bench/yardstick.py wide "'{{ tc }}' cc {{ ours }}" 'gcc {{ theirs }}' {{ options }}

# Show how time and memory grow with ten times the input
scaling: build
    tests/common/install-packages.sh time
    tests/bench/scaling.py '{{ tc }}'

# Build Debian's packages with tc, run their tests and compare them with Debian's; `just world --help` has the options
world *arguments: build
    tests/common/install-packages.sh dpkg-dev binutils mmdebstrap iproute2 python3.11
    $([ "$(id -u)" = 0 ] || echo sudo) tests/packages/world/world.py '{{ tc }}' {{ arguments }}

# Check that -Wall -Wextra draws no warning from those packages that gcc does not give
warnings *packages: (world "--warnings" packages)

# Build Lua, ncurses and bash with -fportcosmo, against headers whose system constants are `extern const` objects
portcosmo: build
    tests/packages/portcosmo.sh '{{ tc }}'

# Build TinyCC in three stages, from tc and from gcc, and compare the results; then have tc link itself
bootstrap *architectures: build
    tests/packages/bootstrap.sh '{{ tc }}' {{ architectures }}
    tests/packages/self-link.sh '{{ tc }}'

# Boot an example in QEMU: i386 (examples/os), riscv64, aarch64 or uefi. `just boot linux riscv64` gives a shell on Linux
boot example="i386" arch="x86_64": build
    #!/usr/bin/env bash
    set -euo pipefail
    case '{{ example }}' in
      i386) folder=os packages=(qemu-system-x86) ;;
      riscv64) folder=riscv packages=(qemu-system-misc) ;;
      aarch64) folder=aarch64 packages=(qemu-system-arm) ;;
      uefi) folder=uefi packages=(qemu-system-x86 ovmf) ;;
      linux) exec tests/packages/linux.sh '{{ tc }}' '{{ arch }}' shell ;;
      *) echo "there are examples for i386, riscv64, aarch64, uefi and linux" >&2; exit 1 ;;
    esac
    tests/common/install-packages.sh make "${packages[@]}"
    make -C examples/$folder boot TC='"{{ tc }}"'

# Build and boot Debian's Linux; the task is `defconfig`, with its modules and 50 boots, or `kunit`
linux arch="x86_64" task="defconfig" version="6.12": build
    tests/packages/linux.sh '{{ tc }}' '{{ arch }}' '{{ task }}' '{{ version }}'

# Fuzz the code generator, and then each parser, for some minutes
fuzz minutes="10" arch="x86_64": (fuzz-code minutes arch) (fuzz-parsers minutes)

# Give each parser, or one of them, damaged inputs for some minutes, and keep those that crash or hang tc
fuzz-parsers minutes="15" parser="":
    TC_FUZZ_SECONDS=$(({{ minutes }} * 60)) TC_FUZZ_SEED=$(date +%s) CARGO_PROFILE_QUICK_OVERFLOW_CHECKS=true \
      tests/run.sh --profile quick --test fuzz -- --nocapture {{ parser }}

# Compare tc with gcc on random programs at each level, for some minutes, and reduce those that differ
fuzz-code minutes="10" arch="x86_64": build
    tests/common/install-packages.sh cvise
    for generator in mixed loops csmith; do tests/random/run.sh '{{ tc }}' $generator $(date +%s) \
      --minutes $(({{ minutes }} * 5))e-1 --arch {{ replace(arch, "i686", "i386") }} --reduce || exit; done

# Compare tc with gcc on given seeds of Csmith, at each level on each target
csmith first="1" count="300": build
    tests/random/run.sh '{{ tc }}' csmith {{ first }} --count {{ count }}

# The same, with the programs of tests/random/loops.py
loops first="1" count="300": build
    tests/random/run.sh '{{ tc }}' loops {{ first }} --count {{ count }}

# The same, with the programs of tests/random/mixed.py
mixed first="1" count="300": build
    tests/random/run.sh '{{ tc }}' mixed {{ first }} --count {{ count }}

# Build real programs as portable executables, and run them on Linux, under Wine and on AArch64
ape *parts: build
    tests/packages/ape.sh '{{ tc }}' {{ parts }}

# Build Debian's musl with tc, and run Lua on it
musl *arches: build
    tests/packages/musl.sh '{{ tc }}' {{ arches }}

# Build Debian's glibc with tc, run dash and Lua on it, and run its tests, as in `just glibc math elf`
glibc *folders: build
    tests/packages/glibc.sh '{{ tc }}' {{ folders }}
