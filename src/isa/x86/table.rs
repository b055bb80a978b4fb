//! Every instruction and its forms (Intel SDM volume 2). The encoder takes the first row that fits, so shorter
//! encodings come first. `form.rs` explains a row, and `family.rs` holds those that many instructions share.

use super::Size::{Byte, Dword, Qword, Word, Xmmword};
use super::family::*;
use super::form::sizes::{B, D, Q, W};
use super::form::slots::*;
use super::form::{Form, Place, Traits, form, vex};

struct Entry {
    op: Op,
    name: &'static str,
    forms: &'static [Form],
}

macro_rules! instructions {
    (single { $($op:ident = $forms:expr,)* } paired { $($sse:ident & $avx:ident = $pair:expr,)* }) => {
        /// A mnemonic, by Intel's name. `Ljmp` and `Lcall` are the far branches, and take `offset, segment`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Op {
            $($op,)*
            $($sse, $avx,)*
        }

        static ENTRIES: &[Entry] = &[
            $(Entry { op: Op::$op, name: stringify!($op), forms: &$forms },)*
            $(
                Entry { op: Op::$sse, name: stringify!($sse), forms: &$pair.sse },
                Entry { op: Op::$avx, name: stringify!($avx), forms: &$pair.avx },
            )*
        ];
    };
}

impl Op {
    pub fn all() -> impl Iterator<Item = Self> {
        ENTRIES.iter().map(|entry| entry.op)
    }

    /// The mnemonic, with a capital first letter.
    pub fn name(self) -> &'static str {
        ENTRIES[self as usize].name
    }

    /// The AVX sibling of an SSE instruction.
    #[inline]
    pub fn vex_form(self) -> Option<Self> {
        let place = (self as usize).checked_sub(Self::Movaps as usize)?;
        place.is_multiple_of(2).then(|| self.later(1))
    }

    /// Whether one of its forms is a string instruction.
    pub fn is_string(self) -> bool {
        (Self::Movsb..=Self::Outsd).contains(&self) || matches!(self, Self::Movsd | Self::Cmpsd)
    }

    #[inline]
    pub(super) fn forms(self) -> &'static [Form] {
        ENTRIES[self as usize].forms
    }

    /// The instruction `count` places further down the table.
    #[inline]
    pub(super) fn later(self, count: usize) -> Self {
        ENTRIES[self as usize + count].op
    }
}

