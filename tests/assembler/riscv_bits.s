# Every instruction of the extensions for bits and caches, and the sequences that they shorten.
	add.uw a0, t4, s9
	sh1add a0, t4, s9
	sh2add a0, t4, s9
	sh3add a0, t4, s9
	sh1add.uw a0, t4, s9
	sh2add.uw a0, t4, s9
	sh3add.uw a0, t4, s9
	slli.uw t1, s10, 45
	andn a0, t4, s9
	orn a0, t4, s9
	xnor a0, t4, s9
	clz s3, a5
	ctz s3, a5
	cpop s3, a5
	clzw s3, a5
	ctzw s3, a5
	cpopw s3, a5
	max a0, t4, s9
	maxu a0, t4, s9
	min a0, t4, s9
	minu a0, t4, s9
	sext.b s3, a5
	sext.h s3, a5
	zext.h s3, a5
	rol a0, t4, s9
	rolw a0, t4, s9
	ror a0, t4, s9
	rorw a0, t4, s9
	rori t1, s10, 45
	roriw a7, t6, 27
	orc.b s3, a5
	rev8 s3, a5
	zext.w a1, a2
	ror a1, a2, 40
	rorw a1, a2, 7
	clmul a0, t4, s9
	clmulr a0, t4, s9
	clmulh a0, t4, s9
	bclr a0, t4, s9
	bext a0, t4, s9
	binv a0, t4, s9
	bset a0, t4, s9
	bclri t1, s10, 45
	bclr t1, s10, 7
	bexti t1, s10, 45
	bext t1, s10, 7
	binvi t1, s10, 45
	binv t1, s10, 7
	bseti t1, s10, 45
	bset t1, s10, 7
	cbo.inval (a0)
	cbo.clean 0(t4)
	cbo.flush (s9)
	cbo.zero (sp)
	prefetch.i -2048(a0)
	prefetch.r 2016(t4)
	prefetch.w 0(s9)
	wrs.nto
	wrs.sto
	sinval.vma a0, t4
	hinval.vvma a0, t4
	hinval.gvma a0, t4
	sfence.w.inval
	sfence.inval.ir
	vsetvli a0, a1, e32
	vsetivli a0, 3, e8, mf2, ta
	vnot.v v1, v2, v0.t
