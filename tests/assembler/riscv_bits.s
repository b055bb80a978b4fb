# Every instruction of Zba and Zbb, and the sequences that they shorten.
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
