# One function with a table in the layout of Go 1.20. It is a fuzzing seed, for which a real program is too large.
        .globl  _start
_start: sub     $24, %rsp
        mov     %rbp, 16(%rsp)
        lea     16(%rsp), %rbp
        call    _start
        add     $24, %rsp
        ret
end:
        .section .gopclntab, "a"
table:  .byte   0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8
        .quad   1, 1, _start, names - table, units - table, files - table, programs - table, index - table
names:  .asciz  "main.outer"
inner:  .asciz  "main.inner"
units:  .long   0
files:  .asciz  "main.go"
programs:
        .byte   0
sizes:  .byte   2, 4, 48, 19, 47, 1, 0
file:   .byte   2, 24, 0
lines:  .byte   8, 14, 2, 10, 0
calls:  .byte   0, 14, 2, 10, 0
index:  .long   0, record - index, end - _start, 0
record: .long   0, 0, 0, 0, sizes - programs, file - programs, lines - programs, 3, 0, 2
        .byte   0, 0, 0, 4
        .long   0, 0, calls - programs, -1, -1, -1, 0
tree:   .long   0, inner - names, 0, 9

        .section .noptrdata, "aw"
        .quad   table, names
        .fill   38, 8, 0
        .quad   tree
