# Builds a small RISC-V kernel with tc alone. `make boot` starts it in QEMU.

TC ?= tc
OUT ?= build
QEMU ?= qemu-system-riscv64

SOURCES = start.S kernel.c board.c tasks.c

$(OUT)/kernel: $(SOURCES) kernel.h link.ld
	mkdir -p $(OUT)
	$(TC) cc --target=riscv64-elf -march=rv64imac -mcmodel=medany -O2 -T link.ld $(SOURCES) -o $@

boot: $(OUT)/kernel
	$(QEMU) -machine virt -bios none -kernel $< -display none -serial stdio -nic none

.PHONY: boot
