# Builds a small AArch64 kernel with tc alone. `make boot` starts it in QEMU.

TC ?= tc
OUT ?= build
QEMU ?= qemu-system-aarch64

SOURCES = start.S kernel.c board.c

$(OUT)/kernel8.img: $(SOURCES) board.h link.ld
	mkdir -p $(OUT)
	$(TC) cc --target=aarch64-elf -mgeneral-regs-only -O2 -T link.ld $(SOURCES) -o $(OUT)/kernel
	$(TC) objcopy -O binary $(OUT)/kernel $@

boot: $(OUT)/kernel8.img
	$(QEMU) -machine virt -cpu cortex-a53 -kernel $< -display none -serial stdio -nic none

.PHONY: boot
