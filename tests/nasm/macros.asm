; The preprocessor.
        bits 32
%define twice(x) ((x) * 2)
%define self self + 1
%idefine Any 3
%assign count twice(ANY + 1)
%xdefine early count
%assign count count + 1
%define glue(a, b) a %+ b
%define list(first, rest+) first %, rest
%undef self
        db early, count, glue(1, 2), list(1), list(1, 2, 3), __?LINE?__, __BITS__

%macro stub 1-2 0
stub_%1:
    %if %2 == 0
        push byte 0
    %elif %2 == 1
        nop
    %else
        %error "not taken"
    %endif
        jmp %%skip
        db %0
%%skip:
%endmacro
%assign number 0
%rep 40
        stub %[number], number & 1
    %assign number number + 1
    %if number == 4
        %exitrep
    %endif
%endrep
        dd stub_0, stub_%[ANY]

%macro push 2-*
    %rep %0
        push %1
        %rotate 1
    %endrep
%endmacro
here:   push eax, {dword [ebx]}, 3

%macro reversed 1-*
        db %{-1:1}
%endmacro
        reversed 1, 2, "a,b"

%macro if 1
    %push if
        j%-1 %$else
%endmacro
%macro endif 0
    %ifctx if
%$else:
        %pop
    %endif
%endmacro
        if ae
        if z
        nop
        endif
        endif

%macro describe 1+
    %ifstr %1
        %strlen %%length %1
        %substr %%part %1 2, -2
        db %%length, %%part
    %elifnum %1
        db 1
    %elifidni %1, EAX
        db 2
    %elifid %1
        %defstr %%name %1
        db %%name
    %endif
%endmacro
        describe "hello"
        describe -4
        describe eax
        describe other

%strcat both "a'", 'b"'
%deftok spelled "1 + 1"
        db both, spelled, %eval(2 * 3), %num(255, 4, 16), %cond(0, 1, 2), \
           %isdef(both), %count(a, b)

struc point
    .x: resw 1
        alignb 4
    .y: resd 1
endstruc
origin: istruc point
            at point.y, dd 7
        iend
        mov eax, [origin + point.y + point_size]

%use altreg
        mov r0d, r3d
%if $ - $$ > 10
        db "long"
%endif
