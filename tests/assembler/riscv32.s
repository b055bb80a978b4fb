# What RV32 has that RV64 lacks, or encodes otherwise.
start:
	li a0, 0x12345678
	li a0, 0x7ffff800
	li a0, 0x80000000
	li a0, 0xffffff00
	li a0, -2049
	andi a0, a1, 0xfffff800
	slli a0, a0, 31
	sext.b a0, a1
	zext.h a0, a1
	rev8 a0, a1
	rori a0, a1, 31
	flw fa0, 124(a1)
	flw ft0, 252(sp)
	fsw fa0, 4(a1)
	fsw ft0, 8(sp)
	fld fa0, 8(a1)
	c.jal start
	rdcycleh a0
	rdtimeh a0
	rdinstreth a0
	csrr a0, mcycleh
	csrw mhpmcounter7h, a0
	csrr a0, hpmcounter31h
	csrw stimecmph, a0
	lw a0, datum
	lla a0, datum
	lui a0, %hi(datum)
	sw a1, %lo(datum)(a0)
	call elsewhere
	.data
datum:	.word start, datum - start
	.section .far, "ax"
elsewhere:
	tail start