instructions! {
    single {
        // Moves
        Mov = [
            form(0xa0, &[ACC, MOFFS]).or_byte(),
            form(0xa2, &[MOFFS, ACC]).or_byte(),
            form(0x88, &[RM, R]).or_byte(),
            form(0x8a, &[R, RM]).or_byte().rewritable(),
            form(0xb8, &[R_IN_OPCODE, IMM]).sizes(W | D),
            form(0xb0, &[R_IN_OPCODE, IMM]).sizes(B),
            form(0xc6, &[RM, IMM]).or_byte(),
            form(0xb8, &[R_IN_OPCODE, IMM64]).sizes(Q),
            form(0x8c, &[R_IN_RM, SREG]).with(Traits::NO_W),
            form(0x8c, &[M, SREG]).sizes(W).size_ignored(),
            form(0x8e, &[SREG, R_IN_RM]).size_ignored(),
            form(0x8e, &[SREG, M]).sizes(W).size_ignored(),
            form(0x0f20, &[R_IN_RM, CR]).stack().by_w(),
            form(0x0f22, &[CR, R_IN_RM]).stack().by_w(),
            form(0x0f21, &[R_IN_RM, DR]).stack().by_w(),
            form(0x0f23, &[DR, R_IN_RM]).stack().by_w(),
        ],
        Movabs = [
            form(0xb8, &[R_IN_OPCODE, IMM64]).sizes(Q).alias(),
            form(0xa0, &[ACC, MOFFS]).or_byte().only_64().alias(),
            form(0xa2, &[MOFFS, ACC]).or_byte().only_64().alias(),
        ],
        Movzx = [form(0x0fb6, &[R, RM8]), form(0x0fb7, &[R, RM16]).sizes(D | Q)],
        Movsx = [
            form(0x0fbe, &[R, RM8]),
            form(0x0fbf, &[R, RM16]).sizes(D | Q),
            form(0x63, &[R, RM32]).sizes(Q).alias(),
        ],
        Movsxd = [form(0x63, &[R, RM32]).sizes(D | Q).only_64()],
        Movbe = [form(0x0f38f0, &[R, M]), form(0x0f38f1, &[M, R])],
        Movnti = [form(0x0fc3, &[M, R]).by_w()],
        Lea = [form(0x8d, &[R, MEM])],
        Xchg = [
            form(0x90, &[R_IN_OPCODE, ACC]),
            form(0x90, &[ACC, R_IN_OPCODE]).alias(),
            form(0x86, &[RM, R]).or_byte().gnu_only(),
            form(0x86, &[R, RM]).or_byte().alias(),
            form(0x86, &[RM, R]).or_byte().alias(),
        ],
        Xadd = [form(0x0fc0, &[RM, R]).or_byte()],
        Cmpxchg = [form(0x0fb0, &[RM, R]).or_byte()],
        Cmpxchg8b = group(0x0fc7, 1, M64),
        Cmpxchg16b = [form(0x0fc7, &[M128]).digit(1).w().only_64()],
        Bswap = [form(0x0fc8, &[R_IN_OPCODE]).sizes(D | Q)],
        Push = [
            form(0x50, &[R_IN_OPCODE]).stack(),
            form(0xff, &[RM]).digit(6).stack(),
            form(0x6a, &[SIMM8]).stack(),
            form(0x68, &[IMM]).stack(),
            form(0x06, &[OLD_SREG]).stack().not_64(),
            form(0x0f80, &[FS_OR_GS]).stack(),
        ],
        Pop = [
            form(0x58, &[R_IN_OPCODE]).stack(),
            form(0x8f, &[RM]).stack(),
            form(0x07, &[OLD_SREG]).stack().not_64(),
            form(0x0f81, &[FS_OR_GS]).stack(),
        ],
        Pushf = [form(0x9c, &[]).stack()], Popf = [form(0x9d, &[]).stack()], Leave = [form(0xc9, &[]).stack()],
        Pusha = [form(0x60, &[]).stack().not_64()], Popa = [form(0x61, &[]).stack().not_64()],
        Enter = [form(0xc8, &[IMM16, IMM8]).stack()],
        Cbw = sized(0x98, W), Cwde = sized(0x98, D), Cdqe = sized(0x98, Q), Cwd = sized(0x99, W), Cdq = sized(0x99, D),
        Cqo = sized(0x99, Q),
        Lds = [form(0xc5, &[R, MEM]).not_64()], Les = [form(0xc4, &[R, MEM]).not_64()],
        Lss = [form(0x0fb2, &[R, MEM])], Lfs = [form(0x0fb4, &[R, MEM])], Lgs = [form(0x0fb5, &[R, MEM])],

        // Arithmetic
        Add = arithmetic(0), Or = arithmetic(1), Adc = arithmetic(2), Sbb = arithmetic(3), And = arithmetic(4),
        Sub = arithmetic(5), Xor = arithmetic(6), Cmp = arithmetic(7),
        Test = [
            form(0x84, &[RM, R]).or_byte().rewritable(),
            form(0x84, &[R, RM]).or_byte().rewritable().alias(),
            form(0xa8, &[ACC, IMM]).or_byte(),
            form(0xf6, &[RM, IMM]).or_byte(),
        ],
        Inc = step(0), Dec = step(1), Not = unary(2), Neg = unary(3), Mul = unary(4), Div = divide(6),
        Idiv = divide(7),
        Imul = [form(0x0faf, &[R, RM]), form(0x6b, &[R, RM, SIMM8]), form(0x69, &[R, RM, IMM]), unary(5)[0]],
        Rol = shift(0), Ror = shift(1), Rcl = shift(2), Rcr = shift(3), Shl = shift(4), Shr = shift(5), Sar = shift(7),
        Shld = double_shift(0x0fa4), Shrd = double_shift(0x0fac),
        Bt = bit_test(4), Bts = bit_test(5), Btr = bit_test(6), Btc = bit_test(7),
        Bsf = load(0x0fbc), Bsr = load(0x0fbd), Tzcnt = load(0xf30fbc), Lzcnt = load(0xf30fbd),
        Popcnt = load(0xf30fb8),
        Adcx = [form(0x660f38f6, &[R, RM]).by_w()], Adox = [form(0xf30f38f6, &[R, RM]).by_w()],
        Crc32 = [
            form(0xf20f38f0, &[R32, RM]).sizes(W | D).or_byte(),
            form(0xf20f38f0, &[R64, RM]).sizes(Q).or_byte().w().only_64(),
        ],
        Aaa = [form(0x37, &[]).not_64()], Aas = [form(0x3f, &[]).not_64()], Daa = [form(0x27, &[]).not_64()],
        Das = [form(0x2f, &[]).not_64()], Salc = [form(0xd6, &[]).not_64()], Into = [form(0xce, &[]).not_64()],
        Aam = [form(0xd4, &[IMM8]).not_64(), form(0xd40a, &[]).not_64().alias()],
        Aad = [form(0xd5, &[IMM8]).not_64(), form(0xd50a, &[]).not_64().alias()],
        Bound = [form(0x62, &[R, MEM]).not_64()],

        // BMI
        Andn = bmi(0x0f38f2), Mulx = bmi(0xf20f38f6), Pdep = bmi(0xf20f38f5), Pext = bmi(0xf30f38f5),
        Bextr = bmi_by_count(0x0f38f7), Bzhi = bmi_by_count(0x0f38f5), Sarx = bmi_by_count(0xf30f38f7),
        Shlx = bmi_by_count(0x660f38f7), Shrx = bmi_by_count(0xf20f38f7),
        Blsr = bmi_lowest_bit(1), Blsmsk = bmi_lowest_bit(2), Blsi = bmi_lowest_bit(3),
        Rorx = [vex(0xf20f3af0, &[R, RM, IMM8]).by_w()],

        // Control. Each family of sixteen is in the order of `Condition`.
        Jmp = [form(0xe9, &[REL]).stack(), form(0xeb, &[REL8]), form(0xff, &[RM]).digit(4).stack().rewritable()],
        Call = [form(0xe8, &[REL]).stack(), form(0xff, &[RM]).digit(2).stack().rewritable()],
        Ret = [form(0xc3, &[]).stack(), form(0xc2, &[IMM16]).stack()],
        Ljmp = far_branch(0xea, 5), Lcall = far_branch(0x9a, 3),
        Retf = [form(0xcb, &[]).default_size(), form(0xca, &[IMM16]).default_size()],
        Iret = [form(0xcf, &[]).default_size()],
        Jo = jump(0), Jno = jump(1), Jb = jump(2), Jae = jump(3), Je = jump(4), Jne = jump(5), Jbe = jump(6),
        Ja = jump(7), Js = jump(8), Jns = jump(9), Jp = jump(10), Jnp = jump(11), Jl = jump(12), Jge = jump(13),
        Jle = jump(14), Jg = jump(15),
        Seto = set(0), Setno = set(1), Setb = set(2), Setae = set(3), Sete = set(4), Setne = set(5), Setbe = set(6),
        Seta = set(7), Sets = set(8), Setns = set(9), Setp = set(10), Setnp = set(11), Setl = set(12), Setge = set(13),
        Setle = set(14), Setg = set(15),
        Cmovo = load(0x0f40), Cmovno = load(0x0f41), Cmovb = load(0x0f42), Cmovae = load(0x0f43), Cmove = load(0x0f44),
        Cmovne = load(0x0f45), Cmovbe = load(0x0f46), Cmova = load(0x0f47), Cmovs = load(0x0f48),
        Cmovns = load(0x0f49), Cmovp = load(0x0f4a), Cmovnp = load(0x0f4b), Cmovl = load(0x0f4c),
        Cmovge = load(0x0f4d), Cmovle = load(0x0f4e), Cmovg = load(0x0f4f),
        Loopne = [form(0xe0, &[REL8])], Loope = [form(0xe1, &[REL8])], Loop = [form(0xe2, &[REL8])],
        Jcxz = [form(0xe3, &[REL8]).addressing(Word)], Jecxz = [form(0xe3, &[REL8]).addressing(Dword)],
        Jrcxz = [form(0xe3, &[REL8]).addressing(Qword)],
        Int = [form(0xcd, &[IMM8])],
        Nop = [form(0x90, &[]), form(0x0f1f, &[RM]).default_size()],
        Int1 = bare(0xf1), Int3 = bare(0xcc), Ud2 = bare(0x0f0b), Pause = bare(0xf390), Endbr32 = bare(0xf30f1efb),
        Endbr64 = bare(0xf30f1efa), Xend = bare(0x0f01d5), Xtest = bare(0x0f01d6),
        Ud0 = [form(0x0fff, &[R, RM]), form(0x0fff, &[]).nasm_only()],
        Ud1 = [form(0x0fb9, &[R, RM]), form(0x0fb9, &[]).nasm_only()],
        Xbegin = [form(0xc7f8, &[REL]).default_size()],
        Xabort = [form(0xc6f8, &[IMM8])],
        Clc = bare(0xf8), Stc = bare(0xf9), Cmc = bare(0xf5), Cld = bare(0xfc), Std = bare(0xfd), Cli = bare(0xfa),
        Sti = bare(0xfb), Lahf = bare(0x9f), Sahf = bare(0x9e),

        // Strings and ports. `Movsd` and `Cmpsd` are among the vector instructions.
        Movsb = sized(0xa4, B), Movsw = sized(0xa5, W), Movsq = sized(0xa5, Q),
        Cmpsb = sized(0xa6, B), Cmpsw = sized(0xa7, W), Cmpsq = sized(0xa7, Q),
        Stosb = sized(0xaa, B), Stosw = sized(0xab, W), Stosd = sized(0xab, D), Stosq = sized(0xab, Q),
        Lodsb = sized(0xac, B), Lodsw = sized(0xad, W), Lodsd = sized(0xad, D), Lodsq = sized(0xad, Q),
        Scasb = sized(0xae, B), Scasw = sized(0xaf, W), Scasd = sized(0xaf, D), Scasq = sized(0xaf, Q),
        Insb = sized(0x6c, B), Insw = sized(0x6d, W), Insd = sized(0x6d, D),
        Outsb = sized(0x6e, B), Outsw = sized(0x6f, W), Outsd = sized(0x6f, D),
        Xlatb = bare(0xd7),
        In = [form(0xe4, &[ACC, IMM8]).sizes(W | D).or_byte(), form(0xec, &[ACC, DX]).sizes(W | D).or_byte()],
        Out = [form(0xe6, &[IMM8, ACC]).sizes(W | D).or_byte(), form(0xee, &[DX, ACC]).sizes(W | D).or_byte()],

        // System
        Hlt = bare(0xf4), Syscall = bare(0x0f05), Sysenter = bare(0x0f34), Clts = bare(0x0f06), Invd = bare(0x0f08),
        Wbinvd = bare(0x0f09), Wrmsr = bare(0x0f30), Rdtsc = bare(0x0f31), Rdmsr = bare(0x0f32), Rdpmc = bare(0x0f33),
        Getsec = bare(0x0f37), Cpuid = bare(0x0fa2), Rsm = bare(0x0faa), Rdtscp = bare(0x0f01f9),
        Monitor = bare(0x0f01c8), Mwait = bare(0x0f01c9), Monitorx = bare(0x0f01fa), Mwaitx = bare(0x0f01fb),
        Clac = bare(0x0f01ca), Stac = bare(0x0f01cb), Xgetbv = bare(0x0f01d0), Xsetbv = bare(0x0f01d1),
        Rdpkru = bare(0x0f01ee), Wrpkru = bare(0x0f01ef), Serialize = bare(0x0f01e8), Clzero = bare(0x0f01fc),
        Lfence = bare(0x0faee8), Mfence = bare(0x0faef0), Sfence = bare(0x0faef8), Vmcall = bare(0x0f01c1),
        Vmlaunch = bare(0x0f01c2), Vmresume = bare(0x0f01c3), Vmxoff = bare(0x0f01c4), Vmfunc = bare(0x0f01d4),
        Vmrun = bare(0x0f01d8), Vmmcall = bare(0x0f01d9), Vmload = bare(0x0f01da), Vmsave = bare(0x0f01db),
        Stgi = bare(0x0f01dc), Clgi = bare(0x0f01dd), Skinit = bare(0x0f01de), Invlpga = bare(0x0f01df),
        Swapgs = [form(0x0f01f8, &[]).only_64()],
        Sysret = [form(0x0f07, &[]).default_size().by_w()], Sysexit = [form(0x0f35, &[]).default_size().by_w()],
        Sgdt = descriptor_table(0), Sidt = descriptor_table(1), Lgdt = descriptor_table(2), Lidt = descriptor_table(3),
        Sldt = store_word(0x0f00, 0), Str = store_word(0x0f00, 1), Smsw = store_word(0x0f01, 4),
        Lldt = load_word(0x0f00, 2), Ltr = load_word(0x0f00, 3), Verr = load_word(0x0f00, 4),
        Verw = load_word(0x0f00, 5), Lmsw = load_word(0x0f01, 6),
        Lar = [form(0x0f02, &[R, SELECTOR])], Lsl = [form(0x0f03, &[R, SELECTOR])],
        Arpl = [form(0x63, &[RM, R]).sizes(W).size_ignored().not_64()],
        Rdfsbase = segment_base(0), Rdgsbase = segment_base(1), Wrfsbase = segment_base(2), Wrgsbase = segment_base(3),
        Rdrand = group(0x0fc7, 6, R_IN_RM), Rdseed = group(0x0fc7, 7, R_IN_RM),
        Rdpid = [form(0xf30fc7, &[R_IN_RM]).digit(7).stack().by_w()],
        Invlpg = group(0x0f01, 7, MEM), Clflush = group(0x0fae, 7, MEM), Clflushopt = group(0x660fae, 7, MEM),
        Clwb = group(0x660fae, 6, MEM), Prefetchnta = group(0x0f18, 0, MEM), Prefetcht0 = group(0x0f18, 1, MEM),
        Prefetcht1 = group(0x0f18, 2, MEM), Prefetcht2 = group(0x0f18, 3, MEM), Prefetch = group(0x0f0d, 0, MEM),
        Prefetchw = group(0x0f0d, 1, MEM), Prefetchwt1 = group(0x0f0d, 2, MEM), Vmptrld = group(0x0fc7, 6, MEM),
        Vmptrst = group(0x0fc7, 7, MEM), Vmclear = group(0x660fc7, 6, MEM), Vmxon = group(0xf30fc7, 6, MEM),
        Fxsave = group(0x0fae, 0, MEM), Fxrstor = group(0x0fae, 1, MEM), Xsave = group(0x0fae, 4, MEM),
        Xrstor = group(0x0fae, 5, MEM), Xsaveopt = group(0x0fae, 6, MEM), Xrstors = group(0x0fc7, 3, MEM),
        Xsavec = group(0x0fc7, 4, MEM), Xsaves = group(0x0fc7, 5, MEM),
        Fxsave64 = state_64(0x0fae, 0), Fxrstor64 = state_64(0x0fae, 1), Xsave64 = state_64(0x0fae, 4),
        Xrstor64 = state_64(0x0fae, 5), Xsaveopt64 = state_64(0x0fae, 6), Xrstors64 = state_64(0x0fc7, 3),
        Xsavec64 = state_64(0x0fc7, 4), Xsaves64 = state_64(0x0fc7, 5),
        Invept = [form(0x660f3880, &[R, MEM]).stack().by_w()], Invvpid = [form(0x660f3881, &[R, MEM]).stack().by_w()],
        Invpcid = [form(0x660f3882, &[R, MEM]).stack().by_w()],
        Vmread = [form(0x0f78, &[RM, R]).stack().by_w()],
        Vmwrite = [form(0x0f79, &[R, RM]).stack().by_w()],
        Rdsspd = [form(0xf30f1e, &[R32.at(Place::Rm)]).digit(1)],
        Rdsspq = [form(0xf30f1e, &[R64.at(Place::Rm)]).digit(1).w().only_64()],
        Incsspd = [form(0xf30fae, &[R32.at(Place::Rm)]).digit(5)],
        Incsspq = [form(0xf30fae, &[R64.at(Place::Rm)]).digit(5).w().only_64()],

        // x87
        Fld = [
            form(0xd9, &[M32]),
            form(0xdd, &[M64]),
            form(0xdb, &[M80]).digit(5),
            form(0xd9, &[STI]),
            form(0xd9c1, &[]).nasm_only(),
        ],
        Fst = [
            form(0xd9, &[M32]).digit(2),
            form(0xdd, &[M64]).digit(2),
            form(0xdd, &[STI]).digit(2),
            form(0xddd1, &[]).nasm_only(),
        ],
        Fstp = [
            form(0xd9, &[M32]).digit(3),
            form(0xdd, &[M64]).digit(3),
            form(0xdb, &[M80]).digit(7),
            form(0xdd, &[STI]).digit(3),
            form(0xddd9, &[]).nasm_only(),
        ],
        Fild = [form(0xdf, &[M16]), form(0xdb, &[M32]), form(0xdf, &[M64]).digit(5)],
        Fist = [form(0xdf, &[M16]).digit(2), form(0xdb, &[M32]).digit(2)],
        Fistp = [form(0xdf, &[M16]).digit(3), form(0xdb, &[M32]).digit(3), form(0xdf, &[M64]).digit(7)],
        Fisttp = [form(0xdf, &[M16]).digit(1), form(0xdb, &[M32]).digit(1), form(0xdd, &[M64]).digit(1)],
        Fbld = group(0xdf, 4, M80), Fbstp = group(0xdf, 6, M80),
        Fadd = x87_arithmetic(0), Fmul = x87_arithmetic(1), Fsub = x87_arithmetic(4), Fsubr = x87_arithmetic(5),
        Fdiv = x87_arithmetic(6), Fdivr = x87_arithmetic(7),
        Faddp = x87_popping(0), Fmulp = x87_popping(1), Fsubp = x87_popping(4), Fsubrp = x87_popping(5),
        Fdivp = x87_popping(6), Fdivrp = x87_popping(7),
        Fiadd = x87_integer(0), Fimul = x87_integer(1), Fisub = x87_integer(4), Fisubr = x87_integer(5),
        Fidiv = x87_integer(6), Fidivr = x87_integer(7), Ficom = x87_integer(2), Ficomp = x87_integer(3),
        Fcom = x87_compare(2), Fcomp = x87_compare(3),
        Fucom = x87_other(0xdd, 4), Fucomp = x87_other(0xdd, 5),
        Fxch = [
            x87_other(0xd9, 1)[0],
            x87_other(0xd9, 1)[1],
            x87_other(0xd9, 1)[2],
            form(0xd9, &[STI, ST0]).digit(1).nasm_only(),
        ],
        Fcomi = x87_pair(0xdb, 6), Fcomip = x87_pair(0xdf, 6), Fucomi = x87_pair(0xdb, 5), Fucomip = x87_pair(0xdf, 5),
        Fcmovb = x87_pair(0xda, 0), Fcmove = x87_pair(0xda, 1), Fcmovbe = x87_pair(0xda, 2),
        Fcmovu = x87_pair(0xda, 3), Fcmovnb = x87_pair(0xdb, 0), Fcmovne = x87_pair(0xdb, 1),
        Fcmovnbe = x87_pair(0xdb, 2), Fcmovnu = x87_pair(0xdb, 3),
        Ffree = [form(0xdd, &[STI]), form(0xddc1, &[]).nasm_only()],
        Ffreep = [form(0xdf, &[STI]), form(0xdfc1, &[]).nasm_only()],
        Fcompp = bare(0xded9), Fucompp = bare(0xdae9), Fnop = bare(0xd9d0), Fchs = bare(0xd9e0), Fabs = bare(0xd9e1),
        Ftst = bare(0xd9e4), Fxam = bare(0xd9e5), Fld1 = bare(0xd9e8), Fldl2t = bare(0xd9e9), Fldl2e = bare(0xd9ea),
        Fldpi = bare(0xd9eb), Fldlg2 = bare(0xd9ec), Fldln2 = bare(0xd9ed), Fldz = bare(0xd9ee), F2xm1 = bare(0xd9f0),
        Fyl2x = bare(0xd9f1), Fptan = bare(0xd9f2), Fpatan = bare(0xd9f3), Fxtract = bare(0xd9f4),
        Fprem1 = bare(0xd9f5), Fdecstp = bare(0xd9f6), Fincstp = bare(0xd9f7), Fprem = bare(0xd9f8),
        Fyl2xp1 = bare(0xd9f9), Fsqrt = bare(0xd9fa), Fsincos = bare(0xd9fb), Frndint = bare(0xd9fc),
        Fscale = bare(0xd9fd), Fsin = bare(0xd9fe), Fcos = bare(0xd9ff), Fwait = bare(0x9b), Fnclex = bare(0xdbe2),
        Fclex = bare(0x9bdbe2), Fninit = bare(0xdbe3), Finit = bare(0x9bdbe3),
        Fldcw = load_word(0xd9, 5), Fnstcw = load_word(0xd9, 7), Fstcw = load_word(0x9bd9, 7),
        Fnstsw = x87_status(0), Fstsw = x87_status(0x9b),
        Fldenv = group(0xd9, 4, MEM), Fnstenv = group(0xd9, 6, MEM), Fstenv = group(0x9bd9, 6, MEM),
        Frstor = group(0xdd, 4, MEM), Fnsave = group(0xdd, 6, MEM), Fsave = group(0x9bdd, 6, MEM),

        // Vector instructions with no AVX sibling
        Emms = bare(0x0f77),
        Movntq = [form(0x0fe7, &[M64, MM])],
        Maskmovq = [form(0x0ff7, &[MM, MM_IN_RM])],
        Pshufw = [form(0x0f70, &[MM, MM_M64, IMM8])],
        Movq2dq = [form(0xf30fd6, &[X, MM_IN_RM])],
        Movdq2q = [form(0xf20fd6, &[MM, X_IN_RM])],
        Cvtpi2ps = [form(0x0f2a, &[X, MM_M64])],
        Cvtpi2pd = [form(0x660f2a, &[X, MM_M64])],
        Cvtps2pi = [form(0x0f2d, &[MM, X_M64])],
        Cvttps2pi = [form(0x0f2c, &[MM, X_M64])],
        Cvtpd2pi = [form(0x660f2d, &[MM, X_M128])],
        Cvttpd2pi = [form(0x660f2c, &[MM, X_M128])],
        Sha1rnds4 = [form(0x0f3acc, &[X, X_M128, IMM8])],
        Sha1nexte = packed(0x0f38c8).sse, Sha1msg1 = packed(0x0f38c9).sse, Sha1msg2 = packed(0x0f38ca).sse,
        Sha256msg1 = packed(0x0f38cc).sse, Sha256msg2 = packed(0x0f38cd).sse,
        Sha256rnds2 = [form(0x0f38cb, &[X, X_M128, XMM0]), form(0x0f38cb, &[X, X_M128]).alias()],

        // AVX and AVX2 instructions with no SSE sibling
        Vzeroupper = [vex(0x0f77, &[])],
        Vzeroall = [vex(0x0f77, &[]).with(Traits::VEX_256)],
        Vbroadcastss = broadcast(0x660f3818, Dword), Vpbroadcastb = broadcast(0x660f3878, Byte),
        Vpbroadcastw = broadcast(0x660f3879, Word), Vpbroadcastd = broadcast(0x660f3858, Dword),
        Vpbroadcastq = broadcast(0x660f3859, Qword),
        Vbroadcastsd = [vex(0x660f3819, &[Y, X_M64])],
        Vbroadcastf128 = [vex(0x660f381a, &[Y, M128])], Vbroadcasti128 = [vex(0x660f385a, &[Y, M128])],
        Vextractf128 = [vex(0x660f3a19, &[X_M128, Y, IMM8])], Vextracti128 = [vex(0x660f3a39, &[X_M128, Y, IMM8])],
        Vinsertf128 = [vex(0x660f3a18, &[Y, YV, X_M128, IMM8])],
        Vinserti128 = [vex(0x660f3a38, &[Y, YV, X_M128, IMM8])],
        Vperm2f128 = [vex(0x660f3a06, &[Y, YV, Y_M256, IMM8])], Vperm2i128 = [vex(0x660f3a46, &[Y, YV, Y_M256, IMM8])],
        Vpermd = [vex(0x660f3836, &[Y, YV, Y_M256])], Vpermps = [vex(0x660f3816, &[Y, YV, Y_M256])],
        Vpermq = [vex(0x660f3a00, &[Y, Y_M256, IMM8]).w()], Vpermpd = [vex(0x660f3a01, &[Y, Y_M256, IMM8]).w()],
        Vpermilps = permute_in_lanes(0x660f380c, 0x660f3a04), Vpermilpd = permute_in_lanes(0x660f380d, 0x660f3a05),
        Vpblendd = all_with(avx_binary(0x660f3a02), IMM8),
        Vpsrlvd = avx_binary(0x660f3845), Vpsravd = avx_binary(0x660f3846), Vpsllvd = avx_binary(0x660f3847),
        Vpsrlvq = avx_binary_w(0x660f3845), Vpsllvq = avx_binary_w(0x660f3847),
        Vtestps = avx_unary(0x660f380e), Vtestpd = avx_unary(0x660f380f),
        Vmaskmovps = masked_move(0x660f382c, 0x660f382e, Traits::empty()),
        Vmaskmovpd = masked_move(0x660f382d, 0x660f382f, Traits::empty()),
        Vpmaskmovd = masked_move(0x660f388c, 0x660f388e, Traits::empty()),
        Vpmaskmovq = masked_move(0x660f388c, 0x660f388e, Traits::W),
        Vpgatherdd = gather(0x660f3890, D, D), Vpgatherdq = gather(0x660f3890, D, Q),
        Vpgatherqd = gather(0x660f3891, Q, D), Vpgatherqq = gather(0x660f3891, Q, Q),
        Vgatherdps = gather(0x660f3892, D, D), Vgatherdpd = gather(0x660f3892, D, Q),
        Vgatherqps = gather(0x660f3893, Q, D), Vgatherqpd = gather(0x660f3893, Q, Q),
        Vcvtph2ps = widening(0x660f3813, Qword).avx,
        Vcvtps2ph = [vex(0x660f3a1d, &[X_M64, X, IMM8]), vex(0x660f3a1d, &[X_M128, Y, IMM8])],

        // FMA
        Vfmaddsub132ps = avx_binary(0x660f3896), Vfmaddsub132pd = avx_binary_w(0x660f3896),
        Vfmaddsub213ps = avx_binary(0x660f38a6), Vfmaddsub213pd = avx_binary_w(0x660f38a6),
        Vfmaddsub231ps = avx_binary(0x660f38b6), Vfmaddsub231pd = avx_binary_w(0x660f38b6),
        Vfmsubadd132ps = avx_binary(0x660f3897), Vfmsubadd132pd = avx_binary_w(0x660f3897),
        Vfmsubadd213ps = avx_binary(0x660f38a7), Vfmsubadd213pd = avx_binary_w(0x660f38a7),
        Vfmsubadd231ps = avx_binary(0x660f38b7), Vfmsubadd231pd = avx_binary_w(0x660f38b7),
        Vfmadd132ps = avx_binary(0x660f3898), Vfmadd132pd = avx_binary_w(0x660f3898),
        Vfmadd132ss = fused_single(0x660f3899), Vfmadd132sd = fused_double(0x660f3899),
        Vfmadd213ps = avx_binary(0x660f38a8), Vfmadd213pd = avx_binary_w(0x660f38a8),
        Vfmadd213ss = fused_single(0x660f38a9), Vfmadd213sd = fused_double(0x660f38a9),
        Vfmadd231ps = avx_binary(0x660f38b8), Vfmadd231pd = avx_binary_w(0x660f38b8),
        Vfmadd231ss = fused_single(0x660f38b9), Vfmadd231sd = fused_double(0x660f38b9),
        Vfmsub132ps = avx_binary(0x660f389a), Vfmsub132pd = avx_binary_w(0x660f389a),
        Vfmsub132ss = fused_single(0x660f389b), Vfmsub132sd = fused_double(0x660f389b),
        Vfmsub213ps = avx_binary(0x660f38aa), Vfmsub213pd = avx_binary_w(0x660f38aa),
        Vfmsub213ss = fused_single(0x660f38ab), Vfmsub213sd = fused_double(0x660f38ab),
        Vfmsub231ps = avx_binary(0x660f38ba), Vfmsub231pd = avx_binary_w(0x660f38ba),
        Vfmsub231ss = fused_single(0x660f38bb), Vfmsub231sd = fused_double(0x660f38bb),
        Vfnmadd132ps = avx_binary(0x660f389c), Vfnmadd132pd = avx_binary_w(0x660f389c),
        Vfnmadd132ss = fused_single(0x660f389d), Vfnmadd132sd = fused_double(0x660f389d),
        Vfnmadd213ps = avx_binary(0x660f38ac), Vfnmadd213pd = avx_binary_w(0x660f38ac),
        Vfnmadd213ss = fused_single(0x660f38ad), Vfnmadd213sd = fused_double(0x660f38ad),
        Vfnmadd231ps = avx_binary(0x660f38bc), Vfnmadd231pd = avx_binary_w(0x660f38bc),
        Vfnmadd231ss = fused_single(0x660f38bd), Vfnmadd231sd = fused_double(0x660f38bd),
        Vfnmsub132ps = avx_binary(0x660f389e), Vfnmsub132pd = avx_binary_w(0x660f389e),
        Vfnmsub132ss = fused_single(0x660f389f), Vfnmsub132sd = fused_double(0x660f389f),
        Vfnmsub213ps = avx_binary(0x660f38ae), Vfnmsub213pd = avx_binary_w(0x660f38ae),
        Vfnmsub213ss = fused_single(0x660f38af), Vfnmsub213sd = fused_double(0x660f38af),
        Vfnmsub231ps = avx_binary(0x660f38be), Vfnmsub231pd = avx_binary_w(0x660f38be),
        Vfnmsub231ss = fused_single(0x660f38bf), Vfnmsub231sd = fused_double(0x660f38bf),
    }

    paired {
        // Moves
        Movaps & Vmovaps = vector_move(0x0f28, 0x0f29), Movapd & Vmovapd = vector_move(0x660f28, 0x660f29),
        Movups & Vmovups = vector_move(0x0f10, 0x0f11), Movupd & Vmovupd = vector_move(0x660f10, 0x660f11),
        Movdqa & Vmovdqa = vector_move(0x660f6f, 0x660f7f), Movdqu & Vmovdqu = vector_move(0xf30f6f, 0xf30f7f),
        Movss & Vmovss = scalar_move(0xf30f10, Dword),
        Movsd & Vmovsd = pair(
            [form(0xf20f10, &[X, X_M64]), form(0xf20f11, &[X_M64, X]), sized(0xa5, D)[0]],
            scalar_move(0xf20f10, Qword).avx,
        ),
        Movd & Vmovd = pair(
            [
                form(0x660f6e, &[X, RM]).default_size().by_w(),
                form(0x660f7e, &[RM, X]).default_size().by_w(),
                form(0x0f6e, &[MM, RM]).default_size().by_w(),
                form(0x0f7e, &[RM, MM]).default_size().by_w(),
            ],
            [vex(0x660f6e, &[X, RM]).default_size().by_w(), vex(0x660f7e, &[RM, X]).default_size().by_w()],
        ),
        Movq & Vmovq = pair(
            [
                form(0xf30f7e, &[X, X_M64]),
                form(0x660fd6, &[X_M64, X]),
                form(0x0f6f, &[MM, MM_M64]),
                form(0x0f7f, &[MM_M64, MM]),
                form(0x660f6e, &[X, RM]).sizes(Q),
                form(0x660f7e, &[RM, X]).sizes(Q),
                form(0x0f6e, &[MM, RM]).sizes(Q),
                form(0x0f7e, &[RM, MM]).sizes(Q),
            ],
            [
                vex(0xf30f7e, &[X, X_M64]),
                vex(0x660fd6, &[X_M64, X]),
                vex(0x660f6e, &[X, RM]).sizes(Q),
                vex(0x660f7e, &[RM, X]).sizes(Q),
            ],
        ),
        Movlps & Vmovlps = half_move(0x0f12), Movlpd & Vmovlpd = half_move(0x660f12),
        Movhps & Vmovhps = half_move(0x0f16), Movhpd & Vmovhpd = half_move(0x660f16),
        Movhlps & Vmovhlps = pair([form(0x0f12, &[X, X_IN_RM])], [vex(0x0f12, &[X, XV, X_IN_RM])]),
        Movlhps & Vmovlhps = pair([form(0x0f16, &[X, X_IN_RM])], [vex(0x0f16, &[X, XV, X_IN_RM])]),
        Movntps & Vmovntps = streaming_store(0x0f2b), Movntpd & Vmovntpd = streaming_store(0x660f2b),
        Movntdq & Vmovntdq = streaming_store(0x660fe7),
        Movntdqa & Vmovntdqa = vector_load(0x660f382a), Lddqu & Vlddqu = vector_load(0xf20ff0),
        Movsldup & Vmovsldup = packed_unary(0xf30f12), Movshdup & Vmovshdup = packed_unary(0xf30f16),
        Movddup & Vmovddup = pair(
            [form(0xf20f12, &[X, X_M64])],
            [vex(0xf20f12, &[X, X_M64]), vex(0xf20f12, &[Y, Y_M256])],
        ),
        Movmskps & Vmovmskps = sign_mask(0x0f50), Movmskpd & Vmovmskpd = sign_mask(0x660f50),
        Pmovmskb & Vpmovmskb = pair(
            [sign_mask(0x660fd7).sse[0], form(0x0fd7, &[R32_64, MM_IN_RM])],
            sign_mask(0x660fd7).avx,
        ),
        Maskmovdqu & Vmaskmovdqu = alike(0x660ff7, &[X, X_IN_RM]),
        Ldmxcsr & Vldmxcsr = pair(group(0x0fae, 2, M32), [vex(0x0fae, &[M32]).digit(2)]),
        Stmxcsr & Vstmxcsr = pair(group(0x0fae, 3, M32), [vex(0x0fae, &[M32]).digit(3)]),

        // Floating-point arithmetic
        Addps & Vaddps = packed(0x0f58), Addpd & Vaddpd = packed(0x660f58),
        Addss & Vaddss = scalar(0xf30f58, Dword), Addsd & Vaddsd = scalar(0xf20f58, Qword),
        Mulps & Vmulps = packed(0x0f59), Mulpd & Vmulpd = packed(0x660f59),
        Mulss & Vmulss = scalar(0xf30f59, Dword), Mulsd & Vmulsd = scalar(0xf20f59, Qword),
        Subps & Vsubps = packed(0x0f5c), Subpd & Vsubpd = packed(0x660f5c),
        Subss & Vsubss = scalar(0xf30f5c, Dword), Subsd & Vsubsd = scalar(0xf20f5c, Qword),
        Minps & Vminps = packed(0x0f5d), Minpd & Vminpd = packed(0x660f5d),
        Minss & Vminss = scalar(0xf30f5d, Dword), Minsd & Vminsd = scalar(0xf20f5d, Qword),
        Divps & Vdivps = packed(0x0f5e), Divpd & Vdivpd = packed(0x660f5e),
        Divss & Vdivss = scalar(0xf30f5e, Dword), Divsd & Vdivsd = scalar(0xf20f5e, Qword),
        Maxps & Vmaxps = packed(0x0f5f), Maxpd & Vmaxpd = packed(0x660f5f),
        Maxss & Vmaxss = scalar(0xf30f5f, Dword), Maxsd & Vmaxsd = scalar(0xf20f5f, Qword),
        Sqrtps & Vsqrtps = packed_unary(0x0f51), Sqrtpd & Vsqrtpd = packed_unary(0x660f51),
        Rsqrtps & Vrsqrtps = packed_unary(0x0f52), Rcpps & Vrcpps = packed_unary(0x0f53),
        Sqrtss & Vsqrtss = scalar(0xf30f51, Dword), Sqrtsd & Vsqrtsd = scalar(0xf20f51, Qword),
        Rsqrtss & Vrsqrtss = scalar(0xf30f52, Dword), Rcpss & Vrcpss = scalar(0xf30f53, Dword),
        Andps & Vandps = packed(0x0f54), Andpd & Vandpd = packed(0x660f54), Andnps & Vandnps = packed(0x0f55),
        Andnpd & Vandnpd = packed(0x660f55), Orps & Vorps = packed(0x0f56), Orpd & Vorpd = packed(0x660f56),
        Xorps & Vxorps = packed(0x0f57), Xorpd & Vxorpd = packed(0x660f57), Unpcklps & Vunpcklps = packed(0x0f14),
        Unpcklpd & Vunpcklpd = packed(0x660f14), Unpckhps & Vunpckhps = packed(0x0f15),
        Unpckhpd & Vunpckhpd = packed(0x660f15), Addsubps & Vaddsubps = packed(0xf20fd0),
        Addsubpd & Vaddsubpd = packed(0x660fd0), Haddps & Vhaddps = packed(0xf20f7c),
        Haddpd & Vhaddpd = packed(0x660f7c), Hsubps & Vhsubps = packed(0xf20f7d), Hsubpd & Vhsubpd = packed(0x660f7d),
        Cmpps & Vcmpps = with_imm8(packed(0x0fc2)), Cmppd & Vcmppd = with_imm8(packed(0x660fc2)),
        Shufps & Vshufps = with_imm8(packed(0x0fc6)), Shufpd & Vshufpd = with_imm8(packed(0x660fc6)),
        Blendps & Vblendps = with_imm8(packed(0x660f3a0c)), Blendpd & Vblendpd = with_imm8(packed(0x660f3a0d)),
        Dpps & Vdpps = with_imm8(packed(0x660f3a40)),
        Cmpss & Vcmpss = with_imm8(scalar(0xf30fc2, Dword)), Roundss & Vroundss = with_imm8(scalar(0x660f3a0a, Dword)),
        Roundsd & Vroundsd = with_imm8(scalar(0x660f3a0b, Qword)),
        Insertps & Vinsertps = with_imm8(scalar(0x660f3a21, Dword)),
        Dppd & Vdppd = with_imm8(scalar(0x660f3a41, Xmmword)),
        Cmpsd & Vcmpsd = pair(
            [form(0xf20fc2, &[X, X_M64, IMM8]), sized(0xa7, D)[0]],
            [vex(0xf20fc2, &[X, XV, X_M64, IMM8])],
        ),
        Roundps & Vroundps = with_imm8(packed_unary(0x660f3a08)),
        Roundpd & Vroundpd = with_imm8(packed_unary(0x660f3a09)),
        Comiss & Vcomiss = alike(0x0f2f, &[X, X_M32]), Comisd & Vcomisd = alike(0x660f2f, &[X, X_M64]),
        Ucomiss & Vucomiss = alike(0x0f2e, &[X, X_M32]), Ucomisd & Vucomisd = alike(0x660f2e, &[X, X_M64]),
        Blendvps & Vblendvps = variable_blend(0x660f3814, 0x660f3a4a),
        Blendvpd & Vblendvpd = variable_blend(0x660f3815, 0x660f3a4b),
        Pblendvb & Vpblendvb = variable_blend(0x660f3810, 0x660f3a4c),

        // Conversions
        Cvtsi2ss & Vcvtsi2ss = from_integer(0xf30f2a), Cvtsi2sd & Vcvtsi2sd = from_integer(0xf20f2a),
        Cvtss2si & Vcvtss2si = alike_by_w(0xf30f2d, &[R, X_M32]),
        Cvttss2si & Vcvttss2si = alike_by_w(0xf30f2c, &[R, X_M32]),
        Cvtsd2si & Vcvtsd2si = alike_by_w(0xf20f2d, &[R, X_M64]),
        Cvttsd2si & Vcvttsd2si = alike_by_w(0xf20f2c, &[R, X_M64]),
        Cvtss2sd & Vcvtss2sd = scalar(0xf30f5a, Dword), Cvtsd2ss & Vcvtsd2ss = scalar(0xf20f5a, Qword),
        Cvtdq2ps & Vcvtdq2ps = packed_unary(0x0f5b), Cvtps2dq & Vcvtps2dq = packed_unary(0x660f5b),
        Cvttps2dq & Vcvttps2dq = packed_unary(0xf30f5b),
        Cvtpd2ps & Vcvtpd2ps = narrowing(0x660f5a), Cvtpd2dq & Vcvtpd2dq = narrowing(0xf20fe6),
        Cvttpd2dq & Vcvttpd2dq = narrowing(0x660fe6),
        Cvtps2pd & Vcvtps2pd = widening(0x0f5a, Qword), Cvtdq2pd & Vcvtdq2pd = widening(0xf30fe6, Qword),
        Pmovsxbw & Vpmovsxbw = widening(0x660f3820, Qword), Pmovsxbd & Vpmovsxbd = widening(0x660f3821, Dword),
        Pmovsxbq & Vpmovsxbq = widening(0x660f3822, Word), Pmovsxwd & Vpmovsxwd = widening(0x660f3823, Qword),
        Pmovsxwq & Vpmovsxwq = widening(0x660f3824, Dword), Pmovsxdq & Vpmovsxdq = widening(0x660f3825, Qword),
        Pmovzxbw & Vpmovzxbw = widening(0x660f3830, Qword), Pmovzxbd & Vpmovzxbd = widening(0x660f3831, Dword),
        Pmovzxbq & Vpmovzxbq = widening(0x660f3832, Word), Pmovzxwd & Vpmovzxwd = widening(0x660f3833, Qword),
        Pmovzxwq & Vpmovzxwq = widening(0x660f3834, Dword), Pmovzxdq & Vpmovzxdq = widening(0x660f3835, Qword),

        // Integers
        Punpcklbw & Vpunpcklbw = unpack_low(0x0f60), Punpcklwd & Vpunpcklwd = unpack_low(0x0f61),
        Punpckldq & Vpunpckldq = unpack_low(0x0f62),
        Packsswb & Vpacksswb = integer(0x0f63), Pcmpgtb & Vpcmpgtb = integer(0x0f64),
        Pcmpgtw & Vpcmpgtw = integer(0x0f65), Pcmpgtd & Vpcmpgtd = integer(0x0f66),
        Packuswb & Vpackuswb = integer(0x0f67), Punpckhbw & Vpunpckhbw = integer(0x0f68),
        Punpckhwd & Vpunpckhwd = integer(0x0f69), Punpckhdq & Vpunpckhdq = integer(0x0f6a),
        Packssdw & Vpackssdw = integer(0x0f6b), Pcmpeqb & Vpcmpeqb = integer(0x0f74),
        Pcmpeqw & Vpcmpeqw = integer(0x0f75), Pcmpeqd & Vpcmpeqd = integer(0x0f76), Paddq & Vpaddq = integer(0x0fd4),
        Pmullw & Vpmullw = integer(0x0fd5), Psubusb & Vpsubusb = integer(0x0fd8), Psubusw & Vpsubusw = integer(0x0fd9),
        Pminub & Vpminub = integer(0x0fda), Pand & Vpand = integer(0x0fdb), Paddusb & Vpaddusb = integer(0x0fdc),
        Paddusw & Vpaddusw = integer(0x0fdd), Pmaxub & Vpmaxub = integer(0x0fde), Pandn & Vpandn = integer(0x0fdf),
        Pavgb & Vpavgb = integer(0x0fe0), Pavgw & Vpavgw = integer(0x0fe3), Pmulhuw & Vpmulhuw = integer(0x0fe4),
        Pmulhw & Vpmulhw = integer(0x0fe5), Psubsb & Vpsubsb = integer(0x0fe8), Psubsw & Vpsubsw = integer(0x0fe9),
        Pminsw & Vpminsw = integer(0x0fea), Por & Vpor = integer(0x0feb), Paddsb & Vpaddsb = integer(0x0fec),
        Paddsw & Vpaddsw = integer(0x0fed), Pmaxsw & Vpmaxsw = integer(0x0fee), Pxor & Vpxor = integer(0x0fef),
        Pmuludq & Vpmuludq = integer(0x0ff4), Pmaddwd & Vpmaddwd = integer(0x0ff5), Psadbw & Vpsadbw = integer(0x0ff6),
        Psubb & Vpsubb = integer(0x0ff8), Psubw & Vpsubw = integer(0x0ff9), Psubd & Vpsubd = integer(0x0ffa),
        Psubq & Vpsubq = integer(0x0ffb), Paddb & Vpaddb = integer(0x0ffc), Paddw & Vpaddw = integer(0x0ffd),
        Paddd & Vpaddd = integer(0x0ffe), Pshufb & Vpshufb = integer(0x0f3800), Phaddw & Vphaddw = integer(0x0f3801),
        Phaddd & Vphaddd = integer(0x0f3802), Phaddsw & Vphaddsw = integer(0x0f3803),
        Pmaddubsw & Vpmaddubsw = integer(0x0f3804), Phsubw & Vphsubw = integer(0x0f3805),
        Phsubd & Vphsubd = integer(0x0f3806), Phsubsw & Vphsubsw = integer(0x0f3807),
        Psignb & Vpsignb = integer(0x0f3808), Psignw & Vpsignw = integer(0x0f3809),
        Psignd & Vpsignd = integer(0x0f380a), Pmulhrsw & Vpmulhrsw = integer(0x0f380b),
        Pabsb & Vpabsb = integer_unary(0x0f381c), Pabsw & Vpabsw = integer_unary(0x0f381d),
        Pabsd & Vpabsd = integer_unary(0x0f381e),
        Palignr & Vpalignr = with_imm8(integer(0x0f3a0f)),
        Punpcklqdq & Vpunpcklqdq = packed(0x660f6c), Punpckhqdq & Vpunpckhqdq = packed(0x660f6d),
        Pmuldq & Vpmuldq = packed(0x660f3828), Pcmpeqq & Vpcmpeqq = packed(0x660f3829),
        Packusdw & Vpackusdw = packed(0x660f382b), Pcmpgtq & Vpcmpgtq = packed(0x660f3837),
        Pminsb & Vpminsb = packed(0x660f3838), Pminsd & Vpminsd = packed(0x660f3839),
        Pminuw & Vpminuw = packed(0x660f383a), Pminud & Vpminud = packed(0x660f383b),
        Pmaxsb & Vpmaxsb = packed(0x660f383c), Pmaxsd & Vpmaxsd = packed(0x660f383d),
        Pmaxuw & Vpmaxuw = packed(0x660f383e), Pmaxud & Vpmaxud = packed(0x660f383f),
        Pmulld & Vpmulld = packed(0x660f3840), Aesenc & Vaesenc = packed(0x660f38dc),
        Aesenclast & Vaesenclast = packed(0x660f38dd), Aesdec & Vaesdec = packed(0x660f38de),
        Aesdeclast & Vaesdeclast = packed(0x660f38df),
        Pblendw & Vpblendw = with_imm8(packed(0x660f3a0e)), Mpsadbw & Vmpsadbw = with_imm8(packed(0x660f3a42)),
        Pclmulqdq & Vpclmulqdq = with_imm8(packed(0x660f3a44)),
        Pshufd & Vpshufd = with_imm8(packed_unary(0x660f70)), Pshufhw & Vpshufhw = with_imm8(packed_unary(0xf30f70)),
        Pshuflw & Vpshuflw = with_imm8(packed_unary(0xf20f70)),
        Ptest & Vptest = packed_unary(0x660f3817),
        Phminposuw & Vphminposuw = alike(0x660f3841, &[X, X_M128]), Aesimc & Vaesimc = alike(0x660f38db, &[X, X_M128]),
        Pcmpestrm & Vpcmpestrm = alike(0x660f3a60, &[X, X_M128, IMM8]),
        Pcmpestri & Vpcmpestri = alike(0x660f3a61, &[X, X_M128, IMM8]),
        Pcmpistrm & Vpcmpistrm = alike(0x660f3a62, &[X, X_M128, IMM8]),
        Pcmpistri & Vpcmpistri = alike(0x660f3a63, &[X, X_M128, IMM8]),
        Aeskeygenassist & Vaeskeygenassist = alike(0x660f3adf, &[X, X_M128, IMM8]),
        Psrlw & Vpsrlw = vector_shift(0x0fd1, 0x0f71, 2), Psrld & Vpsrld = vector_shift(0x0fd2, 0x0f72, 2),
        Psrlq & Vpsrlq = vector_shift(0x0fd3, 0x0f73, 2), Psraw & Vpsraw = vector_shift(0x0fe1, 0x0f71, 4),
        Psrad & Vpsrad = vector_shift(0x0fe2, 0x0f72, 4), Psllw & Vpsllw = vector_shift(0x0ff1, 0x0f71, 6),
        Pslld & Vpslld = vector_shift(0x0ff2, 0x0f72, 6), Psllq & Vpsllq = vector_shift(0x0ff3, 0x0f73, 6),
        Psrldq & Vpsrldq = byte_shift(0x660f73, 3), Pslldq & Vpslldq = byte_shift(0x660f73, 7),
        Pinsrb & Vpinsrb = insert(0x660f3a20, R32_64.or_memory(Byte)),
        Pinsrw & Vpinsrw = pair(
            [form(0x660fc4, &[X, SELECTOR, IMM8]), form(0x0fc4, &[MM, SELECTOR, IMM8])],
            insert(0x660fc4, SELECTOR).avx,
        ),
        Pinsrd & Vpinsrd = insert(0x660f3a22, RM32),
        Pinsrq & Vpinsrq = with_w(insert(0x660f3a22, R64.or_memory(Qword))),
        Pextrb & Vpextrb = alike(0x660f3a14, &[R32_64.or_memory(Byte), X, IMM8]),
        Pextrw & Vpextrw = pair(
            [
                form(0x660fc5, &[R32_64, X_IN_RM, IMM8]),
                form(0x0fc5, &[R32_64, MM_IN_RM, IMM8]),
                form(0x660f3a15, &[R32_64.or_memory(Word), X, IMM8]),
            ],
            [vex(0x660fc5, &[R32_64, X_IN_RM, IMM8]), vex(0x660f3a15, &[R32_64.or_memory(Word), X, IMM8])],
        ),
        Pextrd & Vpextrd = alike(0x660f3a16, &[RM32, X, IMM8]),
        Pextrq & Vpextrq = with_w(alike(0x660f3a16, &[R64.or_memory(Qword), X, IMM8])),
        Extractps & Vextractps = alike(0x660f3a17, &[R32_64.or_memory(Dword), X, IMM8]),
    }
}
